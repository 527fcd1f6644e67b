import { normalizeName } from '../../shared/paths';
import type { Config, ProviderConfig } from '../config/config';
import { getDistPath } from '../config/dist-path';
import { getStableNodePath } from '../config/node-path';
import { VAULT_LANE } from '../ontology/job';
import type { Ontology } from '../ontology/ontology';

export const LINKER_PROVIDER = 'linker';

/** Name prefix of the provider that runs an extension's handler. Provider names in the config cannot contain ":". */
export const HANDLER_PREFIX = 'handler:';

/** Returns the built-in, extension and configured providers, by name. */
export function getProviderConfigs(config: Config, ontology: Ontology): Map<string, ProviderConfig> {
  const createScriptProvider = (...args: string[]): ProviderConfig => ({
    kind: 'command',
    command: [getStableNodePath(), ...args],
    env: {},
  });
  const extensionProviders = ontology.queryNodes('Extension').flatMap((node) => {
    const listSectionProviders = (section: 'providers' | 'handlers', prefix: string): [string, ProviderConfig][] =>
      node
        .getList(section)
        .map((name) => [
          prefix + name,
          createScriptProvider(getDistPath('extension-host.js'), node.get('file'), section, name),
        ]);
    return [...listSectionProviders('providers', ''), ...listSectionProviders('handlers', HANDLER_PREFIX)];
  });
  return new Map([
    ...extensionProviders.filter(([name]) => name !== VAULT_LANE),
    [LINKER_PROVIDER, createScriptProvider(getDistPath('linker.js'))],
    ...Object.entries(config.providers),
  ]);
}

/**
 * Returns the provider's program and configured arguments. If `command` is empty, the program is `preset` or `kind`,
 * looked up on PATH.
 */
export function getProviderCommand({ command, preset, kind }: ProviderConfig): readonly string[] {
  return command.length > 0 ? command : [preset ?? kind];
}

/** Returns true if Errand cannot disable the provider's built-in file and shell tools. */
export function isUnconfined({ kind, preset, gateway = false }: ProviderConfig): boolean {
  return gateway || (kind === 'acp' && preset === undefined);
}

/** Returns the entry of `names` that equals `requestedName` case-insensitively, or undefined. */
export function findProviderName(names: Iterable<string>, requestedName: string): string | undefined {
  return [...names].find((name) => normalizeName(name) === normalizeName(requestedName));
}
