import { setTimeout as sleep } from 'node:timers/promises';
import { collectDescendants, parsePid, processTable, type ProcessEntry, type ProcessId } from './process-table';

/** Identifies the processes of one run. */
export interface ProcessTree {
  readonly run: string;
  readonly root: ProcessId | null;
  /** Set it only if the root process was just observed to start or exit, because its ID may be reused later. */
  readonly group?: ProcessGroup;
}

export interface ProcessGroup {
  /** The pid of the root process. */
  readonly id: number;
  /** The interval in which that pid belonged to the root process. */
  readonly startedAt: number;
  readonly exitedAt?: number;
}

const SCAN_DELAY_MS = 20;
const MAX_KILL_ATTEMPTS = 100;

let pendingScan: Promise<ProcessEntry[]> | null = null;

/**
 * Sends SIGTERM to every process of a run, then SIGKILL to those still running after `graceMs`. Resolves when all have
 * exited, or after `MAX_KILL_ATTEMPTS`.
 */
export async function killProcessTree(tree: ProcessTree, graceMs: number): Promise<void> {
  const signalledIds = new Set<ProcessId>();
  const sendSigterm = (entries: readonly ProcessEntry[]): void => {
    for (const { id, pid } of entries) if (!signalledIds.has(id) && signalledIds.add(id)) sendSignal(pid, 'SIGTERM');
  };
  // List the descendants before signalling: once a parent exits, its orphans cannot be found by parent pid.
  const rootEntries = tree.root === null ? [] : await processTable.listProcessTree(parsePid(tree.root));
  if (rootEntries[0]?.id === tree.root) sendSigterm(rootEntries);

  const deadline = performance.now() + graceMs;
  for (let killAttempts = 0; killAttempts < MAX_KILL_ATTEMPTS;) {
    const members = selectTreeMembers(tree, signalledIds, await scanProcessTable());
    if (members.length === 0) return;
    sendSigterm(members);
    if (performance.now() < deadline) continue;
    for (const { pid } of members) sendSignal(pid, 'SIGKILL');
    killAttempts++;
  }
}

/** Returns the entries of `allEntries` that belong to `tree`. `knownIds` are the members that were found earlier. */
export function selectTreeMembers(
  { run, group }: ProcessTree,
  knownIds: ReadonlySet<ProcessId>,
  allEntries: readonly ProcessEntry[],
): ProcessEntry[] {
  const isInGroup = ({ groupId, startedAt }: ProcessEntry): boolean =>
    groupId === group?.id &&
    (startedAt === undefined || (startedAt >= group.startedAt && startedAt <= (group.exitedAt ?? Infinity)));
  return collectDescendants(
    allEntries.filter((entry) => entry.runKey === run || isInGroup(entry) || knownIds.has(entry.id)),
    allEntries,
  );
}

/** Lists all processes. Calls within `SCAN_DELAY_MS` share one read of the process table. */
function scanProcessTable(): Promise<ProcessEntry[]> {
  return (pendingScan ??= sleep(SCAN_DELAY_MS).then(() => {
    pendingScan = null;
    return processTable.listProcesses();
  }));
}

function sendSignal(pid: number, signalName: NodeJS.Signals): void {
  try {
    process.kill(pid, signalName);
  } catch {
    // The process has already exited.
  }
}
