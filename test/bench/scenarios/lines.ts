import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil } from '../../harness/wait';
import { startPollingWorker } from '../baselines/poll';
import { getMonotonicMs, computePercentile } from '../harness/measure';
import { reportSpeedup } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const AGENT_COUNT = 8;
const LINE_COUNT = 8;

/** Each line contains its print time. The delay between lines exceeds the transcript's write throttle. */
const PRINTER_SCRIPT = `
  console.log('Listening');
  while (!fs.existsSync(process.env.SIGNALS + '/go')) await sleep(100);
  for (let line = 0; line < ${LINE_COUNT}; line++) {
    await sleep(1100 + Math.random() * 600);
    console.log('at ' + process.hrtime.bigint() + ' ns');
  }
  keepAlive();`;

/** Maps the timestamp of each line to its latency in ms when it was first observed. */
class LatencyRecorder extends Map {
  recordLines(text) {
    const time = getMonotonicMs();
    for (const [, timestamp] of String(text).matchAll(/at (\d+) ns/g))
      if (!this.has(timestamp)) this.set(timestamp, time - Number(timestamp) / 1e6);
  }

  async waitForP95() {
    await waitUntil(() => this.size === AGENT_COUNT * LINE_COUNT, 'every line');
    return computePercentile([...this.values()], 95);
  }
}

await BenchFixture.runWithNotes({}, async (fixture) => {
  const [followLatencies, transcriptLatencies, baselineLatencies] = [
    new LatencyRecorder(),
    new LatencyRecorder(),
    new LatencyRecorder(),
  ];
  await fixture.addScriptProvider('printer', PRINTER_SCRIPT);
  await fixture.startCompanion('--concurrency', String(AGENT_COUNT));
  const ids = fixture.enqueueWork('printer', Array(AGENT_COUNT).fill('Print'));
  const command = [process.execPath, join(fixture.root, 'printer.mjs')];
  const poll = await startPollingWorker(
    fixture,
    ids.map((id) => ({ name: `poll-${id}`, command })),
  );
  poll.output.on('data', (text) => baselineLatencies.recordLines(text));
  for (const id of ids) {
    const transcript = await waitUntil(() => fixture.findRun(id) && fixture.getNotePath(fixture.findRun(id).id));
    watch(fixture.getFilePath(transcript), () => transcriptLatencies.recordLines(fixture.readNote(transcript))).unref();
    const follower = fixture.spawnCli(['agent', 'messages', fixture.findRun(id).get('key'), '--follow']);
    follower.stdout.on('data', (text) => followLatencies.recordLines(text));
    await waitUntil(() => follower.out.includes('Listening'));
  }
  await sleep(500);
  fixture.writeSignal('go');

  const baseline = await baselineLatencies.waitForP95();
  reportSpeedup(
    'A line printed, to `messages --follow` (p95)',
    await followLatencies.waitForP95(),
    'the poll',
    baseline,
    8,
  );
  reportSpeedup(
    'A line printed after a pause, to the transcript (p95)',
    await transcriptLatencies.waitForP95(),
    'the poll',
    baseline,
    8,
  );
  await poll.stop();
});
