import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { measureErrandCancel, measureBaselineCancel, CANCEL_COUNT, startSleepers } from '../harness/cancel-latency';
import { generateNotes } from '../harness/inputs';
import { measureInterleaved, measureDuration } from '../harness/measure';
import { reportSpeedup, reportCostRatio } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const NOTE_COUNT = 50_000;
const WATCH_SCRIPT = `
  import { watch } from 'chokidar';
  watch(process.argv[1], { ignoreInitial: true }).on('ready', () => (console.log('Ready'), process.exit()));`;

function measureChokidarStartup(vault) {
  const args = ['--input-type=module', '-e', WATCH_SCRIPT, vault];
  return measureDuration(() => once(spawn(process.execPath, args, { cwd: import.meta.dirname }).stdout, 'data'));
}

await BenchFixture.runWithNotes(generateNotes(NOTE_COUNT), async (fixture) => {
  const baselineMs = await measureBaselineCancel(fixture);
  const companion = await fixture.startCompanion('--concurrency', String(CANCEL_COUNT));
  const sleepers = await startSleepers(fixture, CANCEL_COUNT);
  const cancel = await measureErrandCancel(fixture, sleepers, () => fixture.store.countNodes('Note') < NOTE_COUNT);
  reportSpeedup('Cancel during the first indexing of 50,000 notes (p95)', cancel, 'the poll', baselineMs, 2);
  await fixture.waitForIndex(NOTE_COUNT);
  await companion.stop();

  const [errand, chokidar] = await measureInterleaved(
    3,
    () => fixture.measureStartup('serve'),
    () => measureChokidarStartup(fixture.vault),
  );
  assert.equal(fixture.store.countNodes('Note'), NOTE_COUNT);
  reportCostRatio('Restart on 50,000 unchanged notes, to Ready', errand, 'ms', 'chokidar alone', chokidar, 2);
});
