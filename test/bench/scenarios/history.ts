import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { buildHistoryStore } from '../harness/history';
import { measureInterleaved, measureDuration } from '../harness/measure';
import { drainQueue } from '../harness/no-op-worker';
import { reportCostRatio } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const CLAIM_COUNT = 100;

function runWithHistory(finishedCount, queuedCount, callback) {
  return BenchFixture.runWithNotes({}, async (fixture) => {
    await fixture.addShellProvider('helper', 'true');
    const history = buildHistoryStore(fixture.store.getType('WorkItem'), finishedCount, queuedCount);
    fixture.stores.pop().close();
    copyFileSync(history, fixture.storeFile);
    fixture.store = fixture.openStore();
    assert.equal((await fixture.runJson('status')).queue.queued, queuedCount);
    return callback(fixture);
  });
}

const createCommandTimer =
  (pattern, ...args) =>
  (fixture) =>
    measureDuration(async () => assert.match((await fixture.runCli(...args)).out, pattern));

await runWithHistory(1000, 1000, (small) =>
  runWithHistory(1_000_000, 100_000, async (large) => {
    const compareStores = async (measure, rounds, run) => {
      const [largeMs, smallMs] = await measureInterleaved(
        rounds,
        ...[large, small].map((fixture) => () => run(fixture)),
      );
      reportCostRatio(measure, largeMs, 'ms', '1,000 and 1,000', smallMs, 1.5);
    };
    const measureClaim = async ({ store }) =>
      (await measureDuration(() => drainQueue(store, 1, CLAIM_COUNT))) / CLAIM_COUNT;
    await compareStores('Claim and finish an item, with 1M finished and 100k queued', 9, measureClaim);
    await compareStores('`work list`', 11, createCommandTimer(/queued/, 'work', 'list'));
    await compareStores('`work list --state done`', 11, createCommandTimer(/done/, 'work', 'list', '--state', 'done'));
    await compareStores('`status`', 11, createCommandTimer(/\d+ queued/, 'status'));
    // The backlog stays as it is while the provider is paused.
    for (const { store } of [small, large])
      store.upsertNode('Provider', 'helper', { paused: 'For the benchmark', due: Date.now() + 3_600_000 });
    await compareStores('`worker`, to Ready', 5, (fixture) => fixture.measureStartup('worker'));
    // A companion that is asked to stop first writes the whole backlog's notes.
    await compareStores('`serve`, to Ready', 5, (fixture) => fixture.measureStartup('serve', 'SIGKILL'));
  }),
);
