import { ErrandError } from '../../../shared/error';
import { formatDiff, parseDiff, type ChangeDiff } from '../../../shared/notes/diff';
import { truncateFirstLine } from '../../../shared/paths';
import { generateKey } from '../../ontology/kernels/keys';
import type { NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { hashText } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import type { ChangeStep } from '../operations/operation';
import type { PreparedChange } from './prepare-changes';

export interface ProposalMetadata {
  readonly agent: string;
  readonly summary: string;
  readonly work?: NodeId<'WorkItem'>;
  readonly run?: NodeId<'AgentRun'>;
}

export function createProposal(
  ontology: Ontology,
  index: NoteIndex,
  changes: readonly PreparedChange[],
  metadata: ProposalMetadata,
): TypedNode<'Proposal'> {
  return ontology.runTransaction(() => {
    const serializedSteps = changes.map(({ step }) => JSON.stringify(step));
    const title = truncateFirstLine(metadata.summary, 80) || `Changes from ${metadata.agent}`;
    const proposal = ontology.createNode('Proposal', {
      ...metadata,
      key: generateKey('p'),
      title,
      hash: hashSteps(serializedSteps),
    });
    changes.forEach(({ step, diff, active, warnings }, changeIndex) => {
      const note = step.op === 'create_note' || step.path === undefined ? null : index.updatePath(step.path)?.id;
      ontology.createNode('Change', {
        proposal: proposal.id,
        number: changeIndex + 1,
        op: step.op,
        path: step.path,
        note,
        step: serializedSteps[changeIndex],
        diff: formatDiff(diff),
        line: diff[0]?.line,
        active,
        warnings,
      });
    });
    return proposal;
  });
}

function hashSteps(serializedSteps: readonly string[]): string {
  return hashText(serializedSteps.join('\n'));
}

export function queryChanges(ontology: Ontology, proposal: NodeId<'Proposal'>): TypedNode<'Change'>[] {
  return ontology.queryNodes('Change', { where: { proposal } });
}

export function getChangeDiff(change: TypedNode<'Change'>): ChangeDiff {
  return parseDiff(change.get('diff') ?? '');
}

export function parseStep(change: TypedNode<'Change'>): ChangeStep {
  return JSON.parse(change.get('step') ?? '') as ChangeStep;
}

/**
 * Returns the changes that the latest Approval selects. Throws `not_approved` if its `hash` does not match the
 * proposal's steps.
 */
export function getApprovedChanges(ontology: Ontology, proposal: NodeId<'Proposal'>): TypedNode<'Change'>[] {
  const approval = ontology.queryFirst('Approval', { where: { proposal }, descending: true });
  const changes = queryChanges(ontology, proposal);
  if (approval?.get('hash') !== hashSteps(changes.map((change) => change.get('step') ?? '')))
    throw new ErrandError('not_approved', "The proposal's changes do not match the hash recorded in its approval.");
  const approvedIds = new Set(approval.getList('changes'));
  return changes.filter(({ id }) => approvedIds.has(id));
}

/** Returns the current path of the note that the Change or Write `node` refers to, following renames. */
export function getCurrentPath(ontology: Ontology, node: TypedNode<'Change' | 'Write'>): string {
  return ontology.get(node.get('note'))?.get('path') ?? node.get('path') ?? '';
}
