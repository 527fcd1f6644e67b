import { getCurrentPath } from '../../changes/propose/proposal-store';
import type { FieldValues } from '../../ontology/ontology';
import type { NodeState } from '../../ontology/typed-node';
import { findRunningCompanion } from '../../ontology/views/companion';
import { requireProposal, toProposalJson } from '../../ontology/views/work-views';
import { isAlive } from '../../process/process-table';
import { createNewestFirstQuery } from '../options';
import { formatDetails, formatTable } from '../output';
import type { CliSession, CommandResult } from '../session';

export function listProposals(
  { ontology, isJson }: CliSession,
  { state, limit }: { state?: NodeState<'Proposal'>; limit?: number },
): CommandResult {
  const nodes = ontology.queryNodes('Proposal', {
    where: { state },
    ...createNewestFirstQuery(limit, isJson),
  });
  const data = nodes.reverse().map((node) => toProposalJson(ontology, node));
  return {
    data,
    text: formatTable(
      ['KEY', 'STATE', 'AGENT', 'TITLE'],
      data.map((proposalJson) => [proposalJson.key, proposalJson.state, proposalJson.agent, proposalJson.title]),
      'No proposals yet.',
    ),
  };
}

export function showProposal({ ontology }: CliSession, key: string): CommandResult {
  const proposal = requireProposal(ontology, key);
  const skippedNumbers = new Set(proposal.getList('skipped'));
  const changes = ontology.queryNodes('Change', { where: { proposal: proposal.id } }).map((change) => {
    const number = change.get('number') ?? 0;
    return {
      number,
      op: change.get('op'),
      path: getCurrentPath(ontology, change) || null,
      ticked: !skippedNumbers.has(number),
      warnings: change.getList('warnings'),
      diff: change.get('diff'),
    };
  });
  const approvals = ontology.queryNodes('Approval', { where: { proposal: proposal.id } }).map((approval) => ({
    by: approval.get('by'),
    route: approval.get('route'),
    at: new Date(approval.get('at') ?? 0).toISOString(),
  }));
  const proposalJson = toProposalJson(ontology, proposal);
  const diffs = changes.map(({ number, op, path, ticked: isSelected, warnings, diff }) =>
    [
      `${number}. ${op} ${path ?? ''}${isSelected ? '' : ' (excluded)'}`,
      ...warnings.map((warning) => `! ${warning}`),
      diff,
    ].join('\n'),
  );
  return {
    data: { ...proposalJson, changes, approvals },
    text: [formatDetails({ ...proposalJson, title: null }), ...diffs].join('\n\n'),
  };
}

export function approveProposal(session: CliSession, key: string): Promise<CommandResult> {
  return setProposalControls(session, key, { approve: true });
}

export function undoProposal(session: CliSession, key: string): Promise<CommandResult> {
  return setProposalControls(session, key, { undo: true });
}

export function rejectProposal(
  session: CliSession,
  key: string,
  { feedback }: { feedback?: string },
): Promise<CommandResult> {
  const isAlreadyRejected = feedback !== undefined && requireProposal(session.ontology, key).state === 'rejected';
  return setProposalControls(session, key, { feedback, reject: isAlreadyRejected ? undefined : true });
}

async function setProposalControls({ ontology }: CliSession, key: string, values: FieldValues): Promise<CommandResult> {
  const proposalJson = toProposalJson(ontology, ontology.setUserFields(requireProposal(ontology, key).id, values));
  const isCompanionRequired = !values.reject && !values.feedback && !(await findRunningCompanion(ontology, isAlive));
  const text = values.undo ? `Undo of ${proposalJson.key} is queued.` : `${proposalJson.key} is ${proposalJson.state}.`;
  return {
    data: proposalJson,
    text: isCompanionRequired
      ? `${text} No companion is running: the notes are updated when errand serve starts.`
      : text,
  };
}
