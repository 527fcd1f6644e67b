import { posix } from 'node:path';
import { getNoteTitle } from '../../../shared/paths';
import type { Link } from '../../formats/links';
import type { TextEdit } from '../../text/text-edits';
import type { VaultOverlay } from './vault-overlay';

/** Returns the edit that makes `link`, in the note at `sourcePath`, resolve to `targetPath`. */
export function rewriteLink(link: Link, targetPath: string, sourcePath: string, overlay: VaultOverlay): TextEdit {
  return {
    from: link.from,
    to: link.to,
    text: escapeLinkTarget(link, chooseLinkTarget(link, targetPath, sourcePath, overlay)),
  };
}

/**
 * Returns the first link text that resolves only to `targetPath`. An explicitly relative link stays relative, and any
 * other follows the vault's link format.
 */
function chooseLinkTarget(
  { target, style }: Link,
  targetPath: string,
  sourcePath: string,
  overlay: VaultOverlay,
): string {
  const relativePath = posix.relative(`/${posix.dirname(sourcePath)}`, `/${targetPath}`);
  const explicitRelativePath = relativePath.startsWith('../') ? relativePath : `./${relativePath}`;
  const shortestTarget = style === 'wiki' ? getNoteTitle(targetPath) : posix.basename(targetPath);
  const targetsByFormat = {
    shortest: target.includes('/') ? [] : [shortestTarget],
    relative: [relativePath, explicitRelativePath],
    absolute: [],
  };
  const preferredTargets = /^\.\.?\//.test(target)
    ? [explicitRelativePath]
    : targetsByFormat[overlay.getSettings().linkFormat];
  const linkText =
    [...preferredTargets, targetPath].find(
      (candidate) => overlay.resolveTarget(candidate, sourcePath).join('\n') === targetPath,
    ) ?? explicitRelativePath;
  const extensionlessText = linkText.replace(/\.md$/i, '');
  return /\.md$/i.test(target) ? `${extensionlessText}.md` : extensionlessText;
}

export function escapeLinkTarget({ style, quoting }: Pick<Link, 'style' | 'quoting'>, linkText: string): string {
  if (quoting === 'single') return linkText.replaceAll("'", "''");
  if (style === 'wiki' || quoting === 'angle') return linkText;
  return linkText.replace(/[ %()']/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}
