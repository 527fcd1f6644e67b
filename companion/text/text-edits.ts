import { diffArrays } from 'diff';

/** Replaces the range from offset `from` to offset `to` with `text`. */
export interface TextEdit {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** Above this number of differences, the range is treated as one replacement, which keeps the diff time linear. */
const MAX_DIFFERENCES = 1500;
const COMPARE_BLOCK_LENGTH = 1024;

export function getCommonPrefixLength(a: string, b: string): number {
  const maxLength = Math.min(a.length, b.length);
  let length = 0;
  while (
    length + COMPARE_BLOCK_LENGTH <= maxLength &&
    a.slice(length, length + COMPARE_BLOCK_LENGTH) === b.slice(length, length + COMPARE_BLOCK_LENGTH)
  )
    length += COMPARE_BLOCK_LENGTH;
  while (length < maxLength && a[length] === b[length]) length++;
  return length;
}

/** Returns the length of the common suffix of `a` and `b`, excluding their first `prefixLength` characters. */
export function getCommonSuffixLength(a: string, b: string, prefixLength: number): number {
  const maxLength = Math.min(a.length, b.length) - prefixLength;
  let length = 0;
  while (
    length + COMPARE_BLOCK_LENGTH <= maxLength &&
    a.slice(-length - COMPARE_BLOCK_LENGTH, a.length - length) ===
      b.slice(-length - COMPARE_BLOCK_LENGTH, b.length - length)
  )
    length += COMPARE_BLOCK_LENGTH;
  while (length < maxLength && a[a.length - length - 1] === b[b.length - length - 1]) length++;
  return length;
}

/** Returns the whole-line edits that transform `before` into `after`. */
export function computeLineEdits(before: string, after: string): TextEdit[] {
  const prefixLength = getCommonPrefixLength(before, after);
  const start = prefixLength === 0 ? 0 : before.lastIndexOf('\n', prefixLength - 1) + 1;
  const lineEnd = before.indexOf('\n', before.length - getCommonSuffixLength(before, after, start));
  const suffixLength = lineEnd < 0 ? 0 : before.length - lineEnd - 1;
  return computeTokenEdits(
    before.slice(start, before.length - suffixLength),
    after.slice(start, after.length - suffixLength),
    /[^\n]*\n|[^\n]+/g,
    start,
  );
}

export function computeWordEdits(before: string, after: string): TextEdit[] {
  const wordPattern = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}]+|\r\n|[^]/gu;
  return computeLineEdits(before, after).flatMap(({ from, to, text }) =>
    computeTokenEdits(before.slice(from, to), text, wordPattern, from),
  );
}

/** Counts the characters other than whitespace, which a word diff matches even between unrelated texts. */
export function countVisibleCharacters(text: string): number {
  return text.replace(/\s+/g, '').length;
}

/** Applies `edits` to `text`. `edits` must be sorted and must not overlap. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits) {
    result += text.slice(position, edit.from) + edit.text;
    position = edit.to;
  }
  return result + text.slice(position);
}

/**
 * Applies `edits` from both sides to `base`. Returns null if any overlap. Adjacent edits are applied in the given
 * order.
 */
export function combineEdits(base: string, edits: readonly TextEdit[]): string | null {
  const merged: TextEdit[] = [];
  for (const edit of [...edits].sort((a, b) => a.from - b.from || a.to - b.to)) {
    const previousEdit = merged.at(-1);
    if (previousEdit?.from === edit.from && previousEdit.to === edit.to && previousEdit.text === edit.text) continue;
    if (previousEdit && edit.from < previousEdit.to) return null;
    merged.push(edit);
  }
  return applyEdits(base, merged);
}

/** Merges the edits of `mine` and `theirs` to `base`. If they overlap, keeps the lines of both. */
export function mergeKeepingBoth(base: string, mine: string, theirs: string): string {
  if (theirs === base || theirs === mine) return mine;
  return (
    combineEdits(base, [...computeWordEdits(base, mine), ...computeWordEdits(base, theirs)]) ??
    appendMissingLines(theirs, mine, base)
  );
}

/** Returns `mine`, followed by the lines of `theirs` that are in neither `mine` nor `base`. */
export function appendMissingLines(theirs: string, mine: string, base: string): string {
  const existingLines = new Set(`${mine}\n${base}`.split(/\r?\n/));
  const missingLines = theirs.split(/\r?\n/).filter((line) => !existingLines.has(line));
  return missingLines.length > 0 ? `${mine}\n${missingLines.join('\n')}${mine.endsWith('\n') ? '\n' : ''}` : mine;
}

function computeTokenEdits(before: string, after: string, tokenPattern: RegExp, offset: number): TextEdit[] {
  if (before === after) return [];
  const parts =
    before &&
    after &&
    diffArrays(before.match(tokenPattern) ?? [], after.match(tokenPattern) ?? [], { maxEditLength: MAX_DIFFERENCES });
  if (!parts) return [{ from: offset, to: offset + before.length, text: after }];
  const edits: TextEdit[] = [];
  let position = offset;
  for (const { added, removed, value } of parts) {
    const text = value.join('');
    const end = added ? position : position + text.length;
    if (added || removed) {
      const adjacentEdit = edits.at(-1)?.to === position ? edits.pop() : undefined;
      edits.push({
        from: adjacentEdit?.from ?? position,
        to: end,
        text: (adjacentEdit?.text ?? '') + (added ? text : ''),
      });
    }
    position = end;
  }
  return edits;
}
