import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../shared/paths';

/** The folder for temporary and backup files. Obsidian and Obsidian Sync ignore dot folders. */
export const STAGING = `${ROOT}/.staging`;

/** Syncthing neither watches nor transfers a file whose own name starts with this prefix, on any platform. */
export const UNSYNCED_PREFIX = '~syncthing~';

const GITIGNORE = '.gitignore';

/** Returns an unused absolute path in `STAGING`, ending in `.${kind}.tmp`. A `.gitignore` file hides it from git. */
export function allocateStagingPath(vault: string, kind: string): string {
  const directory = join(vault, STAGING);
  if (!existsSync(join(directory, GITIGNORE))) {
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, GITIGNORE), '*\n');
  }
  return join(directory, `${UNSYNCED_PREFIX}${randomUUID()}.${kind}.tmp`);
}

/** Returns the names of the temporary and backup files in `STAGING`. */
export function listStagedNames(vault: string): string[] {
  const directory = join(vault, STAGING);
  return existsSync(directory) ? readdirSync(directory).filter((name) => name !== GITIGNORE) : [];
}
