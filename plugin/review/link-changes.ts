import type { DiffSegment, Hunk } from './word-diff';

const LINK_PATTERN = /\[\[([^[\]|\n]+)(?:\|[^[\]\n]*)?\]\]|\]\(<?([^()<>\n]+)>?\)|(https?:\/\/[^\s<>()[\]]+)/g;

/** Returns the link targets that `hunks` add and remove, because a small URL change is easy to overlook in a diff. */
export function findLinkChanges(hunks: readonly Hunk[]): { added: string[]; removed: string[] } {
  const segments = hunks.flatMap((hunk) => hunk.segments);
  const [before, after] = [extractLinkTargets(segments, 'added'), extractLinkTargets(segments, 'removed')];
  return {
    added: [...after].filter((target) => !before.has(target)),
    removed: [...before].filter((target) => !after.has(target)),
  };
}

function extractLinkTargets(segments: readonly DiffSegment[], excludedKind: DiffSegment['kind']): Set<string> {
  const text = segments.map((segment) => (segment.kind === excludedKind ? '' : segment.text)).join('');
  return new Set(
    Array.from(text.matchAll(LINK_PATTERN), (match) => (match[1] ?? match[2] ?? match[3] ?? '').replace(/\\$/, '')),
  );
}
