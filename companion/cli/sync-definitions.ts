import { syncAgents } from '../agents/sync-agents';
import { discoverExtensions } from '../extensions/discover';
import { syncRuleNotes } from '../extensions/rule-notes';
import type { CliSession } from './session';

/**
 * Loads the extensions, agent notes and rule notes without a running companion. Returns their error messages by path.
 */
export async function syncDefinitions({
  ontology,
  appPaths,
}: Pick<CliSession, 'ontology' | 'appPaths'>): Promise<Map<string, string | null>> {
  await discoverExtensions(ontology, appPaths);
  const extensions = ontology
    .queryNodes('Extension')
    .map((node) => [node.get('file') ?? '', node.get('problem')] as const);
  return new Map([
    ...extensions,
    ...syncAgents(ontology, appPaths),
    ...syncRuleNotes(ontology, appPaths.vault),
    ...ontology.rules.getErrorsByFile(),
  ]);
}
