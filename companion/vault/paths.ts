import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ErrandError, getErrorCode } from '../../shared/error';
import { DEVICE_NAME_PATTERN, getNoteTitle, isInFolder, isMarkdown, normalizeName, ROOT } from '../../shared/paths';
import { statPath } from './files';

const TRASH_FOLDER = '.trash';
const MAX_NAME_BYTES = 240;
const MAX_PATH_LENGTH = 1000;
/** The joiners and direction marks that Persian, Indic and right-to-left text and emoji need. */
const ORTHOGRAPHIC_FORMAT_PATTERN = /[\u061c\u200c-\u200f]/g;

export function createPathError(path: string, reason: string): ErrandError {
  return new ErrandError('bad_path', `Path ${JSON.stringify(path.slice(0, 200))} ${reason}.`);
}

export function isTrashed(path: string): boolean {
  return isInFolder(path, TRASH_FOLDER);
}

/** Returns an unused path for `notePath` in the vault's trash folder. */
export function allocateTrashPath(vault: string, notePath: string, isTaken: (path: string) => boolean): string {
  assertNoSymlink(vault, TRASH_FOLDER);
  for (let copyNumber = 1; ; copyNumber++) {
    const path = `${TRASH_FOLDER}/${getNoteTitle(notePath)}${copyNumber > 1 ? ` ${copyNumber}` : ''}.md`;
    if (!isTaken(path) && !statPath(vault, path)) return path;
  }
}

export function assertNoSymlink(vault: string, path: string): void {
  const segments = path.split('/');
  if (segments.some((_, depth) => statPath(vault, segments.slice(0, depth + 1).join('/'))?.isSymbolicLink()))
    throw createPathError(path, 'contains a symbolic link');
}

/**
 * Resolves agent-supplied paths to their case and Unicode form on disk. It caches folder listings, so create one
 * instance per task.
 */
export class PathResolver {
  private readonly listings = new Map<
    string,
    { exactNames: Set<string>; namesByNormalizedName: Map<string, string> }
  >();

  /** Files for which `isConcealed` returns true are treated as nonexistent. */
  constructor(
    private readonly vault: string,
    private readonly isConcealed: (path: string) => boolean = () => false,
  ) {}

  /** Resolves `rawPath` to a path among the user's files. The file does not have to exist. */
  resolvePath(rawPath: string): string {
    if (rawPath.length > MAX_PATH_LENGTH)
      throw createPathError(rawPath, `has ${rawPath.length} characters; the maximum is ${MAX_PATH_LENGTH}`);
    if (/[\\\p{Cc}]/u.test(rawPath))
      throw createPathError(rawPath, 'contains a backslash or a control character. Use / as the separator');
    if (/^(\/|[a-z]:\/)/i.test(rawPath))
      throw createPathError(rawPath, 'is absolute; expected a path relative to the vault root');

    let path = '';
    for (const segment of rawPath.replace(/^\.\//, '').split('/')) {
      if (segment === '' || segment.startsWith('.'))
        throw createPathError(
          rawPath,
          'has a segment that is empty or starts with a dot, which is not allowed in a note path',
        );
      const { exactNames, namesByNormalizedName } = this.getListing(path);
      const listedName = exactNames.has(segment) ? segment : namesByNormalizedName.get(normalizeName(segment));
      const existingName = listedName && this.isConcealed((path && `${path}/`) + listedName) ? undefined : listedName;
      if (existingName === undefined)
        namesByNormalizedName.set(normalizeName(segment), validateNewName(rawPath, segment));
      path = (path && `${path}/`) + (existingName ?? segment.normalize('NFC'));
      if (statPath(this.vault, path)?.isSymbolicLink()) throw createPathError(rawPath, 'contains a symbolic link');
    }
    if (isInFolder(`${path}/`, ROOT)) throw createPathError(rawPath, `is inside ${ROOT}/, which agents cannot access`);
    return path;
  }

  resolveNote(rawPath: string): string {
    const path = this.resolvePath(rawPath);
    if (!isMarkdown(path)) throw createPathError(rawPath, 'is not a Markdown note; expected the extension .md');
    if (statPath(this.vault, path)?.isFile() === false) throw createPathError(rawPath, 'is not a regular file');
    return path;
  }

  private getListing(folder: string): { exactNames: Set<string>; namesByNormalizedName: Map<string, string> } {
    return this.listings.getOrInsertComputed(folder, () => {
      const names = listFolderEntries(this.vault, folder);
      return {
        exactNames: new Set(names),
        namesByNormalizedName: new Map(names.map((name) => [normalizeName(name), name])),
      };
    });
  }
}

function listFolderEntries(vault: string, folder: string): string[] {
  try {
    return readdirSync(join(vault, folder));
  } catch (error) {
    if (getErrorCode(error) === 'ENOTDIR') throw createPathError(folder, 'is a file; expected a folder');
    if (getErrorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/**
 * Returns `name` in NFC, or throws if it is not portable. One name that another platform rejects can stop a whole vault
 * from syncing.
 */
function validateNewName(rawPath: string, name: string): string {
  if (
    /[#|^:[\]?<>*"\p{Cf}]|%%|[. ]$|^ |~\d/u.test(name.replace(ORTHOGRAPHIC_FORMAT_PATTERN, '')) ||
    DEVICE_NAME_PATTERN.test(name)
  ) {
    throw createPathError(
      rawPath,
      'has a name that is not valid on every platform or in links. Avoid # | ^ : [ ] ? < > * " and leading or trailing spaces',
    );
  }
  if (Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw createPathError(
      rawPath,
      `has a segment of ${Buffer.byteLength(name)} bytes; the maximum is ${MAX_NAME_BYTES}`,
    );
  return name.normalize('NFC');
}
