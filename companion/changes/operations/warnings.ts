import type { VaultOverlay } from './vault-overlay';

const MAX_LISTED = 5;

export function formatPathList(paths: readonly string[]): string {
  return (
    paths.slice(0, MAX_LISTED).join(', ') + (paths.length > MAX_LISTED ? ` and ${paths.length - MAX_LISTED} more` : '')
  );
}

export function getUnreadableWarnings(overlay: VaultOverlay): string[] {
  const paths = [...overlay.getUnreadablePaths()].sort();
  return paths.length > 0 ? [`Unreadable notes are not updated: ${formatPathList(paths)}.`] : [];
}
