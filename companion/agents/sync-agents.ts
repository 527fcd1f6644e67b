import { ErrandError, formatError } from '../../shared/error';
import { FOLDERS, getNoteTitle, isMarkdown, normalizeName } from '../../shared/paths';
import type { AppPaths } from '../config/app-paths';
import { readConfig } from '../config/config';
import type { FieldValues, Ontology } from '../ontology/ontology';
import { isMounted, readNote, walkFiles } from '../vault/files';
import { DEFAULT_SETTINGS, parseAgentNote } from './agent-note';
import { findProviderName, getProviderConfigs, HANDLER_PREFIX } from './provider-configs';

/**
 * Synchronizes the Provider and Agent nodes with the config and the agent notes. An invalid note keeps its last valid
 * version. Returns each note's error message, or null, by path.
 */
export function syncAgents(ontology: Ontology, appPaths: AppPaths): Map<string, string | null> {
  const config = readConfig(appPaths);
  const providers = getProviderConfigs(config, ontology);
  const selectableProviders = [...providers.keys()].filter((name) => !name.startsWith(HANDLER_PREFIX));
  const problems = new Map<string, string | null>();
  const agents = new Map<string, FieldValues | 'unchanged'>();
  let isScanComplete = isMounted(appPaths.vault);

  for (const path of [
    ...walkFiles(
      appPaths.vault,
      FOLDERS.agents,
      () => true,
      () => (isScanComplete = false),
    ),
  ]
    .filter(isMarkdown)
    .sort()) {
    const name = getNoteTitle(path).normalize('NFC');
    try {
      if (agents.has(normalizeName(name)))
        throw new ErrandError('bad_agent', `Another note already defines the agent "${name}".`, 'Rename one of them.');
      agents.set(normalizeName(name), 'unchanged');
      const values = parseAgentNote(readNote(appPaths.vault, path) ?? '');
      const provider = findProviderName(selectableProviders, String(values.provider ?? ''));
      // A disabled agent, such as an example, may reference a provider that is not installed yet.
      if (provider === undefined && values.enabled !== false) {
        const cause = values.provider
          ? `Unknown provider "${String(values.provider)}".`
          : 'The "provider" property is missing.';
        throw new ErrandError('bad_agent', cause, `Set provider to one of: ${selectableProviders.join(', ')}.`);
      }
      agents.set(normalizeName(name), { ...values, name, path, provider: provider ?? String(values.provider ?? '') });
      problems.set(path, null);
    } catch (error) {
      problems.set(path, formatError(error));
    }
  }

  ontology.runTransaction(() => {
    for (const [name, { kind, concurrency = null }] of providers) {
      ontology.upsertNode('Provider', name, { kind, concurrency });
      const existingAgent = !isScanComplete && ontology.findByKey('Agent', normalizeName(name));
      if (!agents.has(normalizeName(name)) && !existingAgent)
        agents.set(normalizeName(name), {
          ...DEFAULT_SETTINGS,
          name,
          path: null,
          provider: name,
          handler: !selectableProviders.includes(name) || null,
        });
    }
    for (const [key, values] of agents) if (values !== 'unchanged') ontology.upsertNode('Agent', key, values);
    for (const node of ontology.queryNodes('Provider'))
      if (!providers.has(node.get('name'))) ontology.removeNode(node.id);
    for (const node of ontology.queryNodes('Agent'))
      if (isScanComplete && !agents.has(node.get('key'))) {
        ontology.runAction('recheck-held-work', node.id);
        ontology.removeNode(node.id);
      }
  });
  return problems;
}
