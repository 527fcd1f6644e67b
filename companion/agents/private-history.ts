import type { Config, ProviderConfig } from '../config/config';
import type { GraphNode, NodeId, Ontology, TypedNode } from '../ontology/ontology';
import { listRuns } from '../ontology/views/work-views';

/** Returns true if the agent of a run may read past the private list. */
export function canReadPrivateNotes(provider: ProviderConfig | undefined, agent: TypedNode<'Agent'> | null): boolean {
  return provider?.allow_private === true && !agent?.get('web');
}

/**
 * Returns a run with access to private notes whose text `work` may contain: an earlier run of `work`, or a run of the
 * work that caused it through a hand-off or a rule. Returns undefined if there is none.
 */
export function findPrivateRun(
  ontology: Ontology,
  config: Config,
  work: TypedNode<'WorkItem'>,
): TypedNode<'AgentRun'> | undefined {
  const hadPrivateAccess = (run: TypedNode<'AgentRun'>): boolean =>
    // Store format 1 did not record `private_access`, so the provider's current setting decides for its runs.
    run.get('private_access') ?? config.providers[run.get('provider') ?? '']?.allow_private === true;
  // A prompt repeats only the successful runs of its own work. A rule can copy text from any run.
  const isTextShared = (run: TypedNode<'AgentRun'>): boolean =>
    run.get('work') !== work.id || run.state === 'succeeded';
  const visitedIds = new Set<NodeId>();
  for (let node: GraphNode | null = work; node && !visitedIds.has(node.id); node = getCause(ontology, node)) {
    visitedIds.add(node.id);
    const privateRun = node.is('WorkItem')
      ? listRuns(ontology, node.id).filter(isTextShared).find(hadPrivateAccess)
      : undefined;
    if (privateRun) return privateRun;
  }
  return undefined;
}

/** Returns the node that `node`'s text was derived from, or null. */
function getCause(ontology: Ontology, node: GraphNode): GraphNode | null {
  if (node.is('WorkItem')) return ontology.get(node.get('cause'));
  if (node.is('Proposal', 'AgentRun', 'Reply')) return ontology.get(node.get('work'));
  if (node.is('Change', 'Conflict', 'Assertion', 'Approval', 'Write')) return ontology.get(node.get('proposal'));
  return node.is('AgentMessage') ? ontology.get(node.get('run')) : null;
}
