import { ErrandError } from '../../../shared/error';
import { getNoteTitle, normalizeName } from '../../../shared/paths';
import { syncAgents } from '../../agents/sync-agents';
import type { AppPaths } from '../../config/app-paths';
import { discoverExtensions } from '../../extensions/discover';
import type { Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { NoteIndex } from '../../vault/note-index';
import { resolveSubject } from '../../vault/resolve-subject';

/**
 * Validates `agentName` and returns the node for `subject`, if any. Reads both from disk, because no companion may be
 * running to index them.
 */
export async function resolveWorkInput(
  ontology: Ontology,
  appPaths: AppPaths,
  agentName: string,
  subject: string | undefined,
): Promise<TypedNode<'Note'> | null> {
  await discoverExtensions(ontology, appPaths);
  const problems = syncAgents(ontology, appPaths);
  if (!ontology.findByKey('Agent', normalizeName(agentName))) {
    const [path, problem] =
      [...problems].find(([notePath]) => normalizeName(getNoteTitle(notePath)) === normalizeName(agentName)) ?? [];
    if (problem) throw new ErrandError('bad_agent', `${path}: ${problem}`);
    throw new ErrandError(
      'unknown_agent',
      `Unknown agent "${agentName}".`,
      `Choose one of ${ontology.listEnabledAgents().join(', ')}, or add one with errand provider add.`,
    );
  }
  return subject === undefined ? null : resolveSubject(new NoteIndex(ontology, appPaths.vault), subject);
}
