import { ErrandError } from '../../../shared/error';
import { MIRROR, type FieldValues } from '../../ontology/ontology';
import type { GraphNode, NodeState, TypedNode } from '../../ontology/typed-node';
import { findRunningCompanion } from '../../ontology/views/companion';
import { getKey, requireWorkItem, toWorkJson } from '../../ontology/views/work-views';
import { isAlive } from '../../process/process-table';
import { createNewestFirstQuery, DEFAULT_ROW_LIMIT } from '../options';
import { formatDetails, formatTable } from '../output';
import type { CliSession, CommandResult } from '../session';

const TERMINAL_STATES = ['done', 'failed', 'cancelled'];
/** Maximum time that `work wait` waits for a running companion to write the notes of a finished item. */
const NOTE_FLUSH_TIMEOUT_MS = 1500;

interface AddWorkOptions {
  agent: string;
  subject?: string;
  key?: string;
  priority?: number;
  at?: number;
  maxAttempts?: number;
}

export async function addWork(
  session: CliSession,
  prompt: string[],
  { agent, subject, key, priority, at, maxAttempts }: AddWorkOptions,
): Promise<CommandResult> {
  const { ontology, appPaths } = session;
  if (key?.trim() === '') throw new ErrandError('usage', '--key must not be empty.', 'Specify a value, or omit --key.');
  const findExistingItem = (): TypedNode<'WorkItem'> | null =>
    key === undefined ? null : ontology.findByKey('WorkItem', key);
  const existingItem = findExistingItem();
  if (existingItem) return describeWork(session, existingItem);

  // Imported here, so that the other `work` commands do not load the YAML and Markdown parsers.
  const { resolveWorkInput } = await import('./resolve-work-input');
  const subjectNode = await resolveWorkInput(ontology, appPaths, agent, subject);
  const values = {
    key,
    agent,
    subject: subjectNode?.id,
    prompt: prompt.join(' '),
    priority,
    available_at: at,
    max_attempts: maxAttempts,
    run: true,
  };
  return describeWork(
    session,
    ontology.runTransaction(() => findExistingItem() ?? ontology.createNode('WorkItem', values)),
  );
}

export function listWork(
  { ontology, isJson }: CliSession,
  { state, limit }: { state?: NodeState<'WorkItem'>; limit?: number },
): CommandResult {
  const items = ontology
    .queryNodes('WorkItem', {
      where: { state, handler: 'agent' },
      ...createNewestFirstQuery(limit, isJson),
    })
    .reverse();
  if (!isJson && limit === undefined && items.length === DEFAULT_ROW_LIMIT)
    process.stderr.write(`Showing the newest ${DEFAULT_ROW_LIMIT} items. Use --limit to list more.\n`);
  const rows = items.map((item) => [getKey(item), item.state, item.get('agent'), item.get('prompt')?.slice(0, 70)]);
  return isJson
    ? { data: items.map((item) => toWorkJson(ontology, item)) }
    : { data: null, text: formatTable(['KEY', 'STATE', 'AGENT', 'PROMPT'], rows, 'No work items.') };
}

function describeWork({ ontology }: CliSession, { id }: TypedNode<'WorkItem'>): CommandResult {
  const workJson = toWorkJson(ontology, ontology.requireNode(id));
  const { runs, proposal, ...scalarFields } = workJson;
  const text = formatDetails({
    ...scalarFields,
    transcript: runs.at(-1)?.note,
    proposal: proposal && `${proposal.key} (${proposal.state}) ${proposal.note ?? ''}`,
  });
  return { data: workJson, text };
}

export function showWork(session: CliSession, key: string): CommandResult {
  return describeWork(session, requireWorkItem(session.ontology, key));
}

export function cancelWork(session: CliSession, key: string): CommandResult {
  return setWorkFields(session, key, { cancel: true });
}

export function retryWork(session: CliSession, key: string): CommandResult {
  return setWorkFields(session, key, { retry: true });
}

export function replyToWork(session: CliSession, key: string, words: string[]): CommandResult {
  return setWorkFields(session, key, { reply: words.join(' ') });
}

function setWorkFields(session: CliSession, key: string, values: FieldValues): CommandResult {
  return describeWork(session, session.ontology.setUserFields(requireWorkItem(session.ontology, key).id, values));
}

export async function waitForWork(session: CliSession, key: string): Promise<CommandResult> {
  const { ontology } = session;
  const { id } = requireWorkItem(ontology, key);
  await session.waitUntil(() => TERMINAL_STATES.includes(ontology.requireNode(id).state) || undefined);
  const areNotesFlushed = (): true | undefined => {
    const item = ontology.requireNode(id);
    const nodes: (GraphNode | null)[] = [
      item,
      ontology.get(item.get('proposal')),
      ontology.queryFirst('AgentRun', { where: { work: id }, descending: true }),
    ];
    return !nodes.some((node) => node?.get(MIRROR.dirty)) || undefined;
  };
  if (await findRunningCompanion(ontology, isAlive)) await session.waitUntil(areNotesFlushed, NOTE_FLUSH_TIMEOUT_MS);
  return describeWork(session, ontology.requireNode(id));
}
