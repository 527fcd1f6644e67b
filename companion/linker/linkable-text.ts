import { splitNote } from '../../shared/markdown/frontmatter';
import type { MarkdownStructure } from '../formats/markdown';
import { Frontmatter } from '../formats/properties';
import { subtractSpans, type Span } from '../formats/spans';

/** Replaces each character in which no link may be inserted. */
export const MASK_CHARACTER = '\0';

/** Plugin syntax that the Markdown parser treats as prose. The patterns apply to the masked text. */
const PLUGIN_SYNTAX_PATTERNS = [
  // A link would rename a Dataview key, or change the type of its value.
  /^.*::.*/gm,
  // Kanban dates and times, and template placeholders.
  /@\{[^{}\n]*\}|\{\{[^{}\n]*\}\}/g,
  // Block ids, emoji shortcodes, character entities, and URLs without a scheme.
  /(?<!\S)\^\S+|:[\w+-]{1,40}:|&\w{1,40};|\bwww\.\S+/g,
];
const TASK_LINE_PATTERN = /^[ \t>]{0,99}(?:[-*+]|\d{1,9}[.)])[ \t]{1,9}\[.\].*/gmu;
/** The fields of the Tasks plugin extend from the first signifier to the end of the line. */
const TASK_FIELDS_PATTERN = /[📅📆🗓⏳⌛🛫➕✅❌🔁🏁🆔⛔🔺⏫🔼🔽⏬].*/u;
/** HTML elements whose content is a link or code. The parser reports only their tags. */
const HTML_ELEMENT_PATTERN = /<(a|code|kbd)\b[^<>]*>(?:[^<]|<(?!\/?(?:a|code|kbd)\b)){0,2000}<\/\1>/gi;
/** In a Kanban board, the unindented lines that are not cards are markers, which the plugin translates. */
const KANBAN_MARKER_PATTERN = /^(?![-*+]?[ \t]).+/gm;

/** Returns `text` with `MASK_CHARACTER` in place of everything except prose. Offsets and line breaks are preserved. */
export function maskUnlinkableText(path: string, text: string, structure: MarkdownStructure): string {
  const { yaml } = splitNote(text);
  const hasProperty = (name: string): boolean =>
    yaml.includes(name) && new Frontmatter(yaml).getValueNode(name) !== undefined;
  // Excalidraw treats the text of its note as the content of the drawing.
  if (/\.excalidraw\.md$/i.test(path) || hasProperty('excalidraw-plugin')) return maskText(text);

  const source = text
    .replace(TASK_LINE_PATTERN, (line) => line.replace(TASK_FIELDS_PATTERN, maskText))
    .replace(HTML_ELEMENT_PATTERN, maskText);
  const prose = maskSpans(source, subtractSpans({ from: 0, to: text.length }, structure.getProseSpans()));
  const patterns = [...PLUGIN_SYNTAX_PATTERNS, ...(hasProperty('kanban-plugin') ? [KANBAN_MARKER_PATTERN] : [])];
  return patterns.reduce((result, pattern) => result.replace(pattern, maskText), prose);
}

function maskText(text: string): string {
  return text.replace(/[^\r\n]+/g, (line) => MASK_CHARACTER.repeat(line.length));
}

/** `spans` must be sorted and disjoint. */
function maskSpans(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { from, to } of spans) result += text.slice(result.length, from) + maskText(text.slice(from, to));
  return result + text.slice(result.length);
}
