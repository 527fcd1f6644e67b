import picomatch from 'picomatch';
import { normalizeName } from '../../shared/paths';

/** `includingTags` are compared with the positive `#tag` patterns, and `excludingTags` with the negated ones. */
export type PathMatcher = (
  path: string,
  includingTags: readonly string[],
  excludingTags?: readonly string[],
) => boolean;

/**
 * Returns a matcher for `patterns`. A pattern that starts with `!` excludes paths from the other patterns, or from the
 * whole vault if there are no others.
 */
export function createPathMatcher(patterns: readonly string[]): PathMatcher {
  const [negatedPatterns, positivePatterns] = [
    patterns.filter((pattern) => pattern.startsWith('!')),
    patterns.filter((pattern) => !pattern.startsWith('!')),
  ];
  const [isExcluded, isIncluded] = [
    createUnionMatcher(negatedPatterns.map((pattern) => pattern.slice(1))),
    createUnionMatcher(positivePatterns),
  ];
  return negatedPatterns.length === 0
    ? isIncluded
    : (path, includingTags, excludingTags = includingTags) =>
        (positivePatterns.length === 0 || isIncluded(path, includingTags)) && !isExcluded(path, excludingTags);
}

export function normalizePattern(pattern: string): string {
  return normalizeName(pattern.trim())
    .replaceAll('\\', '/')
    .replace(/^\.?\/|\/$/g, '');
}

/** Returns true if `patterns` selects any file by its path, and not only by its tags. */
export function hasPathPatterns(patterns: readonly string[]): boolean {
  return patterns.some((pattern) => !pattern.startsWith('#'));
}

/**
 * Returns a matcher for any of `patterns`. A pattern also matches its descendants: `Journal` matches
 * `Journal/2026/May.md`, and `#health` matches `#health/sleep`.
 */
function createUnionMatcher(patterns: readonly string[]): PathMatcher {
  const normalizedPatterns = patterns.map(normalizePattern).filter(Boolean);
  const tagPrefixes = normalizedPatterns.filter((pattern) => pattern.startsWith('#')).map((tag) => `${tag.slice(1)}/`);
  const pathPatterns = normalizedPatterns.filter((pattern) => !pattern.startsWith('#'));
  const matchesGlob = picomatch(
    pathPatterns.flatMap((pattern) => [pattern, `${pattern}/**`, `${pattern}.md`]),
    { nonegate: true },
  );
  return (path, noteTags) => {
    const normalizedPath = normalizeName(path);
    // Also match literally, because a folder name such as "Notes (old)" contains glob syntax.
    if (
      pathPatterns.some(
        (literal) =>
          normalizedPath === literal || normalizedPath === `${literal}.md` || normalizedPath.startsWith(`${literal}/`),
      ) ||
      matchesGlob(normalizedPath)
    )
      return true;
    return tagPrefixes.some((tag) => noteTags.some((noteTag) => `${noteTag}/`.startsWith(tag)));
  };
}
