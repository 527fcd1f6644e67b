import type { NodeId, Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { listRuns } from '../ontology/views/work-views';

/** A session that an agent CLI can resume. */
export interface ResumeState {
  readonly session: string;
  /** The user's replies since the last successful run. */
  readonly replies: readonly string[];
  /** Total usage of the session's previous runs. */
  readonly tokens: number;
  readonly cost: number;
}

export interface LastProposal {
  readonly state: string;
  readonly commands: string;
}

/** Session IDs are validated because they come from agent output and are passed on a command line. */
const SESSION_ID_PATTERN = /^\w[\w.:-]{0,200}$/;
const MAX_COMMANDS_LENGTH = 50_000;

/**
 * Returns the resumable session of `workId`, or null. A session retains what it read, so `permissionsHash` must equal
 * that of the last successful run.
 */
export function getResumeState(
  ontology: Ontology,
  workId: NodeId<'WorkItem'>,
  permissionsHash: string,
): ResumeState | null {
  const runs = listRuns(ontology, workId);
  const lastSuccessfulRun = runs.findLast(({ state }) => state === 'succeeded');
  const session = lastSuccessfulRun?.get('session') ?? '';
  if (!lastSuccessfulRun || lastSuccessfulRun.get('grant') !== permissionsHash || !SESSION_ID_PATTERN.test(session))
    return null;
  const replies = ontology
    .queryNodes('Reply', { where: { work: workId }, after: lastSuccessfulRun.id })
    .map((reply) => reply.get('text') ?? '');
  const sumSessionField = (field: 'tokens' | 'cost'): number =>
    runs.reduce((sum, run) => sum + (run.get('session') === session ? (run.get(field) ?? 0) : 0), 0);
  return replies.length > 0
    ? { session, replies, tokens: sumSessionField('tokens'), cost: sumSessionField('cost') }
    : null;
}

export function getLastProposal(ontology: Ontology, work: TypedNode<'WorkItem'>): LastProposal | null {
  const proposal = ontology.get(work.get('proposal'));
  if (!proposal) return null;
  // Return the agent's commands, not the diffs, which can quote notes that it may not read.
  const commands = ontology.get(proposal.get('run'))?.get('staged') ?? '';
  return { state: proposal.state, commands: commands.slice(0, MAX_COMMANDS_LENGTH).toWellFormed() };
}

/**
 * Returns one run's usage from the cumulative `sessionTotal`. If that is less than `previousTotal`, returns it
 * unchanged.
 */
export function getUsageDelta(sessionTotal: number | null | undefined, previousTotal = 0): number | undefined {
  if (sessionTotal === null || sessionTotal === undefined) return undefined;
  return sessionTotal >= previousTotal ? Number((sessionTotal - previousTotal).toFixed(8)) : sessionTotal;
}
