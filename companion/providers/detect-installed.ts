import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { ProviderConfig } from '../config/config';

const KNOWN_AGENT_CLIS: Readonly<Record<string, Pick<ProviderConfig, 'kind' | 'preset'>>> = {
  claude: { kind: 'claude' },
  codex: { kind: 'codex' },
  openclaw: { kind: 'openclaw' },
  opencode: { kind: 'acp', preset: 'opencode' },
  gemini: { kind: 'acp', preset: 'gemini' },
};

/**
 * Returns a provider for each known agent CLI on PATH. `command` is absolute, because a service starts with a shorter
 * PATH.
 */
export function detectInstalledProviders(): [name: string, provider: ProviderConfig][] {
  return Object.entries(KNOWN_AGENT_CLIS).flatMap(([name, settings]): [string, ProviderConfig][] => {
    const file = findExecutable(name, process.env.PATH);
    return file === undefined ? [] : [[name, { ...settings, command: [file], env: {} }]];
  });
}

/**
 * Returns the path of the executable `name`, or undefined. Skips relative entries in `searchPath`, which could resolve
 * to the vault.
 */
export function findExecutable(name: string, searchPath = ''): string | undefined {
  const extensions = process.platform === 'win32' ? ['.exe', '.cmd', '.bat', ''] : [''];
  const candidatePaths = isAbsolute(name)
    ? [name]
    : searchPath.split(delimiter).flatMap((directory) => (isAbsolute(directory) ? join(directory, name) : []));
  return candidatePaths
    .flatMap((candidatePath) => extensions.map((extension) => candidatePath + extension))
    .find(isExecutableFile);
}

function isExecutableFile(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
