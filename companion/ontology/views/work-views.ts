import { ErrandError } from '../../../shared/error';
import { MIRROR, type GraphNode, type NodeId, type Ontology } from '../ontology';
import type { NodeByTag, TypedNode, TypedQuery } from '../typed-node';

export interface WorkJson {
  key: string;
  state: string;
  agent: string | null;
  attempts: number;
  summary: string | null;
  error: string | null;
  note: string | null;
  held: string | null;
  runs: { key: string; note: string | null }[];
  proposal: { key: string; state: string; note: string | null } | null;
}

export interface ProposalJson {
  key: string;
  state: string;
  title: string | null;
  agent: string | null;
  summary: string | null;
  outcome: string | null;
  note: string | null;
  work: string | null;
}

export interface MessageJson {
  seq: number;
  stream: string;
  kind: string;
  text: string;
}

/** Returns the key of a work item, run, proposal or conflict, or '' for any other node. */
export function getKey(node: GraphNode): string {
  return (node.is('WorkItem', 'AgentRun', 'Proposal', 'Conflict') && node.get('key')) || '';
}

/** Returns the time at which a work item, run, proposal or conflict was created, or null for any other node. */
export function getCreationTime(node: GraphNode): number | null {
  if (node.is('AgentRun')) return node.get('started_at');
  return node.is('WorkItem', 'Proposal', 'Conflict') ? node.get('created_at') : null;
}

/**
 * Returns the vault path of `node`: a Note's own path, or the path of its mirror note. Null until that note is written.
 */
export function getNotePath(node: GraphNode | null): string | null {
  if (node?.is('Note')) return node.get('path');
  return node?.get(MIRROR.stamp) ? node.get(MIRROR.note) : null;
}

/** Returns the `tag` node whose natural key, `errand_id` or note path is `key`, or null. */
export function findMirroredNode<Tag extends 'WorkItem' | 'AgentRun' | 'Proposal'>(
  ontology: Ontology,
  tag: Tag,
  key: string,
): NodeByTag<Tag> | null {
  const findByField = (field: string): NodeByTag<Tag> | null =>
    ontology.queryFirst(tag, { where: { [field]: key } } as TypedQuery<Tag>);
  return ontology.findByKey(tag, key) ?? findByField(MIRROR.id) ?? findByField(MIRROR.note);
}

export function requireWorkItem(ontology: Ontology, key: string): TypedNode<'WorkItem'> {
  return findMirroredNode(ontology, 'WorkItem', key) ?? throwNotFound('work item', key, 'errand work list');
}

/** Returns the proposal identified by `key`, or the latest proposal of the work item identified by `key`. */
export function requireProposal(ontology: Ontology, key: string): TypedNode<'Proposal'> {
  return (
    findMirroredNode(ontology, 'Proposal', key) ??
    ontology.get(findMirroredNode(ontology, 'WorkItem', key)?.get('proposal')) ??
    throwNotFound('proposal', key, 'errand proposal list')
  );
}

export function throwNotFound(kind: string, key: string, listCommand: string): never {
  throw new ErrandError('not_found', `Unknown ${kind} "${key}".`, `Run ${listCommand} to list the valid values.`);
}

export function listRuns(ontology: Ontology, work: NodeId<'WorkItem'>): TypedNode<'AgentRun'>[] {
  return ontology.queryNodes('AgentRun', { where: { work } });
}

/** Returns the user replies and agent results of `work`, oldest first. */
export function getConversation(
  ontology: Ontology,
  work: NodeId<'WorkItem'>,
): { from: 'user' | 'agent'; text: string; node: GraphNode }[] {
  const succeededRuns = listRuns(ontology, work).filter((run) => run.state === 'succeeded');
  return [...succeededRuns, ...ontology.queryNodes('Reply', { where: { work } })]
    .sort((a, b) => a.id - b.id)
    .map((node) =>
      node.is('Reply')
        ? { from: 'user', text: node.get('text') ?? '', node }
        : { from: 'agent', text: node.get('summary') ?? '', node },
    );
}

export function toWorkJson(ontology: Ontology, work: TypedNode<'WorkItem'>): WorkJson {
  const proposal = ontology.get(work.get('proposal'));
  return {
    key: getKey(work),
    state: work.state,
    agent: work.get('agent'),
    attempts: work.get('attempts') ?? 0,
    summary: work.get('summary'),
    error: work.get('error'),
    note: getNotePath(work),
    held: work.get('held'),
    runs: listRuns(ontology, work.id).map((run) => ({ key: getKey(run), note: getNotePath(run) })),
    proposal: proposal && { key: getKey(proposal), state: proposal.state, note: getNotePath(proposal) },
  };
}

export function toProposalJson(ontology: Ontology, proposal: TypedNode<'Proposal'>): ProposalJson {
  return {
    key: getKey(proposal),
    state: proposal.state,
    title: proposal.get('title'),
    agent: proposal.get('agent'),
    summary: proposal.get('summary'),
    outcome: proposal.get('outcome'),
    note: getNotePath(proposal),
    work: ontology.get(proposal.get('work'))?.get('key') ?? null,
  };
}

export function toMessageJson(message: TypedNode<'AgentMessage'>): MessageJson {
  return {
    seq: message.get('seq') ?? 0,
    stream: message.get('stream') ?? '',
    kind: message.get('kind') ?? '',
    text: message.get('text') ?? '',
  };
}

/** The `errand_id` prefix of nodes of user-defined types. Their notes are user notes, not generated notes. */
export const RECORD_PREFIX = 'n';

export function isRecordId(id: string): boolean {
  return id.startsWith(`${RECORD_PREFIX}-`);
}
