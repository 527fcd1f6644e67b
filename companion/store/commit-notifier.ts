import { watch, writeFileSync, type FSWatcher } from 'node:fs';

/**
 * Cross-process commit notification: writes to a watched file after each commit, so that other processes need not poll.
 */
export class CommitNotifier {
  private watcher: FSWatcher | undefined;

  constructor(private readonly file: string) {
    writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  }

  notifyListeners(): void {
    try {
      // Reopen the file each time, because Windows reports a write only after its descriptor is closed.
      writeFileSync(this.file, '.', { flag: 'r+' });
    } catch {
      // The commit has already succeeded. If the disk is full, listeners detect the commit at their next scan.
    }
  }

  watchCommits(onCommit: () => void): void {
    this.watcher ??= watch(this.file, onCommit);
  }

  close(): void {
    this.watcher?.close();
  }
}
