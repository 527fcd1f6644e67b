import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const DEFAULT_CONFIG_FOLDER = '.obsidian';

/**
 * Returns the names of Obsidian's configuration folders in `directory`, the active one first. An empty result means
 * that `directory` is not a vault.
 *
 * "Override config folder" accepts any name that starts with a dot, and keeps the previous folder. The vault does not
 * record the choice, but the desktop app rewrites `workspace.json` in the active folder whenever a note is opened.
 */
export function findConfigFolders(directory: string): string[] {
  return [...new Set([DEFAULT_CONFIG_FOLDER, ...listDotEntries(directory)])]
    .map((name) => ({ name, path: join(directory, name) }))
    .filter(({ name, path }) => (name === DEFAULT_CONFIG_FOLDER ? existsSync(path) : hasObsidianSettings(path)))
    .map(({ name, path }) => ({ name, lastUsed: getLastUsedTime(path) }))
    .sort((a, b) => b.lastUsed - a.lastUsed)
    .map(({ name }) => name);
}

function listDotEntries(directory: string): string[] {
  try {
    return readdirSync(directory)
      .filter((name) => name.startsWith('.'))
      .sort();
  } catch {
    return []; // `directory` is unmounted, or is an ancestor that the user may not list.
  }
}

/** Other programs also name files `app.json` and `workspace.json`, so neither is sufficient alone. */
function hasObsidianSettings(path: string): boolean {
  const hasFile = (name: string): boolean => existsSync(join(path, name));
  return hasFile('core-plugins.json') || (hasFile('app.json') && hasFile('appearance.json'));
}

/** Without `workspace.json`, which Git users often ignore, a folder with `app.json` ranks above one without. */
function getLastUsedTime(path: string): number {
  try {
    return statSync(join(path, 'workspace.json')).mtimeMs;
  } catch {
    return existsSync(join(path, 'app.json')) ? 0 : -1;
  }
}
