import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitForExit, isRunning, waitUntil } from '../harness/wait';

const IS_LINUX = process.platform === 'linux';
const BLOCK_FIRST_ATTEMPT_SCRIPT = `
  const { attempt } = readRequest();
  if (attempt === 1) { writeSignal('first', process.pid); await waitForSignal('release'); }
  else if (fs.existsSync('/proc/' + fs.readFileSync(process.env.SIGNALS + '/first', 'utf8').trim() + '/fd/0')) writeSignal('overlap');
  printResult('attempt ' + attempt);`;

describe('lease recovery', () => {
  test('a restart kills the orphaned agent of a dead worker before rerunning its item', async ({ skip }) => {
    // The reaper is found through /proc.
    skip(!IS_LINUX);
    const fixture = createCliFixture();
    await fixture.addScriptProvider('once', BLOCK_FIRST_ATTEMPT_SCRIPT);
    // The lease outlasts the test, so recovery cannot depend on its expiry.
    fixture.updateConfig({ lease_seconds: 100_000 });
    const companion = await fixture.startCompanion();
    const key = await fixture.addWork('once');
    const [orphanPid] = await fixture.waitForSignal('first');
    const childPids = readFileSync(`/proc/${companion.pid}/task/${companion.pid}/children`, 'utf8').trim().split(' ');
    const reaperPid = childPids.find((pid) => pid !== orphanPid);
    companion.kill('SIGSTOP');
    process.kill(Number(reaperPid), 'SIGKILL');
    await companion.stop('SIGKILL');
    expect(isRunning(orphanPid)).toBe(true);

    await fixture.startCompanion();
    expect(await fixture.runJson('work', 'wait', key)).toMatchObject({
      state: 'done',
      summary: 'attempt 2',
      attempts: 2,
    });
    expect([isRunning(orphanPid), fixture.readSignals('overlap')]).toEqual([false, []]);
  });

  test('an item that repeatedly crashes its companion fails after max_attempts', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('killer', `process.kill(process.ppid, 'SIGKILL'); keepAlive()`);
    const key = await fixture.addWork('killer', '--max-attempts', '2');
    const exitCodes = [];
    for (let startCount = 0; startCount < 3; startCount++)
      exitCodes.push((await fixture.runCli('serve', '--until-idle')).code);
    expect(exitCodes).toEqual([null, null, 0]);
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({
      state: 'failed',
      attempts: 2,
      error: expect.stringContaining('exited unexpectedly'),
    });
  });

  test('a suspended worker cannot commit a result after its lease expires', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider(
      'slow',
      `
      const { attempt } = readRequest();
      if (attempt === 1) { writeSignal('first'); await waitForSignal('stopped'); }
      printResult('attempt ' + attempt, [{ op: 'create_note', path: 'Out.md', content: 'x' }]); writeSignal('answered')`,
    );
    fixture.updateConfig({ lease_seconds: 2 });
    const suspendedWorker = await fixture.startWorker();
    const key = await fixture.addWork('slow');
    await fixture.waitForSignal('first');
    // Send SIGSTOP inside a transaction: a worker suspended while holding the write lock would block all processes.
    fixture.openStore().runTransaction(() => suspendedWorker.kill('SIGSTOP'));
    fixture.writeSignal('stopped');
    await fixture.waitForSignal('answered');

    await fixture.startWorker();
    expect(await fixture.runJson('work', 'wait', key)).toMatchObject({ summary: 'attempt 2' });
    suspendedWorker.kill('SIGCONT');
    await suspendedWorker.stop();
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'done', summary: 'attempt 2' });
    expect(await fixture.runJson('proposal', 'list')).toHaveLength(1);
  });

  test('a worker that loses its lease terminates its agent', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('slow', `writeSignal('pid', process.pid); keepAlive()`);
    await fixture.startWorker();
    const key = await fixture.addWork('slow');
    const [pid] = await fixture.waitForSignal('pid');
    const store = fixture.openStore();
    store.runAction('fail', store.findByKey('WorkItem', key).id, { class: 'permanent', error: 'lease revoked' });
    await waitForExit(pid);
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'failed', error: 'lease revoked' });
  });

  test('a clock jump of one day, as after system suspend, does not rerun an item', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('slow', `writeSignal('starts'); await waitForSignal('release'); printResult('ok')`);
    fixture.updateConfig({ lease_seconds: 6 });
    await fixture.startWorker();
    const key = await fixture.addWork('slow');
    await fixture.waitForSignal('starts');
    const clockScript = join(fixture.root, 'clock.cjs');
    writeFileSync(clockScript, 'const getRealTime = Date.now; Date.now = () => getRealTime() + 86400000;');
    await fixture.waitUntilReady(
      fixture.spawnCli(['worker'], { NODE_OPTIONS: `--require ${JSON.stringify(clockScript)}` }),
    );

    const store = fixture.openStore();
    const leaseDeadlines = new Set();
    await waitUntil(() => leaseDeadlines.add(store.findByKey('WorkItem', key).get('lease_until')).size > 3);
    fixture.writeSignal('release');
    expect(await fixture.runJson('work', 'wait', key)).toMatchObject({ state: 'done', attempts: 1 });
  });

  test('a graceful shutdown requeues a running item without counting the attempt', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('slow', `writeSignal('pid', process.pid); keepAlive()`);
    const companion = await fixture.startCompanion();
    const key = await fixture.addWork('slow', '--max-attempts', '1');
    const [pid] = await fixture.waitForSignal('pid');
    expect(await companion.stop()).toBe(0);
    expect(isRunning(pid)).toBe(false);
    const work = await fixture.runJson('work', 'show', key);
    expect(work).toMatchObject({ state: 'queued', attempts: 0, error: null });
    expect(fixture.readProperties(work.note).state).toBe('queued');
  });
});
