import { patchApply, patchMake } from 'diff-match-patch-es';

/** Merges as Obsidian Sync does: applies the edits from `base` to `local` to `remote`, as a fuzzy patch. */
export function mergeVersions(base, local, remote) {
  return patchApply(patchMake(base, local), remote)[0];
}

/** Returns the result of the merge on each of the two devices. */
export function mergeInBothDirections(base, first, second) {
  return [mergeVersions(base, first, second), mergeVersions(base, second, first)];
}
