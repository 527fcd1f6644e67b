import type { TextEdit } from '../text/text-edits';

export interface LinkEdit {
  readonly op: 'edit_note';
  readonly path: string;
  readonly old: string;
  readonly new: string;
}

const INITIAL_CONTEXT_LENGTH = 16;

/**
 * Yields one command for each of the sorted `replacements`. Where possible, a command's `old` text excludes the other
 * replacements, so that each command can be deselected independently.
 */
export function* buildLinkEdits(
  path: string,
  originalText: string,
  replacements: readonly TextEdit[],
): Generator<LinkEdit> {
  let text = originalText;
  let lowerBound = 0;
  for (const [index, replacement] of replacements.entries()) {
    const offsetDelta = text.length - originalText.length;
    const [from, to] = [replacement.from + offsetDelta, replacement.to + offsetDelta];
    const upperBound = (replacements[index + 1]?.from ?? originalText.length) + offsetDelta;
    const [start, end] = findUniqueSpan(text, from, to, lowerBound, upperBound) ??
      findUniqueSpan(text, from, to, 0, text.length) ?? [0, text.length];
    yield {
      op: 'edit_note',
      path,
      old: text.slice(start, end),
      new: text.slice(start, from) + replacement.text + text.slice(to, end),
    };
    text = text.slice(0, from) + replacement.text + text.slice(to);
    lowerBound = from + replacement.text.length;
  }
}

/**
 * Expands the range `from`..`to` within `lowerBound`..`upperBound` until its text is unique in `text`. Returns null if
 * it never is.
 */
function findUniqueSpan(
  text: string,
  from: number,
  to: number,
  lowerBound: number,
  upperBound: number,
): [number, number] | null {
  const isInsideCharacterPair = (offset: number): boolean =>
    /[\udc00-\udfff]/.test(text.charAt(offset)) || text.startsWith('\r\n', offset - 1);
  for (let contextLength = INITIAL_CONTEXT_LENGTH; ; contextLength *= 2) {
    let [start, end] = [Math.max(lowerBound, from - contextLength), Math.min(upperBound, to + contextLength)];
    const isAtBounds = start === lowerBound && end === upperBound;
    if (start > 0 && isInsideCharacterPair(start)) start++;
    if (isInsideCharacterPair(end)) end--;
    const spanText = text.slice(start, end);
    if (text.indexOf(spanText) === start && !text.includes(spanText, start + 1)) return [start, end];
    if (isAtBounds) return null;
  }
}
