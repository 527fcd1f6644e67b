import { diffChars } from 'diff';

/**
 * Shorter setting names are not matched by edit distance, because they are too similar to unrelated words ("mode" and
 * "model").
 */
const MIN_FUZZY_MATCH_LENGTH = 8;

/** Returns true if the property `key` is probably a typo of `setting`. Unrelated user properties must not match. */
export function isMisspelling(key: string, setting: string): boolean {
  const [actual = '', expected = ''] = [key, setting].map((name) => name.toLowerCase().replace(/[^a-z]/g, ''));
  if (key.toLowerCase() === setting || actual.length > expected.length + 2) return false;
  if (actual[0] === expected[0] && [...actual].sort().join() === [...expected].sort().join()) return true;
  const editDistance = diffChars(expected, actual).reduce(
    (sum, { added, removed, count }) => sum + (added || removed ? count : 0),
    0,
  );
  return expected.length >= MIN_FUZZY_MATCH_LENGTH && editDistance <= 2;
}
