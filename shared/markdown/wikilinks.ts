import { isInFolder, normalizeName, getNoteTitle } from '../paths';

/** Returns the target of `linkText` (the text between the brackets) without its heading, block id or label. */
export function parseLinkTarget(linkText: string): string {
  return (linkText.split(/\\?\||#/)[0] ?? '').trim();
}

/** Parses a link property: a quoted link, an unquoted link (which YAML parses as nested lists) or a plain path. */
export function readLinkProperty(value: unknown): string | null {
  if (Array.isArray(value)) {
    const [first, ...others] = value as unknown[];
    if (others.length > 0) return null;
    // YAML splits an unquoted [[Smith, Jo]] at the comma.
    return readLinkProperty(Array.isArray(first) && !Array.isArray(first[0]) ? `[[${first.join(', ')}]]` : first);
  }
  if (typeof value !== 'string' && typeof value !== 'number') return null;
  const text = String(value).trim();
  const wikilink = /^!?\[\[(.*)\]\]$/.exec(text)?.[1];
  const markdown = /^\[[^\]]*\]\(<?(.*?)>?\)$/.exec(text)?.[1];
  return wikilink !== undefined
    ? parseLinkTarget(wikilink)
    : markdown !== undefined
      ? parseMarkdownTarget(markdown)
      : text;
}

export function parseMarkdownTarget(url: string): string {
  const path = url.split('#')[0] ?? '';
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // The path contains a literal %, as in "100%.md".
  }
}

/** Returns the lookup key that a path shares with the links that target it. */
export function getLinkKey(pathOrTarget: string): string {
  return normalizeName(getNoteTitle(pathOrTarget));
}

/**
 * Returns the candidates for `target` among `sameNamePaths`, in Obsidian's order. A match from the vault root, or else
 * one relative to `sourcePath`, is returned alone. Otherwise returns all paths that end with `target`: first those below
 * the folder of `sourcePath`, and in each group the shortest first.
 */
export function resolveLink(target: string, sourcePath: string, sameNamePaths: readonly string[]): string[] {
  const normalizePath = (path: string): string => normalizeName(path).replace(/\.md$/, '');
  const relativeSegments = normalizeName(sourcePath).split('/').slice(0, -1);
  const sourceFolder = relativeSegments.join('/');
  for (const segment of normalizePath(target).split('/')) {
    if (segment === '..' && relativeSegments.length > 0 && relativeSegments.at(-1) !== '..') relativeSegments.pop();
    else if (segment !== '.') relativeSegments.push(segment);
  }
  const expectedPath = normalizePath(target).replace(/^\//, '');
  const exactMatch =
    sameNamePaths.find((path) => normalizePath(path) === expectedPath) ??
    sameNamePaths.find((path) => normalizePath(path) === relativeSegments.join('/'));
  if (exactMatch) return [exactMatch];
  const getRank = (path: string): number => (isInFolder(path, sourceFolder) ? 0 : 1);
  return sameNamePaths
    .filter((path) => normalizePath(path).endsWith(`/${expectedPath}`))
    .sort((a, b) => getRank(a) - getRank(b) || a.length - b.length);
}
