import { listDetachedNotes } from '../../companion/vault/detached-note';
import { restoreDetachedNote } from '../../companion/vault/write-in-place';

/** Runs the merges that `writeChange` has scheduled, without waiting for their timers. */
export function restoreDetachedNotes(vault) {
  for (const note of listDetachedNotes(vault)) restoreDetachedNote(vault, note);
}
