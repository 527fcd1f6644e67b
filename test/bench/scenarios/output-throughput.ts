import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pickRandom, generateProse } from '../harness/inputs';
import { readPeakMb, measureDuration } from '../harness/measure';
import { reportMinimum, reportCostRatio } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const AGENT_COUNT = 50;

function measureOutput(lineCount) {
  return BenchFixture.runWithNotes({}, async (fixture) => {
    const lines = Array.from({ length: lineCount / AGENT_COUNT }, (_, index) =>
      `${index} ${generateProse(100)}`.replace(/\s+/g, ' '),
    );
    const printed = lines.map((line) => line.slice(0, 99));
    writeFileSync(join(fixture.env.SIGNALS, 'lines'), `${printed.join('\n')}\n`);
    await fixture.addShellProvider('printer', 'exec /bin/cat "$SIGNALS/lines"');
    const companion = await fixture.startCompanion('--concurrency', String(AGENT_COUNT));
    let ids;
    const ms = await measureDuration(async () => {
      ids = fixture.enqueueWork('printer', Array(AGENT_COUNT).fill('Print'));
      while (fixture.store.countNodes('WorkItem', { where: { state: 'done' } }) < AGENT_COUNT) await sleep(20);
    });
    const megabytes = readPeakMb(companion.pid);

    assert.equal(fixture.store.countNodes('AgentMessage'), lineCount);
    const stored = await fixture.runJson('agent', 'messages', fixture.findRun(pickRandom(ids)).get('key'));
    assert.deepEqual(
      stored.map(({ text }) => text),
      printed,
    );
    return { rate: (lineCount / ms) * 1000, megabytes };
  });
}

const [small, large] = [await measureOutput(250_000), await measureOutput(1_000_000)];
reportMinimum(`1M lines from ${AGENT_COUNT} agents, none lost`, large.rate, 'a second', 60_000);
reportCostRatio('Peak memory', large.megabytes, 'MB', 'a quarter of the lines', small.megabytes, 1.25);
