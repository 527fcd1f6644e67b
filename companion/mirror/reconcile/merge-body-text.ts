/** Three-way merges of a body field, such as the prompt, that two devices edited. */
import { computeWordEdits, mergeKeepingBoth } from '../../text/text-edits';

/**
 * Merges `value` into `current`. `value` continues one of `candidateBases`, oldest first, depending on what its device
 * had synced. The most similar one is used as the base.
 */
export function mergeWithNearestBase(candidateBases: readonly string[], value: string, current: string): string {
  const distances = candidateBases.map((base) =>
    computeWordEdits(base, value).reduce((count, { from, to, text }) => count + to - from + text.length, 0),
  );
  const base = candidateBases[distances.lastIndexOf(Math.min(...distances))];
  return base === undefined ? value : mergeKeepingBoth(base, value, current);
}

/** Merges `value`, from a conflict copy, into `current`, unless `current` already has its words. */
export function mergeCopiedText(rendered: string, value: string, current: string): string {
  if (value === rendered || (current !== rendered && containsWordsInOrder(current, value))) return current;
  return mergeKeepingBoth(rendered, value, current);
}

/** Returns true if the words of `part` are a subsequence of the words of `text`. */
export function containsWordsInOrder(text: string, part: string): boolean {
  const splitWords = (source: string): string[] => source.match(/[\p{L}\p{N}\p{M}]+|\S/gu) ?? [];
  const words = splitWords(text);
  let index = 0;
  return splitWords(part).every((word) => (index = words.indexOf(word, index) + 1) > 0);
}
