import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { detachNote } from '../../vault/detached-note';
import { reattachOrScheduleRestore } from '../../vault/write-in-place';

/** Less than the 5 s for which Syncthing, at its default settings, considers a modified file to be still changing. */
const HINT_INTERVAL_MS = 4000;

/**
 * Keeps a growing transcript from delaying other notes in Syncthing. A safe replacement renames the note, which
 * Syncthing's watcher counts as a removal. It postpones removals for up to 60 s while any file without one is still
 * changing (`lib/watchaggregator`). Moving the transcript away and back gives it a removal too.
 */
export class SyncthingHint {
  private readonly hintedPaths = new Set<string>();
  private intervalStart = -Infinity;

  constructor(private readonly vault: string) {}

  /** Call after each write to the transcript at `path`. It has no effect outside a Syncthing folder. */
  recordAppend(path: string): void {
    if (performance.now() - this.intervalStart > HINT_INTERVAL_MS) {
      this.intervalStart = performance.now();
      this.hintedPaths.clear();
    }
    if (this.hintedPaths.has(path)) return;
    this.hintedPaths.add(path);
    try {
      const note = isInSyncthingFolder(this.vault) ? detachNote(this.vault, path) : null;
      if (note) reattachOrScheduleRestore(this.vault, note);
    } catch {
      // An error would make the caller repeat an append that succeeded.
    }
  }
}

function isInSyncthingFolder(directory: string): boolean {
  const parent = dirname(directory);
  return existsSync(join(directory, '.stfolder')) || (parent !== directory && isInSyncthingFolder(parent));
}
