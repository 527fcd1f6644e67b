import { setTimeout as sleep } from 'node:timers/promises';
import { once } from 'node:events';
import { watch } from 'chokidar';
import { generateNotes } from '../harness/inputs';
import { measureCpuPercent, readResidentMb } from '../harness/measure';
import { reportMaximum, releaseScheduler } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const NOTE_COUNT = 10_000;
/** Long enough to include one full scan of the vault. */
const WINDOW_MS = 600_000;

await BenchFixture.runWithNotes(generateNotes(NOTE_COUNT), async (fixture) => {
  const { pid } = await fixture.startCompanion();
  await fixture.waitForIndex(NOTE_COUNT);
  const writtenFiles = new Set();
  const watcher = watch(fixture.vault, { ignoreInitial: true }).on('all', (_, file) => writtenFiles.add(file));
  await once(watcher, 'ready');
  releaseScheduler();
  await sleep(10_000);
  writtenFiles.clear();
  reportMaximum('CPU over ten minutes, on 10,000 notes', await measureCpuPercent(pid, WINDOW_MS), '%', 0.1);
  reportMaximum('Memory', readResidentMb(pid), 'MB', 150);
  reportMaximum('Written in the vault', writtenFiles.size, 'files', 1);
  await watcher.close();
});
