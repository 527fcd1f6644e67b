import { posix } from 'node:path';
import { escapeLinkTarget } from '../changes/operations/rewrite-link';
import type { ObsidianSettings } from '../vault/obsidian-settings';

export interface NewLink {
  readonly sourcePath: string;
  readonly targetPath: string;
  readonly displayText: string;
  readonly isInTable: boolean;
}

/** Formats a link in the vault's style. `resolveTarget` returns the files that a link target can refer to. */
export function formatLink(
  { sourcePath, targetPath, displayText, isInTable }: NewLink,
  { useWikilinks, linkFormat }: Pick<ObsidianSettings, 'useWikilinks' | 'linkFormat'>,
  resolveTarget: (target: string, sourcePath: string) => readonly string[],
): string {
  const relativePath = posix.relative(`/${posix.dirname(sourcePath)}`, `/${targetPath}`);
  const candidates = {
    shortest: [posix.basename(targetPath), targetPath],
    relative: [relativePath],
    absolute: [targetPath],
  }[linkFormat];
  const path =
    candidates.find((candidate) => resolveTarget(candidate, sourcePath).join('\n') === targetPath) ??
    (relativePath.startsWith('../') ? relativePath : `./${relativePath}`);
  if (!useWikilinks) return `[${displayText}](${escapeLinkTarget({ style: 'markdown' }, path)})`;
  const target = path.normalize('NFC').replace(/\.md$/i, '');
  return target === displayText ? `[[${target}]]` : `[[${target}${isInTable ? '\\|' : '|'}${displayText}]]`;
}
