/** Moves a note into staging and back. While it is there, no program can open it by its path. */
import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { getErrorCode } from '../../shared/error';
import { prepareStagingPath } from './files';
import { listStagedNames, STAGING, UNSYNCED_PREFIX } from './staging';

/** The names below `directory` that lead to `file` encode `path`, so crash recovery needs no other record of where the note belongs. */
export interface DetachedNote {
  readonly path: string;
  readonly directory: string;
  readonly file: string;
  /** A value without dots that is stored in the name of `directory`. */
  readonly label: string;
}

const DETACHED_KIND = 'detached';
/** The errors of a note that is on another device, locked against renaming, in a read-only folder or on a full disk. */
const IMMOVABLE_CODES = ['EXDEV', 'EBUSY', 'EPERM', 'EACCES', 'ENOSPC', 'EDQUOT'];

/** Returns null if the note cannot be moved but may still be writable. Throws `ENOENT` if it does not exist. */
export function detachNote(vault: string, path: string, label = 'unmodified'): DetachedNote | null {
  let directory: string | undefined;
  try {
    directory = prepareStagingPath(vault, `${label}.${DETACHED_KIND}`);
    const file = join(directory, ...encodePath(path));
    mkdirSync(dirname(file), { recursive: true });
    renameSync(join(vault, path), file);
    return { path, directory, file, label };
  } catch (error) {
    if (directory) rmSync(directory, { recursive: true, force: true });
    if (IMMOVABLE_CODES.includes(getErrorCode(error))) return null;
    throw error;
  }
}

/** Moves `note` back. Returns false, and leaves it in staging, if another program created a file at its path. */
export function reattachNote(vault: string, note: DetachedNote): boolean {
  const destination = join(vault, note.path);
  try {
    linkSync(note.file, destination);
  } catch {
    // `destination` exists, its folder was removed, or the file system has no hard links.
    if (existsSync(destination)) return false;
    mkdirSync(dirname(destination), { recursive: true });
    renameSync(note.file, destination);
  }
  discardDetachedNote(note);
  return true;
}

export function discardDetachedNote({ directory }: DetachedNote): void {
  rmSync(directory, { recursive: true, force: true });
}

/** Returns the notes that a crash or a concurrent save left in staging. */
export function listDetachedNotes(vault: string): DetachedNote[] {
  return listStagedNames(vault)
    .filter((name) => name.endsWith(`.${DETACHED_KIND}.tmp`))
    .flatMap((name) => {
      const directory = join(vault, STAGING, name);
      const label = name.split('.')[1] ?? '';
      return readdirSync(directory, { recursive: true, withFileTypes: true })
        .filter((entry) => !entry.isDirectory() && entry.name !== '.DS_Store')
        .map((entry) => join(entry.parentPath, entry.name))
        .map((file) => ({ path: decodePath(relative(directory, file).split(sep)), directory, file, label }));
    });
}

/**
 * Returns directory names that Syncthing ignores, each with up to 60 characters of the note's folder, and the note's own
 * name. That name has no prefix, because Syncthing deletes a prefixed file whose modification time is a day old.
 */
function encodePath(path: string): string[] {
  const escapedFolder = path.slice(0, path.lastIndexOf('/') + 1).replace(/[%/]/g, encodeURIComponent);
  const chunks = escapedFolder.match(/.{1,60}/gsu) ?? [];
  return [...chunks.map((chunk) => `${UNSYNCED_PREFIX}${chunk}~`), posix.basename(path)];
}

function decodePath(names: readonly string[]): string {
  const chunks = names.slice(0, -1).map((name) => name.slice(UNSYNCED_PREFIX.length, -1));
  return `${decodeURIComponent(chunks.join(''))}${names.at(-1)}`;
}
