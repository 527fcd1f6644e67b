import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { ErrandError } from '../../shared/error';
import { DEFAULT_CONFIG_FOLDER, findConfigFolders } from './obsidian-config-folder';

/** Paths of one vault's config, store and logs. They are outside the vault, because sync tools corrupt SQLite files. */
export interface AppPaths {
  readonly vault: string;
  /** The name of this vault's subdirectory in each per-user application directory. */
  readonly name: string;
  /** The absolute path from `ERRAND_HOME`, if it is set. */
  readonly override?: string;
  readonly configDir: string;
  readonly configFile: string;
  readonly dataDir: string;
  readonly storeFile: string;
  readonly logDir: string;
}

interface VaultRegistration {
  readonly vault: string;
  /** The inode and birth time of the vault directory. A move preserves them, and a copy does not. */
  readonly identity: string;
}

export function findVault(vaultOption: string | undefined): string {
  const configuredPath = vaultOption ?? process.env.ERRAND_VAULT;
  if (configuredPath) {
    if (!statSync(configuredPath, { throwIfNoEntry: false })?.isDirectory()) {
      throw new ErrandError(
        'no_vault',
        `The vault path ${resolve(configuredPath)} is not a directory.`,
        'Check --vault or ERRAND_VAULT, and that its disk is mounted.',
      );
    }
    return realpathSync.native(configuredPath);
  }
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    if (findConfigFolders(directory).length > 0) return realpathSync.native(directory);
    if (directory === dirname(directory))
      throw new ErrandError(
        'no_vault',
        `No vault found: neither ${process.cwd()} nor any parent directory contains ${DEFAULT_CONFIG_FOLDER} or another Obsidian configuration folder.`,
        'Pass --vault DIR, or set ERRAND_VAULT.',
      );
  }
}

export function initializeAppPaths(vault: string): AppPaths {
  const override = process.env.ERRAND_HOME && resolve(process.env.ERRAND_HOME);
  const roots = override ? { config: override, data: override, log: override } : envPaths('errand', { suffix: '' });
  const name = registerVault(join(roots.data, 'vaults'), vault);
  const ensureDirectory = (root: string, ...segments: string[]): string => {
    const path = join(root, 'vaults', name, ...segments);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  };
  // The store has its own directory, so that commits do not trigger the config directory's watcher.
  const [configDir, dataDir, logDir] = [
    ensureDirectory(roots.config),
    ensureDirectory(roots.data, 'store'),
    ensureDirectory(roots.log, 'logs'),
  ];
  return {
    vault,
    name,
    override,
    configDir,
    configFile: join(configDir, 'config.json'),
    dataDir,
    storeFile: join(dataDir, 'store.db'),
    logDir,
  };
}

/** Atomically replaces `file` with `text`, with mode 0600. */
export function writePrivateFile(file: string, text: string): void {
  const temporaryFile = `${file}.${process.pid}.tmp`;
  writeFileSync(temporaryFile, text, { mode: 0o600, flush: true });
  renameSync(temporaryFile, file);
}

function registerVault(root: string, vault: string): string {
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const { ino, birthtimeMs } = statSync(vault, { bigint: true });
  const identity = `${ino}-${birthtimeMs}`;
  const registrations = readdirSync(root)
    .filter((name) => existsSync(join(root, name, 'vault.json')))
    .map((name) => ({
      name,
      ...(JSON.parse(readFileSync(join(root, name, 'vault.json'), 'utf8')) as VaultRegistration),
    }));
  const match =
    registrations.find((entry) => entry.vault === vault) ??
    registrations.find((entry) => entry.identity === identity && !existsSync(entry.vault));
  const name =
    match?.name ??
    `${basename(vault)
      .replace(/[^\w-]+/g, '-')
      .slice(0, 40)}-${(ino ^ birthtimeMs).toString(36)}`;
  if (match?.vault !== vault || match.identity !== identity) {
    mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    writePrivateFile(join(root, name, 'vault.json'), JSON.stringify({ vault, identity } satisfies VaultRegistration));
  }
  return name;
}
