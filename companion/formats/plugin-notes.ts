import { splitNote } from '../../shared/markdown/frontmatter';
import { Frontmatter } from './properties';

/** A note whose format belongs to a plugin, which rewrites the note and drops text that it does not recognize. */
export interface PluginNote {
  readonly plugin: 'Kanban' | 'Excalidraw';
  /** The offset at which the plugin's data starts, or null if the note has no position for other text. */
  readonly footerOffset: number | null;
}

/** Matches the archive, which is a heading after a horizontal rule, or the settings comment. */
const KANBAN_FOOTER_PATTERN = /^(?:(?:\*\*\*|(?<=\n\r?\n)---)\s{1,9}#{1,6} |%% kanban:settings)/m;
/** Matches the first data heading of each format version, with the comment opener and empty heading before it. */
const EXCALIDRAW_FOOTER_PATTERN =
  /^(?:#\s{1,9})?(?:%%\s{1,9})?#{1,2} (?:Excalidraw Data|Text Elements|Drawing)[ \t]*$/m;

export function parsePluginNote(text: string): PluginNote | null {
  const { yaml, body } = splitNote(text);
  if (!yaml.includes('-plugin')) return null;
  const frontmatter = new Frontmatter(yaml);
  const findFooter = (pattern: RegExp): number | null =>
    pattern.test(body) ? text.length - body.length + body.search(pattern) : null;
  if (frontmatter.getValueNode('kanban-plugin'))
    return { plugin: 'Kanban', footerOffset: findFooter(KANBAN_FOOTER_PATTERN) ?? text.length };
  if (frontmatter.getValueNode('excalidraw-plugin'))
    return { plugin: 'Excalidraw', footerOffset: findFooter(EXCALIDRAW_FOOTER_PATTERN) };
  return null;
}

/** Returns the first line of `addedText` that is not part of a lane or card if it follows `boardText`. */
export function findNonCardLine(boardText: string, addedText: string): string | undefined {
  let hasLane = /^#{1,6} /m.test(splitNote(boardText).body);
  // The plugin reads one list per lane, and a different marker starts another list.
  let marker = /^[-*+]/.exec(boardText.match(/^(?:#{1,6}|[-*+]) /gm)?.at(-1) ?? '')?.[0];
  return addedText.split(/\r?\n/).find((line) => {
    if (/^#{1,6} /.test(line)) [hasLane, marker] = [true, undefined];
    else if (hasLane && /^[-*+] /.test(line)) return (marker ??= line[0]) !== line[0];
    else return line.trim() !== '' && !(marker ? /^\s/.test(line) : line === '**Complete**');
    return false;
  });
}
