import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getErrorCode } from '../../shared/error';
import { computeWordEdits, countVisibleCharacters } from '../text/text-edits';
import { detachNote, discardDetachedNote, reattachNote, type DetachedNote } from './detached-note';
import type { FileChange } from './file-change';
import { createFile, readNote } from './files';
import { canOverwrite, formatRepairLabel, overwriteFile, repairInterruptedWrite } from './overwrite-file';
import { allocateTrashPath } from './paths';

/** The time that a program has to start its write, if it opened the note just before it was detached. */
const OPEN_GRACE_MS = 0.5;
/** The delays before a file that was created at a detached note's path is read. The second applies if it was empty. */
const RESTORE_DELAYS_MS = [20, 2000];
const SLEEP_CELL = new Int32Array(new SharedArrayBuffer(4));

/**
 * Changes the user file at `path` from `before` to `after`. Returns false if its content matches neither. It is
 * idempotent, so it can be repeated after a crash.
 */
export function writeChange(vault: string, { path, from, before, after }: FileChange): boolean {
  const file = join(vault, path);
  if (from && !existsSync(file)) {
    if (readNote(vault, from) !== before) return false;
    mkdirSync(dirname(file), { recursive: true });
    // A rename preserves the creation time and any concurrent save.
    renameSync(join(vault, from), file);
    if (before === after) return true;
  }
  if (!existsSync(file)) return after === null || (before === null && createFile(vault, path, after, { flush: true }));
  if (before === null) return readNote(vault, path) === after;
  try {
    return after === null
      ? removeFileIfUnchanged(vault, path, before)
      : writeInPlace(vault, path, Buffer.from(before), Buffer.from(after));
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/**
 * Moves `note` back to its path. A file that was created there is either a save of the whole note, which is kept, or
 * the result of an append, which has only the appended text and gets the note's text prepended.
 */
export function restoreDetachedNote(vault: string, note: DetachedNote): void {
  repairInterruptedWrite(note.file, note.label);
  while (!reattachNote(vault, note)) {
    const [text, currentText] = [readFileSync(note.file, 'utf8'), readNote(vault, note.path) ?? ''];
    const removedText = computeWordEdits(text, currentText)
      .map(({ from, to }) => text.slice(from, to))
      .join('');
    const removedCount = countVisibleCharacters(removedText);
    if (removedCount * 2 > countVisibleCharacters(text)) {
      if (!writeChange(vault, { path: note.path, before: currentText, after: text + currentText })) continue;
    } else if (removedCount > 0) {
      // An append that repeats most words of a short note is indistinguishable from a save, so keep a copy.
      const trashPath = allocateTrashPath(vault, note.path, () => false);
      if (!createFile(vault, trashPath, text, { flush: true })) continue;
    }
    return discardDetachedNote(note);
  }
}

/**
 * Writes to the same inode, to preserve the creation time, permissions and hard links. Editors ignore locks, so the note
 * is detached during the comparison and the write.
 */
function writeInPlace(vault: string, path: string, before: Buffer, after: Buffer): boolean {
  const file = join(vault, path);
  const descriptor = openSync(file, 'r+');
  try {
    const content = readFileSync(descriptor);
    if (content.equals(after)) return true;
    if (!canOverwrite(content, before, after)) return false;
    const note = detachAndWait(vault, path, formatRepairLabel(before, after));
    let isWritten = false;
    try {
      isWritten = overwriteFile(note?.file ?? file, before, after);
    } finally {
      if (note && !reattachOrScheduleRestore(vault, note) && isWritten) {
        overwriteFile(note.file, after, before);
        isWritten = false;
      }
    }
    if (isWritten) fsyncSync(descriptor);
    return isWritten;
  } finally {
    closeSync(descriptor);
  }
}

function removeFileIfUnchanged(vault: string, path: string, expected: string): boolean {
  if (readNote(vault, path) !== expected) return false;
  const note = detachAndWait(vault, path);
  const file = note?.file ?? join(vault, path);
  const isUnchanged = readFileSync(file, 'utf8') === expected;
  if (isUnchanged) rmSync(note?.directory ?? file, { recursive: true });
  else if (note) reattachOrScheduleRestore(vault, note);
  return isUnchanged;
}

function detachAndWait(vault: string, path: string, label?: string): DetachedNote | null {
  const note = detachNote(vault, path, label);
  if (note) Atomics.wait(SLEEP_CELL, 0, 0, OPEN_GRACE_MS);
  return note;
}

/** Returns false if another program created a file at the note's path. The two are merged after that write has ended. */
export function reattachOrScheduleRestore(vault: string, note: DetachedNote): boolean {
  const isReattached = reattachNote(vault, note);
  if (!isReattached) scheduleRestore(vault, note, RESTORE_DELAYS_MS);
  return isReattached;
}

function scheduleRestore(vault: string, note: DetachedNote, [delayMs, ...laterDelaysMs]: readonly number[]): void {
  setTimeout(() => {
    try {
      if (!existsSync(note.file)) return;
      if (laterDelaysMs.length > 0 && readNote(vault, note.path) === '') scheduleRestore(vault, note, laterDelaysMs);
      else restoreDetachedNote(vault, note);
    } catch {
      // The note stays in staging. The next start restores it, or reports the error.
    }
  }, delayMs);
}
