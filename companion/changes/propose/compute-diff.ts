import { createDiffBlocks, type ChangeDiff, type DiffBlock, type DiffHunk } from '../../../shared/notes/diff';
import { computeLineEdits, getCommonPrefixLength, getCommonSuffixLength } from '../../text/text-edits';
import type { FileChange } from '../../vault/file-change';
import { isTrashed } from '../../vault/paths';

/** A paragraph is one long line, so only this many unchanged characters are shown on each side of a change. */
const CONTEXT_CHARS = 70;

/** Returns the diff of one step. `files[0]` is the step's own note; the others contain links to it. */
export function diffFiles(fileChanges: readonly FileChange[]): ChangeDiff {
  return fileChanges.flatMap(({ path, from, before, after }, fileIndex): ChangeDiff => {
    if (from && isTrashed(path)) return diffTexts(before, null);
    const hunks = before === after ? [] : diffTexts(before, after);
    if (from)
      return [
        { header: 'path', blocks: [...createDiffBlocks('removed', from), ...createDiffBlocks('added', path)] },
        ...hunks,
      ];
    return fileIndex === 0 ? hunks : hunks.map(({ header, blocks }) => ({ header: `${path}, ${header}`, blocks }));
  });
}

/** Returns a diff with every added and removed character. Only unchanged text is truncated. Null means no file. */
export function diffTexts(before: string | null, after: string | null): ChangeDiff {
  if (before === null) return [{ header: 'new note', blocks: createDiffBlocks('added', after ?? '') }];
  if (after === null) return [{ header: 'whole note', blocks: createDiffBlocks('removed', before) }];

  const [oldText, newText] = [ensureTrailingNewline(before), ensureTrailingNewline(after)];
  let lineNumber = 1;
  let scanOffset = 0;
  const hunks = computeLineEdits(oldText, newText).map(({ from, to, text }): DiffHunk => {
    for (
      let index = oldText.indexOf('\n', scanOffset);
      index >= 0 && index < from;
      index = oldText.indexOf('\n', scanOffset)
    ) {
      lineNumber++;
      scanOffset = index + 1;
    }
    const removed = oldText.slice(from, to);
    const header = `line ${lineNumber}`;
    if (removed && text) return { header, line: lineNumber, blocks: diffReplacement(removed, text) };
    const precedingLine =
      oldText
        .slice(Math.max(0, from - 2 * CONTEXT_CHARS), from)
        .trimEnd()
        .split('\n')
        .at(-1) ?? '';
    const blocks = [
      ...createDiffBlocks('context', truncateStart(precedingLine)),
      ...createDiffBlocks('removed', removed),
      ...createDiffBlocks('added', text),
    ];
    return { header, line: lineNumber, blocks };
  });
  return hunks.length > 0 ? hunks : [{ header: 'only the line ending at the end of the note changes', blocks: [] }];
}

function diffReplacement(removed: string, added: string): DiffBlock[] {
  const prefix = getCommonPrefixLength(removed, added);
  const suffix = getCommonSuffixLength(removed, added, prefix);
  const leadingContext = truncateStart(removed.slice(0, prefix));
  const trailingContext = truncateEnd(removed.slice(removed.length - suffix));
  const addContext = (text: string): string =>
    (leadingContext + text.slice(prefix, text.length - suffix) + trailingContext).toWellFormed();
  return [...createDiffBlocks('removed', addContext(removed)), ...createDiffBlocks('added', addContext(added))];
}

function truncateStart(text: string): string {
  return text.length <= CONTEXT_CHARS
    ? text
    : `…${text.slice(-CONTEXT_CHARS).replace(/^\S{0,20}\s|^[\udc00-\udfff]/, '')}`;
}

function truncateEnd(text: string): string {
  return text.length <= CONTEXT_CHARS
    ? text
    : `${text.slice(0, CONTEXT_CHARS).replace(/\s\S{0,20}$|[\ud800-\udbff]$/, '')}…`;
}

function ensureTrailingNewline(text: string): string {
  return text === '' || text.endsWith('\n') ? text : text + (text.includes('\r\n') ? '\r\n' : '\n');
}
