import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../../harness/wait';
import { POLL_INTERVAL_MS, startPollingWorker } from '../baselines/poll';
import { getRandom } from './inputs';
import { measureLatency, computePercentile } from './measure';

export const CANCEL_COUNT = 40;

const SLEEPER_SCRIPT = 'echo $$ > "$SIGNALS/$ERRAND_RUN"; exec /bin/sleep 3600';

/** Starts `count` agents that print nothing and exit on SIGTERM. */
export async function startSleepers(fixture, count) {
  await fixture.addShellProvider('sleeper', SLEEPER_SCRIPT);
  const ids = fixture.enqueueWork('sleeper', Array(count).fill('Wait'));
  await fixture.waitForFlushedState(ids, 'running');
  const sleepers = [];
  for (const id of ids) {
    const [pid] = await fixture.waitForSignal(fixture.findRun(id).get('key'));
    sleepers.push({ id, pid, note: fixture.getNotePath(id) });
  }
  return sleepers;
}

/** Checks `cancel` in each note after a random delay. Returns the p95 latency in ms until the process exits. */
async function measureCancelLatency(fixture, sleepers, shouldContinue = () => true) {
  const samples = [];
  for (const { note, pid } of sleepers) {
    await sleep(getRandom() * POLL_INTERVAL_MS);
    if (!shouldContinue()) break;
    const checkedText = fixture.readNote(note).replace('cancel: false', 'cancel: true');
    assert(isRunning(pid));
    samples.push(
      await measureLatency(
        () => fixture.writeNote(note, checkedText),
        () => !isRunning(pid),
      ),
    );
  }
  assert(samples.length >= CANCEL_COUNT / 2, `Expected at least ${CANCEL_COUNT / 2} samples, got ${samples.length}.`);
  return computePercentile(samples, 95);
}

export function measureErrandCancel(fixture, sleepers, shouldContinue) {
  return measureCancelLatency(fixture, sleepers.slice(0, CANCEL_COUNT), shouldContinue);
}

export async function measureBaselineCancel(fixture) {
  const jobs = Array.from({ length: CANCEL_COUNT }, (_, index) => ({
    name: `poll-${index}`,
    command: ['/bin/sh', '-c', SLEEPER_SCRIPT],
  }));
  const poll = await startPollingWorker(fixture, jobs);
  const sleepers = [];
  for (const { name } of jobs)
    sleepers.push({ note: poll.getNotePath(name), pid: (await fixture.waitForSignal(name))[0] });
  return measureCancelLatency(fixture, sleepers).finally(poll.stop);
}
