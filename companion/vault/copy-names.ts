/** The file names that sync tools and file managers give to a second version of a file. */

/** Markers of Syncthing, Nextcloud, Dropbox and Obsidian Sync, which no user types. */
const CONFLICT_MARKER = String.raw`\.sync-conflict-\d[\w-]{0,40}|_conflict-\d[\d-]{0,20}| ?\([^()/]{0,100}(?:conflicted copy|conflict \d)[^()/]{0,100}\)(?: \(\d{1,2}\))?`;
/** Suffixes of iCloud, Google Drive, OneDrive, file managers and editors. A user may also have chosen such a name. */
const COPY_SUFFIX = String.raw`(?: -)? [Cc]opy(?: \d{1,2})?| \d{1,2}| \(\d{1,2}\)|-[A-Z][A-Z\d-]{3,30}|(?:~|\.bak|\.orig)$`;
const END_OF_NAME = String.raw`(?=(?:\.\w{1,10})?(?:/|$))`;

const CONFLICT_MARKER_PATTERN = new RegExp(`(?:${CONFLICT_MARKER})${END_OF_NAME}`, 'gi');
const COPY_SUFFIX_PATTERN = new RegExp(`(?:${COPY_SUFFIX})${END_OF_NAME}`, 'g');

/** Returns true if the file name in `path` marks a sync conflict. */
export function isConflictCopy(path: string): boolean {
  return /conflicted copy|[._](?:sync-)?conflict-\d|\(conflict \d/i.test(path.slice(path.lastIndexOf('/') + 1));
}

/** Returns `path` without the conflict markers in its file and folder names. */
export function stripConflictMarkers(path: string): string {
  return path.replace(CONFLICT_MARKER_PATTERN, '');
}

/** Returns each path that results from removing one copy suffix from `path`, the file name's last. */
export function listPossibleOriginals(path: string): string[] {
  return Array.from(
    path.matchAll(COPY_SUFFIX_PATTERN),
    ({ index, 0: suffix }) => path.slice(0, index) + path.slice(index + suffix.length),
  );
}
