export const ROOT = 'Errand';
export const HOME_NOTE = `${ROOT}/Home.md`;
export const FOLDERS = {
  agents: `${ROOT}/Agents`,
  rules: `${ROOT}/Rules`,
  work: `${ROOT}/Work`,
  proposals: `${ROOT}/Proposals`,
  transcripts: `${ROOT}/Transcripts`,
  conflicts: `${ROOT}/Conflicts`,
} as const;

/** Matches the device names that Windows reserves, with or without an extension. */
export const DEVICE_NAME_PATTERN = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

const MAX_TITLE_LENGTH = 50;

/** Normalizes `name` for comparison. Obsidian ignores case, Unicode composition and non-breaking space variants. */
export function normalizeName(name: string): string {
  return name
    .normalize('NFC')
    .replace(/[\u00a0\u202f]/g, ' ')
    .toLowerCase();
}

export function isInFolder(path: string, folder: string): boolean {
  return normalizeName(path).startsWith(`${normalizeName(folder)}/`);
}

export function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path);
}

/** Returns the last segment of `path` without the `.md` extension. */
export function getNoteTitle(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.md$/i, '');
}

/** Returns the first non-blank line of `text`, truncated to `maxLength` characters at a word boundary. */
export function truncateFirstLine(text: string, maxLength = MAX_TITLE_LENGTH): string {
  const line = (/\S[^\n]{0,400}/.exec(text)?.[0] ?? '').replace(/\s+/g, ' ').trim();
  const characters = [...line];
  if (characters.length <= maxLength) return line;
  return `${characters
    .slice(0, maxLength)
    .join('')
    .replace(/ \S{0,15}$/, '')}…`;
}

/** Builds a file name from `title` and `id` that is valid on every platform and in a wikilink. */
export function buildNoteFileName(title: string, id = ''): string {
  const sanitizedTitle = truncateFirstLine(
    title.normalize('NFC').replace(/[\p{Cc}\p{Cf}#|^:%[\]?<>*"/\\`$&=~{}]+/gu, ' '),
  ).replace(/^[.\s]+|[.…\s]+$/g, '');
  const name = `${sanitizedTitle.replace(/\.(?=\S)/g, ' ') || 'Untitled'} ${id.slice(-6)}`.trimEnd();
  return `${name.replace(DEVICE_NAME_PATTERN, '$1_$2')}.md`;
}

export const DEFINITION_FOLDERS = [FOLDERS.rules, FOLDERS.agents];

/** Returns the definition folder that equals or contains `path`, or undefined. */
export function findDefinitionFolder(path: string): string | undefined {
  return DEFINITION_FOLDERS.find((folder) => isInFolder(`${path}/`, folder));
}
