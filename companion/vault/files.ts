import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { ErrandError, getErrorCode } from '../../shared/error';
import { LIMITS } from '../../shared/limits';
import { ROOT } from '../../shared/paths';
import { findConfigFolders } from '../config/obsidian-config-folder';
import { allocateStagingPath } from './staging';

const UTF8_DECODER = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Returns the text of the note at `path`, which encodes back to the same bytes, or null if the file does not exist. */
export function readNote(vault: string, path: string): string | null {
  const file = join(vault, path);
  try {
    if (statSync(file).size > LIMITS.noteBytes)
      throw new ErrandError('too_large', `${path} exceeds the maximum note size of ${LIMITS.noteBytes >> 20} MB.`);
    return UTF8_DECODER.decode(readFileSync(file));
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return null;
    if (getErrorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new ErrandError('not_utf8', `${path} is not valid UTF-8.`, 'Save the file with UTF-8 encoding.');
    throw error;
  }
}

export function statPath(vault: string, path: string): Stats | undefined {
  try {
    return lstatSync(`${vault}/${path}`, { throwIfNoEntry: false });
  } catch (error) {
    if (getErrorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Returns a signature of size, modification time and inode, which changes on every save. */
export function formatFileSignature({ size, mtimeMs, ino }: Stats): string {
  return `${size}-${mtimeMs}-${ino}`;
}

export function readFileSignature(vault: string, path: string): string | null {
  const stat = statPath(vault, path);
  return stat?.isFile() ? formatFileSignature(stat) : null;
}

/**
 * Returns the absolute time since `path` was modified, because another device's clock can put that time in the future.
 */
export function getFileAgeMs(vault: string, path: string): number {
  return Math.abs(Date.now() - (statPath(vault, path)?.mtimeMs ?? 0));
}

export function hashText(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}

/** Returns false while the vault's disk is unmounted. Its files must not be treated as deleted then. */
export function isMounted(vault: string): boolean {
  return existsSync(join(vault, ROOT)) || findConfigFolders(vault).length > 0;
}

/**
 * Yields every regular file under `folder`, excluding dot files and symlinks. Calls `onUnreadable` for each folder that
 * cannot be listed.
 */
export function* walkFiles(
  vault: string,
  folder: string,
  shouldEnter: (folder: string) => boolean,
  onUnreadable: (folder: string) => void,
): Generator<string> {
  let entries;
  try {
    entries = readdirSync(join(vault, folder), { withFileTypes: true });
  } catch (error) {
    if (getErrorCode(error) !== 'ENOENT') onUnreadable(folder);
    return;
  }
  for (const entry of entries) {
    if (entry.name.startsWith('.')) continue;
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    // On Windows, a directory entry reports a OneDrive placeholder as a link, and only `lstat` has its actual type.
    const fileType = entry.isSymbolicLink() ? statPath(vault, path) : entry;
    if (fileType?.isFile()) yield path;
    else if (fileType?.isDirectory() && shouldEnter(path)) yield* walkFiles(vault, path, shouldEnter, onUnreadable);
  }
}

export function prepareStagingPath(vault: string, kind: string): string {
  assertMounted(vault);
  return allocateStagingPath(vault, kind);
}

/**
 * Creates the file atomically. Returns false if `path` already exists. Calls `onBeforePublish` after `text` is staged
 * and before the file appears.
 */
export function createFile(
  vault: string,
  path: string,
  text: string,
  { flush = false, justBefore: onBeforePublish = (): void => undefined } = {},
): boolean {
  const stagedFile = prepareStagingPath(vault, 'new');
  const file = join(vault, path);
  try {
    writeFileSync(stagedFile, text, { flush });
    mkdirSync(dirname(file), { recursive: true });
    onBeforePublish();
    return linkOrCopyExclusive(stagedFile, file);
  } finally {
    rmSync(stagedFile, { force: true });
  }
}

/** Hard-links or copies `source` to `destination`. Returns false if `destination` already exists. */
export function linkOrCopyExclusive(source: string, destination: string): boolean {
  try {
    try {
      linkSync(source, destination);
    } catch (error) {
      if (getErrorCode(error) === 'EEXIST') throw error;
      copyFileSync(source, destination, constants.COPYFILE_EXCL); // FAT and many network file systems have no hard links.
    }
    return true;
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

export function assertMounted(vault: string): void {
  if (!isMounted(vault))
    throw new ErrandError('no_vault', `Vault directory ${vault} was not found.`, 'Check that its disk is mounted.');
}

export function removeFolderIfEmpty(vault: string, folder: string): void {
  try {
    rmdirSync(join(vault, folder));
  } catch {
    // The folder is not empty, or is already removed.
  }
}
