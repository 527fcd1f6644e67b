import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { selectTreeMembers } from '../../companion/process/kill-tree';
import { createWindowsTable } from '../../companion/process/process-table';

const START_TIME = Date.parse('2027-01-07T10:00:00Z');
/** .NET ticks at the Unix epoch. */
const EPOCH_TICKS = 621_355_968_000_000_000n;

/** Returns a Windows process table whose `powershell.exe` prints `rows` of [pid, parent pid, start in seconds]. */
function createTable(rows) {
  const directory = mkdtempSync(join(tmpdir(), 'errand-test-'));
  const output = rows
    .map(
      ([pid, parentPid, seconds]) =>
        `${pid} ${parentPid} ${EPOCH_TICKS + BigInt(START_TIME + seconds * 1000) * 10_000n}\r\n`,
    )
    .join('');
  writeFileSync(join(directory, 'powershell.exe'), `#!/bin/sh\necho >> "$0.calls"\nprintf '${output}'`, {
    mode: 0o755,
  });
  vi.stubEnv('PATH', directory);
  onTestFinished(() => (vi.unstubAllEnvs(), rmSync(directory, { recursive: true })));
  return {
    table: createWindowsTable(),
    countCalls: () => readFileSync(join(directory, 'powershell.exe.calls')).length,
  };
}

const listPids = (entries) => entries.map(({ pid }) => pid);

describe('on Windows, an agent with a reused pid', () => {
  const EXPLORER_AND_OBSIDIAN = [
    [200, 100, -3600],
    [204, 200, -1800],
  ];

  test('has no descendants that started before it', async () => {
    const { table } = createTable([...EXPLORER_AND_OBSIDIAN, [100, 8, 0], [300, 100, 1], [304, 300, 2]]);
    expect(listPids(await table.listProcessTree(100))).toEqual([100, 300, 304]);
  });

  test('leaves only the orphans that started while it ran', async () => {
    const laterProcesses = [
      [100, 8, 20],
      [400, 100, 21],
    ];
    const { table } = createTable([...EXPLORER_AND_OBSIDIAN, [300, 100, 1], [304, 300, 30], ...laterProcesses]);
    const tree = { run: 'r-1', root: null, group: { id: 100, startedAt: START_TIME, exitedAt: START_TIME + 10_000 } };
    expect(listPids(selectTreeMembers(tree, new Set(), await table.listProcesses()))).toEqual([300, 304]);
  });
});

test('repeated liveness checks on Windows start PowerShell once', async () => {
  const { table, countCalls } = createTable([[process.pid, 8, 0]]);
  const [{ id }] = await table.listProcesses();
  for (let count = 0; count < 5; count++) expect(await table.isAlive(id)).toBe(true);
  expect(countCalls()).toBe(2);
});

test('a process whose pid was reused is not alive on Windows', async () => {
  expect(await createTable([[process.pid, 8, 0]]).table.isAlive(`${process.pid}@1`)).toBe(false);
});
