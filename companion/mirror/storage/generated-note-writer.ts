import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ErrandError, formatError, getErrorCode } from '../../../shared/error';
import { splitNote } from '../../../shared/markdown/frontmatter';
import { ROOT } from '../../../shared/paths';
import { appendMissingLines, mergeKeepingBoth } from '../../text/text-edits';
import { listDetachedNotes } from '../../vault/detached-note';
import { createFile, hashText, linkOrCopyExclusive, prepareStagingPath, readNote } from '../../vault/files';
import { listStagedNames, STAGING } from '../../vault/staging';
import { restoreDetachedNote } from '../../vault/write-in-place';

/**
 * The delays before a backup is read again: a short one for a save that had just begun, then a long one for a slow
 * save.
 */
const RECHECK_DELAYS_MS = [60, 2000];
/** The backups of earlier releases have no `.tmp` extension. */
const BACKUP_NAME_PATTERN = /\.aside(?:\.tmp)?$/;

interface Backup {
  readonly path: string;
  readonly file: string;
  /** The content of `file` at its last read. */
  lastReadText: string;
  /** The text that replaced the note, updated by each later write by Errand. */
  replacementText: string;
  /** True if another process created a file at `path` between the rename and the exclusive create. */
  recreatedConcurrently: boolean;
  timer?: NodeJS.Timeout;
}

/**
 * Replaces generated notes without losing a concurrent save: renames the old file to a backup, creates the new file
 * exclusively, and rereads the backup later, because an editor may still have had it open.
 */
export class GeneratedNoteWriter {
  private readonly backups = new Set<Backup>();

  constructor(
    private readonly vault: string,
    private readonly onError: (path: string, error: unknown) => void,
  ) {}

  /**
   * Replaces the content `expected` of `path` with `text`. `expected` is null for a new note. Returns false if another
   * process wrote the file first.
   */
  replaceNote(path: string, expected: string | null, text: string): boolean {
    if (!this.compareAndSwap(path, expected, text)) return false;
    for (const backup of this.backups)
      if (backup.path === path && backup.replacementText === expected) backup.replacementText = text;
    return true;
  }

  /** Completes the replacements that a crash interrupted. */
  recoverInterruptedWrites(): void {
    const unrecoveredNames: string[] = [];
    const recoverOrReport = (name: string, recover: () => void): void => {
      try {
        recover();
      } catch (error) {
        unrecoveredNames.push(name);
        const message = `Failed to restore a note from its backup ${STAGING}/${name}: ${formatError(error)}`;
        this.onError(
          ROOT,
          new ErrandError('unrecovered', message, 'Copy any text that you need from the backup, then delete it.'),
        );
      }
    };
    const names = listStagedNames(this.vault);
    for (const note of listDetachedNotes(this.vault))
      recoverOrReport(basename(note.directory), () => restoreDetachedNote(this.vault, note));
    for (const name of names.filter((name) => BACKUP_NAME_PATTERN.test(name)))
      recoverOrReport(name, () => this.recoverBackup(join(this.vault, STAGING, name)));
    for (const name of names)
      if (!unrecoveredNames.some((backupName) => name.startsWith(backupName)))
        rmSync(join(this.vault, STAGING, name), { recursive: true, force: true });
  }

  close(): void {
    for (const backup of this.backups) {
      clearTimeout(backup.timer);
      this.checkBackup(backup, true);
    }
  }

  private recoverBackup(file: string): void {
    const { path, hash } = JSON.parse(readFileSync(`${file}.json`, 'utf8')) as { path: string; hash: string };
    const text = readFileSync(file, 'utf8');
    const currentText = readNote(this.vault, path);
    const wasSavedConcurrently = hashText(text) !== hash;
    // If the replacement completed and the note is now missing, the user moved or deleted it, so it is not restored.
    const shouldRestore = wasSavedConcurrently || (currentText === null && !existsSync(`${file}.replaced`));
    if (
      shouldRestore &&
      !this.compareAndSwap(path, currentText, currentText === null ? text : appendMissingLines(text, currentText, ''))
    )
      throw new Error(`${path} was modified during recovery.`);
    rmSync(file);
  }

  private compareAndSwap(path: string, expected: string | null, text: string): boolean {
    if (expected === null) return createFile(this.vault, path, text);
    if (readNote(this.vault, path) !== expected) return false;
    const file = prepareStagingPath(this.vault, 'aside');
    const backup: Backup = { path, file, lastReadText: expected, replacementText: text, recreatedConcurrently: false };
    try {
      writeFileSync(`${file}.json`, JSON.stringify({ path, hash: hashText(expected) }));
      backup.recreatedConcurrently = !createFile(this.vault, path, text, {
        flush: true,
        justBefore: () => renameSync(join(this.vault, path), file),
      });
      writeFileSync(`${file}.replaced`, '');
      return !backup.recreatedConcurrently;
    } catch (error) {
      if (existsSync(file)) linkOrCopyExclusive(file, join(this.vault, path));
      if (getErrorCode(error) === 'ENOENT') return false;
      throw error;
    } finally {
      this.backups.add(backup);
      this.scheduleRecheck(backup, RECHECK_DELAYS_MS);
    }
  }

  private scheduleRecheck(backup: Backup, [delayMs, ...remainingDelaysMs]: readonly number[]): void {
    backup.timer = setTimeout(() => {
      this.checkBackup(backup, remainingDelaysMs.length === 0);
      if (remainingDelaysMs.length > 0) this.scheduleRecheck(backup, remainingDelaysMs);
    }, delayMs);
  }

  private checkBackup(backup: Backup, isLastCheck: boolean): void {
    if (isLastCheck) this.backups.delete(backup);
    try {
      const concurrentText = existsSync(backup.file) ? readFileSync(backup.file, 'utf8') : backup.lastReadText;
      if (backup.recreatedConcurrently) this.mergeConcurrentAppend(backup, concurrentText);
      if (concurrentText !== backup.lastReadText && concurrentText !== '')
        this.mergeConcurrentSave(backup, concurrentText);
      if (isLastCheck)
        for (const extension of ['', '.json', '.replaced']) rmSync(backup.file + extension, { force: true });
    } catch (error) {
      this.onError(backup.path, error); // The backup stays in `STAGING` for `recoverInterruptedWrites`.
    }
  }

  /**
   * A tool that appended between the rename and the create made a file with only the appended text. Prepends
   * `previousText` to it.
   */
  private mergeConcurrentAppend(backup: Backup, previousText: string): void {
    const currentText = readNote(this.vault, backup.path);
    if (!currentText) return;
    const isFragment = splitNote(previousText).closing !== '' && !/^\ufeff?-(?:--|-?$)/.test(currentText);
    backup.recreatedConcurrently =
      isFragment && !this.compareAndSwap(backup.path, currentText, previousText + currentText);
  }

  /**
   * Writes `concurrentText` back to the note's path, where the mirror imports it as an edit made on an older revision.
   */
  private mergeConcurrentSave(backup: Backup, concurrentText: string): void {
    for (let isWritten = false; !isWritten;) {
      const currentText = readNote(this.vault, backup.path);
      const isUnmodified = currentText === null || currentText === backup.replacementText;
      isWritten = this.compareAndSwap(
        backup.path,
        currentText,
        isUnmodified ? concurrentText : mergeKeepingBoth(backup.lastReadText, currentText, concurrentText),
      );
    }
    backup.lastReadText = concurrentText;
  }
}
