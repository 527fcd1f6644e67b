import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { getErrorCode } from '../../shared/error';

/**
 * Environment variable that holds the key of an agent's run. Descendants inherit it, even after reparenting or leaving
 * the process group.
 */
export const RUN_ENV_VARIABLE = 'ERRAND_RUN';

/** A pid and a start time, such as `4242@ab12-9911`. The start time guards against pid reuse. */
export type ProcessId = string;

export interface ProcessEntry {
  readonly id: ProcessId;
  readonly pid: number;
  readonly parentPid: number;
  readonly groupId: number;
  /** Set on Windows, where `parentPid` outlives the parent and may then belong to an unrelated process. */
  readonly startedAt?: number;
  /** The value of `RUN_ENV_VARIABLE`, if the platform exposes process environments. */
  readonly runKey?: string;
}

/** The running processes of this machine, excluding zombies. */
export interface ProcessTable {
  get(pid: number): Promise<ProcessEntry | null>;
  isAlive(id: ProcessId): Promise<boolean>;
  /** Returns the process `pid` and its descendants, using the platform's fastest method. */
  listProcessTree(pid: number): Promise<ProcessEntry[]>;
  listProcesses(): Promise<ProcessEntry[]>;
}

export function parsePid(id: ProcessId): number {
  return Number.parseInt(id, 10);
}

export function isAlive(id: ProcessId): Promise<boolean> {
  return processTable.isAlive(id);
}

export async function getCurrentProcessId(): Promise<ProcessId> {
  return (await processTable.get(process.pid))?.id ?? String(process.pid);
}

export function collectDescendants(
  roots: readonly ProcessEntry[],
  allEntries: readonly ProcessEntry[],
): ProcessEntry[] {
  const entriesByPid = new Map(roots.map((entry) => [entry.pid, entry]));
  for (const { pid, startedAt = 0 } of entriesByPid.values())
    for (const entry of allEntries)
      if (entry.parentPid === pid && (entry.startedAt ?? 0) >= startedAt && !entriesByPid.has(entry.pid))
        entriesByPid.set(entry.pid, entry);
  return [...entriesByPid.values()];
}

function createProcfsTable(): ProcessTable {
  const tryReadValue = <T>(readValue: () => T): T | null => {
    try {
      return readValue();
    } catch {
      return null; // The process has exited or belongs to another user.
    }
  };
  const readProcFile = (path: string): string => tryReadValue(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';
  const bootId = readProcFile('sys/kernel/random/boot_id').slice(0, 8);
  let runKeysByProcessId = new Map<ProcessId, string>();

  const readEntry = (pid: number): ProcessEntry | null => {
    const stat = readProcFile(`${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return stat && fields[0] !== 'Z'
      ? { id: `${pid}@${bootId}-${fields[19]}`, pid, parentPid: Number(fields[1]), groupId: Number(fields[2]) }
      : null;
  };
  const listProcessTree = (pid: number): ProcessEntry[] => {
    const entry = readEntry(pid);
    const children = (tryReadValue(() => readdirSync(`/proc/${pid}/task`)) ?? []).flatMap(
      (threadId) => readProcFile(`${pid}/task/${threadId}/children`).match(/\d+/g) ?? [],
    );
    return entry ? [entry, ...children.flatMap((child) => listProcessTree(Number(child)))] : [];
  };
  const listProcesses = (): ProcessEntry[] => {
    const entries = readdirSync('/proc').flatMap((name) => (/^\d/.test(name) && readEntry(Number(name))) || []);
    const readRunKey = (pid: number): string =>
      new RegExp(`(?:^|\0)${RUN_ENV_VARIABLE}=([^\0]*)`).exec(readProcFile(`${pid}/environ`))?.[1] ?? '';
    runKeysByProcessId = new Map(entries.map(({ id, pid }) => [id, runKeysByProcessId.get(id) || readRunKey(pid)]));
    return entries.map((entry) => ({ ...entry, runKey: runKeysByProcessId.get(entry.id) }));
  };
  return {
    get: (pid) => Promise.resolve(readEntry(pid)),
    isAlive: (id) => Promise.resolve(readEntry(parsePid(id))?.id === id),
    listProcessTree: (pid) => Promise.resolve(listProcessTree(pid)),
    listProcesses: () => Promise.resolve(listProcesses()),
  };
}

/** The time for which a process that was seen in the table counts as alive, provided that its pid is still in use. */
const LIVENESS_CACHE_MS = 10_000;

/** Creates a table from the output of `program`, which is slow to start. */
function createCommandTable(
  program: string,
  args: string[],
  parseRows: (stdout: string) => ProcessEntry[],
): ProcessTable {
  const lastSeenTimes = new Map<ProcessId, number>();
  const listProcesses = async (): Promise<ProcessEntry[]> => {
    const { stdout } = await promisify(execFile)(program, args, {
      maxBuffer: 1 << 28,
      windowsHide: true,
      env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
    });
    return parseRows(stdout);
  };
  return {
    listProcesses,
    get: async (pid) => (await listProcesses()).find((entry) => entry.pid === pid) ?? null,
    async isAlive(id) {
      // Each successful check renews the entry: a pid is not reused in the short time between two checks.
      const isRecent = performance.now() - (lastSeenTimes.get(id) ?? -Infinity) < LIVENESS_CACHE_MS;
      const isRunning =
        isPidInUse(parsePid(id)) && (isRecent || (await listProcesses()).some((entry) => entry.id === id));
      if (isRunning) lastSeenTimes.set(id, performance.now());
      else lastSeenTimes.delete(id);
      return isRunning;
    },
    async listProcessTree(pid) {
      const entries = await listProcesses();
      return collectDescendants(
        entries.filter((entry) => entry.pid === pid),
        entries,
      );
    },
  };
}

function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}

function createPsTable(): ProcessTable {
  return createCommandTable('/bin/ps', ['-axwwE', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='], (stdout) =>
    Array.from(
      stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.{24}).*/gm),
      ([line, pid, parentPid, groupId, startTime = '']) => ({
        id: `${pid}@${startTime.replace(/\W/g, '')}`,
        pid: Number(pid),
        parentPid: Number(parentPid),
        groupId: Number(groupId),
        runKey: new RegExp(` ${RUN_ENV_VARIABLE}=(\\S+)`).exec(line)?.[1],
      }),
    ),
  );
}

const WINDOWS_LIST_SCRIPT =
  "$ErrorActionPreference = 'SilentlyContinue'; Get-CimInstance Win32_Process | % { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToUniversalTime().Ticks -join [char]32 }";
/** A .NET tick is 100 ns, counted from the year 1. */
const TICKS_PER_MS = 10_000;
const TICK_EPOCH_MS = Date.parse('0001-01-01T00:00:00Z');

export function createWindowsTable(): ProcessTable {
  return createCommandTable(
    'powershell.exe',
    ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_LIST_SCRIPT],
    (stdout) =>
      Array.from(stdout.matchAll(/^(\d+) (\d+) (\d+)/gm), ([, pid, parentPid, ticks]) => ({
        id: `${pid}@${ticks}`,
        pid: Number(pid),
        parentPid: Number(parentPid),
        // Windows has no process groups, but it retains the parent pid after the parent exits.
        groupId: Number(parentPid),
        startedAt: Number(ticks) / TICKS_PER_MS + TICK_EPOCH_MS,
      })),
  );
}

export const processTable: ProcessTable =
  process.platform === 'linux'
    ? createProcfsTable()
    : process.platform === 'win32'
      ? createWindowsTable()
      : createPsTable();
