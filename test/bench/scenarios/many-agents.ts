import { setTimeout as sleep } from 'node:timers/promises';
import { measureErrandCancel, measureBaselineCancel, startSleepers } from '../harness/cancel-latency';
import { measureCpuPercent, readResidentMb } from '../harness/measure';
import { reportMaximum, reportSpeedup } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const AGENT_COUNT = 500;
/** Two renewals of the leases, and three scans. */
const WINDOW_MS = 30_000;

await BenchFixture.runWithNotes({}, async (fixture) => {
  const baselineMs = await measureBaselineCancel(fixture);
  const { pid } = await fixture.startCompanion('--concurrency', String(AGENT_COUNT));
  const sleepers = await startSleepers(fixture, AGENT_COUNT);
  await sleep(5000);
  reportMaximum(`CPU with ${AGENT_COUNT} idle agents`, await measureCpuPercent(pid, WINDOW_MS), '%', 1);
  reportMaximum('Memory', readResidentMb(pid), 'MB', 250);
  reportSpeedup(
    'Cancel saved, to process gone (p95)',
    await measureErrandCancel(fixture, sleepers),
    'the poll',
    baselineMs,
    8,
  );
});
