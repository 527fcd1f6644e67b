import { posix } from 'node:path';
import { isInFolder, ROOT } from '../../shared/paths';
import { listPossibleOriginals, stripConflictMarkers } from '../vault/copy-names';
import { NO_FACTS } from './file-facts';
import { createPathMatcher, type PathMatcher } from './path-matcher';

export interface RenamedFolder {
  readonly path: string;
  readonly formerPath: string;
}

/** The permissions of one agent for one task. Each list contains globs, folders, note paths or `#tags`. */
export interface Permissions {
  /** Null allows the whole vault. */
  readonly read: readonly string[] | null;
  readonly write: readonly string[] | null;
  readonly hidden: readonly string[];
  /** A file in one of these folders is also compared with `hidden` under the folder's former path. */
  readonly renamedFolders?: readonly RenamedFolder[];
  /** Literal paths that are readable in addition to `read`. A folder includes its contents. */
  readonly subjects: readonly string[];
}

/** Folder renames can form a cycle. A file with more possible paths than this counts as private. */
const MAX_CANDIDATE_PATHS = 1000;

/** The single authority on which paths an agent may read and write. */
export class AccessPolicy {
  private readonly matchesHidden: PathMatcher;
  private readonly matchesExemption: PathMatcher;
  private readonly matchesReadable: PathMatcher;
  private readonly matchesWritable: PathMatcher;

  constructor(readonly permissions: Permissions) {
    this.matchesHidden = createPathMatcher(permissions.hidden);
    this.matchesExemption = createPathMatcher(
      permissions.hidden.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])),
    );
    this.matchesReadable = permissions.read ? createPathMatcher(permissions.read) : () => true;
    this.matchesWritable = permissions.write ? createPathMatcher(permissions.write) : () => true;
  }

  canRead(path: string, facts = NO_FACTS): boolean {
    if (facts.isGenerated || isInFolder(path, ROOT) || /(^|\/)\./.test(path) || this.isPrivate(path, facts))
      return false;
    return (
      this.matchesReadable(path, facts.tags, facts.privacyTags) ||
      this.permissions.subjects.some((subject) => path === subject || isInFolder(path, subject))
    );
  }

  /** Returns true if `hidden` matches the file at `path`, a path that it had before, or the file that it is a copy of. */
  isPrivate(path: string, { tags, privacyTags, formerPaths = [] } = NO_FACTS): boolean {
    const { hidden, renamedFolders = [] } = this.permissions;
    if (hidden.length === 0 || this.matchesExemption(path, tags)) return false;
    const paths = new Set(
      [path, ...formerPaths].flatMap((each) => [each, stripConflictMarkers(each), ...listPossibleOriginals(each)]),
    );
    // The set grows during the loop, so that a folder renamed inside a renamed folder is resolved too.
    for (const candidate of paths) {
      if (this.matchesHidden(candidate, privacyTags, tags) || paths.size > MAX_CANDIDATE_PATHS) return true;
      for (const folder of renamedFolders)
        if (
          isInFolder(`${candidate}/`, folder.path) &&
          (candidate === path || !isInFolder(folder.formerPath, folder.path))
        )
          paths.add([folder.formerPath, ...candidate.split('/').slice(folder.path.split('/').length)].join('/'));
    }
    return false;
  }

  /** Returns true if an entry of `hidden` that starts with `!` matches the file at `path`. */
  isExempt(path: string, { tags } = NO_FACTS): boolean {
    return this.matchesExemption(path, tags);
  }

  /** Returns true if any note in `folder` is private, whatever its name. */
  isPrivateFolder(folder: string): boolean {
    return this.isPrivate(posix.join(folder, '\u0001.md'));
  }

  canWrite(path: string, facts = NO_FACTS): boolean {
    return this.matchesWritable(path, facts.tags, facts.privacyTags);
  }
}
