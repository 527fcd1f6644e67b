import { getLinkKey } from '../../../shared/markdown/wikilinks';
import { extractAllLinks } from '../../formats/markdown';
import { applyEdits } from '../../text/text-edits';
import type { FileChange } from '../../vault/file-change';
import type { NoteIndex } from '../../vault/note-index';
import { isTrashed } from '../../vault/paths';
import { rewriteLink } from '../operations/rewrite-link';
import { VaultOverlay } from '../operations/vault-overlay';

/**
 * Returns a change for each note whose links would resolve to another file after `changes` move notes back, with those
 * links rewritten.
 * Only links for which `isAddedAfterMove` returns true are rewritten. The others keep the text that they had before the
 * move.
 */
export function rewriteLinksAfterUndo(
  index: NoteIndex,
  changes: readonly FileChange[],
  isAddedAfterMove: (note: string, target: string) => boolean,
): FileChange[] {
  const moves = changes.flatMap(({ from, path }) =>
    from && !isTrashed(from) && !isTrashed(path) ? { from, path } : [],
  );
  if (moves.length === 0) return [];
  const restoredPaths = new Map(moves.map(({ from, path }) => [from, path]));
  const currentPaths = new Map(moves.map(({ from, path }) => [path, from]));
  const [currentVault, undoneVault] = [new VaultOverlay(index), new VaultOverlay(index)];
  for (const { from, path, after } of changes) {
    if (from) undoneVault.writeFile(from, null);
    undoneVault.writeFile(path, after);
  }

  const linkNames = new Set([...restoredPaths.keys(), ...currentPaths.keys()].map(getLinkKey));
  const notePaths = new Set([
    ...currentPaths.keys(),
    ...[...linkNames].flatMap((name) => undoneVault.findNotesLinkingTo(name)),
  ]);
  return [...notePaths].flatMap((path) => {
    const before = undoneVault.readFile(path) ?? '';
    const edits = extractAllLinks(before).flatMap((link) => {
      if (!(currentPaths.has(path) || linkNames.has(getLinkKey(link.target))) || !isAddedAfterMove(path, link.target))
        return [];
      const [resolvedTarget] = currentVault.resolveTarget(link.target, currentPaths.get(path) ?? path);
      const expectedPath = resolvedTarget && (restoredPaths.get(resolvedTarget) ?? resolvedTarget);
      if (
        !expectedPath ||
        undoneVault.resolveTarget(link.target, path)[0] === expectedPath ||
        undoneVault.resolveTarget(expectedPath, '')[0] !== expectedPath
      )
        return [];
      return rewriteLink(link, expectedPath, path, undoneVault);
    });
    return edits.length > 0 ? { path, before, after: applyEdits(before, edits) } : [];
  });
}
