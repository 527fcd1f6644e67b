import assert from 'node:assert/strict';
import { measureErrandCancel, measureBaselineCancel, CANCEL_COUNT, startSleepers } from '../harness/cancel-latency';
import { reportSpeedup } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';
import { waitUntil } from '../../harness/wait';

const HIGH_OUTPUT_AGENT_COUNT = 50;

await BenchFixture.runWithNotes({}, async (fixture) => {
  const baselineMs = await measureBaselineCancel(fixture);
  await fixture.startCompanion('--concurrency', String(CANCEL_COUNT + HIGH_OUTPUT_AGENT_COUNT));
  const idleSleepers = await startSleepers(fixture, CANCEL_COUNT);
  reportSpeedup(
    'Cancel saved, to process gone (p95)',
    await measureErrandCancel(fixture, idleSleepers),
    'the poll',
    baselineMs,
    8,
  );
  await fixture.waitForFlushedState(
    idleSleepers.map(({ id }) => id),
    'cancelled',
  );

  const sleepers = await startSleepers(fixture, CANCEL_COUNT);
  await fixture.addShellProvider('printer', `exec /usr/bin/yes ${'x'.repeat(99)}`);
  const highOutputIds = fixture.enqueueWork('printer', Array(HIGH_OUTPUT_AGENT_COUNT).fill('Print'));
  await waitUntil(() => highOutputIds.every((id) => fixture.findRun(id)?.get('messages') > 0));
  const underLoadMs = await measureErrandCancel(fixture, sleepers);
  assert(highOutputIds.every((id) => fixture.store.requireNode(id).state === 'running'));
  reportSpeedup(
    `The same, while ${HIGH_OUTPUT_AGENT_COUNT} agents print continuously`,
    underLoadMs,
    'the poll with no load',
    baselineMs,
    2,
  );
});
