import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { processTable } from '../../companion/process/process-table';
import { waitUntil } from '../harness/wait';
import { CLIS, createAgentCliFixture, IS_SLOW_TIER } from './clis';

const TIMEOUT_MS = 400_000;

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts an OpenClaw Gateway, and returns the settings of a provider that uses it. */
async function startGateway(_, fixture, model) {
  const gateway = {
    mode: 'local',
    bind: 'loopback',
    port: await findFreePort(),
    auth: { mode: 'token', token: 'dummy-token' },
  };
  const { command, env } = CLIS.openclaw.configure(fixture, model.url, { gateway });
  const child = spawn(command[0], [command[1], 'gateway', 'run'], {
    env: { ...fixture.env, ...env },
    cwd: fixture.root,
    detached: true,
  });
  onTestFinished(() => void process.kill(-child.pid, 'SIGKILL'));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
  await waitUntil(
    () => log.includes('[gateway] ready'),
    () => `the Gateway:\n${log}`,
    TIMEOUT_MS / 2,
  );
  return { flags: ['--kind', 'openclaw', '--gateway', '--allow-unconfined'], command, env };
}

// OpenClaw is installed only for the slow tier.
test.runIf(IS_SLOW_TIER)('a reply resumes the session of a Gateway run', { timeout: TIMEOUT_MS }, async () => {
  const { fixture, model, runWork, waitForWork } = await createAgentCliFixture(CLIS.openclaw, {}, startGateway);
  model.steps = [{ content: 'First answer.' }];
  const first = await runWork('Say hello');
  expect(first).toMatchObject({ error: null, summary: 'First answer.' });
  await fixture.runJson('work', 'reply', first.key, 'Again');
  await waitForWork(first.key);
  expect(model.requests.at(-1)).toMatch(/First answer[^]*Continue the task/);
});

test.runIf(IS_SLOW_TIER)('a cancel aborts a Gateway run', { timeout: TIMEOUT_MS }, async () => {
  const { fixture, model } = await createAgentCliFixture(CLIS.openclaw, {}, startGateway);
  model.steps = [{ hang: true }];
  const key = await fixture.addWork('agent');
  await waitUntil(() => model.hungRequestCount === 1, 'the request', TIMEOUT_MS);
  // A CLI that cannot act on SIGTERM does not abort its own run, so only chat.abort can.
  const runKey = fixture.openStore().queryFirst('AgentRun', { descending: true }).get('key');
  const runProcesses = (await processTable.listProcesses()).filter((entry) => entry.runKey === runKey);
  expect(runProcesses).not.toEqual([]);
  for (const { pid } of runProcesses) process.kill(pid, 'SIGSTOP');
  await fixture.runJson('work', 'cancel', key);
  await waitUntil(() => model.hungRequestCount === 0, 'the abort', TIMEOUT_MS);
});
