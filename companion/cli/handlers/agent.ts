import { syncAgents } from '../../agents/sync-agents';
import type { Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import {
  findMirroredNode,
  listRuns,
  throwNotFound,
  toMessageJson,
  type MessageJson,
} from '../../ontology/views/work-views';
import { formatTable, printLine } from '../output';
import type { CliSession, CommandResult } from '../session';

const PAGE_SIZE = 2000;

export function listAgents({ ontology, appPaths }: CliSession): CommandResult {
  const problems = syncAgents(ontology, appPaths);
  const data = ontology.queryNodes('Agent').map((node) => {
    const note = node.get('path');
    return {
      name: node.get('name'),
      provider: node.get('provider'),
      model: node.get('model'),
      note,
      problem: problems.get(note ?? '') ?? null,
    };
  });
  for (const [path, problem] of problems) if (problem !== null) printLine(`${path}: ${problem}`, process.stderr);
  return {
    data,
    text: formatTable(
      ['NAME', 'PROVIDER', 'NOTE'],
      data.map(({ name, provider, note }) => [name, provider, note]),
      '',
    ),
  };
}

export async function printMessages(
  session: CliSession,
  key: string,
  { follow }: { follow?: boolean },
): Promise<CommandResult> {
  const { ontology } = session;
  const target =
    findMirroredNode(ontology, 'AgentRun', key) ??
    findMirroredNode(ontology, 'WorkItem', key) ??
    throwNotFound('run or work item', key, 'errand work list');
  const data: MessageJson[] = [];
  const isActive = (): boolean => ['draft', 'queued', 'running'].includes(ontology.requireNode(target.id).state);
  let currentRunId = getFirstRunId(ontology, target, follow ?? false);
  let lastMessageId = 0;

  // For a work item, this includes the runs of later attempts.
  const printNewMessages = (): true | undefined => {
    const wasActive = isActive();
    for (const run of target.tag === 'AgentRun'
      ? [target]
      : listRuns(ontology, target.id).filter(({ id }) => id >= currentRunId)) {
      if (run.id !== currentRunId) [currentRunId, lastMessageId] = [run.id, 0];
      for (
        let page: TypedNode<'AgentMessage'>[];
        (page = ontology.queryNodes('AgentMessage', { where: { run: run.id }, after: lastMessageId, limit: PAGE_SIZE }))
          .length > 0;
        lastMessageId = page.at(-1)?.id ?? lastMessageId
      ) {
        const messages = page.map(toMessageJson);
        const visibleMessages = messages.filter(({ kind }) => kind !== 'raw');
        if (session.isJson) data.push(...messages);
        else if (visibleMessages.length > 0) printLine(visibleMessages.map(({ text }) => text).join('\n'));
      }
    }
    return !wasActive || undefined;
  };
  if (follow) await session.waitUntil(printNewMessages);
  else printNewMessages();
  return { data };
}

/** Returns the lowest run ID to print. With `follow`, a queued work item starts at its next run. */
function getFirstRunId(
  ontology: Ontology,
  target: TypedNode<'AgentRun'> | TypedNode<'WorkItem'>,
  follow: boolean,
): number {
  if (target.tag === 'AgentRun') return target.id;
  const latestRunId = listRuns(ontology, target.id).at(-1)?.id ?? 0;
  return follow && target.state === 'queued' ? latestRunId + 1 : latestRunId;
}
