/** Determines whether a text that someone else saved is based on the text before an edit, or the text after it. */
import { combineEdits, computeWordEdits } from './text-edits';
import { mergeTexts } from './three-way-merge';

const NON_WORD_PATTERN = /[^\p{L}\p{N}]+/gu;

/** Returns true if `current` is more similar to `after` than to `before`. */
export function containsEdit(before: string, after: string, current: string): boolean {
  return compareDistances(before, after, current) > 0;
}

/** Returns true if `current` is more similar to `before`, and has not modified the text that the edit replaced. */
export function lacksEdit(before: string, after: string, current: string): boolean {
  return (
    compareDistances(before, after, current) < 0 &&
    !isAmended(before, after, current) &&
    reapplyEdit(before, after, current) !== null
  );
}

/** Returns true if `current` has other text than `after` at the position of an edit, but starts it with the same word. */
function isAmended(before: string, after: string, current: string): boolean {
  const getFirstWord = (text: string): string | undefined => /[\p{L}\p{N}]+/u.exec(text)?.[0];
  const addedTexts = new Map(computeWordEdits(before, after).map(({ from, text }) => [from, text]));
  return computeWordEdits(before, current).some(({ from, text }) => {
    const firstWord = getFirstWord(addedTexts.get(from) ?? '');
    return firstWord !== undefined && firstWord === getFirstWord(text) && text !== addedTexts.get(from);
  });
}

/** Makes the edit from `before` to `after` in `current`. Returns null if `current` has modified the same text. */
export function reapplyEdit(before: string, after: string, current: string): string | null {
  return (
    mergeTexts(before, current, after) ??
    combineEdits(before, [...computeWordEdits(before, after), ...computeWordEdits(before, current)])
  );
}

/**
 * Returns the edit distance from `before` to `current`, minus that from `after`. Unrelated texts share spaces and
 * punctuation, so those count only if the edit changed nothing else.
 */
function compareDistances(before: string, after: string, current: string): number {
  const stripNonWords = (text: string): string => text.replace(NON_WORD_PATTERN, '');
  const hasWordEdit = stripNonWords(before) !== stripNonWords(after);
  const measureDistance = (base: string): number =>
    computeWordEdits(base, current)
      .map(({ from, to, text }) => base.slice(from, to) + text)
      .reduce((sum, editedText) => sum + (hasWordEdit ? stripNonWords(editedText) : editedText).length, 0);
  return measureDistance(before) - measureDistance(after);
}
