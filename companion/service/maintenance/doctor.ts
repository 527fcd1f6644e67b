import { accessSync, constants, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../../manifest.json';
import { formatError } from '../../../shared/error';
import { ROOT } from '../../../shared/paths';
import type { AppPaths } from '../../config/app-paths';
import { readConfig } from '../../config/config';
import { MIN_NODE_MAJOR, requireSupportedNode } from '../../config/node-version';
import type { HealthCheckResult } from '../../ontology/views/status';
import { probeProvider } from '../../providers/probe';
import { getSqliteVersion, verifyStore } from '../../store/store-file';
import { walkFiles } from '../../vault/files';
import { readObsidianSettings } from '../../vault/obsidian-settings';

/**
 * Runs `performCheck`, which returns a detail message on success and throws on failure. `fix` is reported only on
 * failure.
 */
function runCheck(name: string, fix: string, performCheck: () => string): HealthCheckResult {
  try {
    return { name, ok: true, detail: performCheck() };
  } catch (error) {
    return { name, ok: false, detail: formatError(error), fix };
  }
}

/**
 * Checks all prerequisites of a companion. The store integrity check is slow, and runs only if `shouldVerifyStore` is
 * true.
 */
export async function runHealthChecks(appPaths: AppPaths, shouldVerifyStore: boolean): Promise<HealthCheckResult[]> {
  const { vault, storeFile, configFile } = appPaths;
  const accessHint =
    process.platform === 'darwin'
      ? `Grant ${process.execPath} Full Disk Access in System Settings, under Privacy & Security.`
      : `Grant your user read and write access to ${vault}.`;
  const configCheck = runCheck('config', `Edit ${configFile}.`, () => (readConfig(appPaths), configFile));
  const checkResults = [
    runCheck('node', `Install Node ${MIN_NODE_MAJOR} or newer.`, checkNodeVersion),
    runCheck(
      'sqlite',
      'Reinstall Errand on this machine.',
      () => `The native module loads, with SQLite ${getSqliteVersion()}.`,
    ),
    ...(shouldVerifyStore && existsSync(storeFile)
      ? [
          runCheck(
            'store',
            'Run errand restore with a backup file. It saves the current store under another name.',
            () => `${storeFile} passed the integrity check, with format version ${verifyStore(storeFile)}.`,
          ),
        ]
      : []),
    configCheck,
    runCheck('vault', accessHint, () => checkVaultAccess(vault)),
    ...(process.platform === 'linux'
      ? [
          runCheck('watches', 'Increase the limit: sudo sysctl fs.inotify.max_user_watches=524288', () =>
            checkInotifyLimit(vault),
          ),
        ]
      : []),
    runCheck('settings', "In Obsidian's settings, rewrite each pattern without lookahead or backreferences.", () =>
      checkObsidianSettings(vault),
    ),
    runCheck('plugin', 'Run errand init, then reload Obsidian.', () => checkPluginVersion(vault)),
  ];
  const probes = Object.entries(configCheck.ok ? readConfig(appPaths).providers : {}).map(
    async ([name, provider]): Promise<HealthCheckResult> => {
      const {
        ok,
        detail,
        fix = `Add it again with errand provider add ${name}.`,
      } = await probeProvider(name, provider);
      return ok ? { name: `provider ${name}`, ok, detail } : { name: `provider ${name}`, ok, detail, fix };
    },
  );
  return [...checkResults, ...(await Promise.all(probes))];
}

function checkNodeVersion(): string {
  requireSupportedNode();
  return `Node ${process.versions.node}, at ${process.execPath}.`;
}

function checkVaultAccess(vault: string): string {
  for (const directory of [vault, join(vault, ROOT)].filter(existsSync)) {
    readdirSync(directory); // macOS can deny directory listing even if the file permissions allow it.
    accessSync(directory, constants.R_OK | constants.W_OK);
  }
  return `${vault} is readable and writable.`;
}

function checkInotifyLimit(vault: string): string {
  const limit = Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8'));
  let directoryCount = 1;
  Array.from(
    walkFiles(
      vault,
      '',
      () => ++directoryCount > 0,
      () => undefined,
    ),
  );
  // Require two watches per directory, because Obsidian also watches each one.
  if (directoryCount * 2 > limit)
    throw new Error(
      `The vault has ${directoryCount} directories and needs ${directoryCount * 2} inotify watches, but max_user_watches is ${limit}.`,
    );
  return `Directory count: ${directoryCount}. inotify watch limit: ${limit}.`;
}

/** The plugin is optional. If it is installed, its version must equal the companion's. */
function checkPluginVersion(vault: string): string {
  const { pluginVersion: version, configFolder } = readObsidianSettings(vault);
  if (version === null) return `The plugin is not installed in ${configFolder}. Run errand init to install it.`;
  if (version !== manifest.version)
    throw new Error(`Plugin version ${version} does not match companion version ${manifest.version}.`);
  return `Version ${version}, in ${configFolder}.`;
}

function checkObsidianSettings(vault: string): string {
  const { configFolder, unsupportedExclusions } = readObsidianSettings(vault);
  if (unsupportedExclusions.length > 0)
    throw new Error(
      `Search and the linker ignore these invalid or unsupported patterns in Excluded files: ${unsupportedExclusions.join(', ')}.`,
    );
  return `Obsidian's settings are read from ${configFolder}.`;
}
