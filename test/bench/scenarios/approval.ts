import { setTimeout as sleep } from 'node:timers/promises';
import { POLL_INTERVAL_MS, startPollingWorker } from '../baselines/poll';
import { getRandom, generateNotes } from '../harness/inputs';
import { measureLatency, computePercentile } from '../harness/measure';
import { reportSpeedup } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const APPROVAL_COUNT = 40;
const APPENDED_TEXT = 'An approved line.';

async function measureApprovalLatency(fixture, proposals, targets) {
  const samples = [];
  for (const [index, note] of proposals.entries()) {
    await sleep(getRandom() * POLL_INTERVAL_MS);
    const checkedText = fixture.readNote(note).replace('approve: false', 'approve: true');
    samples.push(
      await measureLatency(
        () => fixture.writeNote(note, checkedText),
        () => fixture.readNote(targets[index]).includes(APPENDED_TEXT),
      ),
    );
  }
  return computePercentile(samples, 95);
}

const notes = generateNotes(1000);
await BenchFixture.runWithNotes(notes, async (fixture) => {
  const [errandPaths, baselinePaths] = [0, APPROVAL_COUNT].map((start) =>
    Object.keys(notes).slice(start, start + APPROVAL_COUNT),
  );
  await fixture.addScriptProvider(
    'editor',
    `printResult('Add', [{ op: 'append_note', path: readRequest().prompt, text: '${APPENDED_TEXT}' }])`,
  );
  await fixture.startCompanion();
  await fixture.waitForIndex(1000);
  const work = fixture.enqueueWork('editor', errandPaths);
  await fixture.waitForFlushedState(work, 'done');
  const proposals = work.map((id) => fixture.store.requireNode(id).get('proposal'));
  await fixture.waitForFlushedState(proposals, 'pending');
  const errandMs = await measureApprovalLatency(
    fixture,
    proposals.map((id) => fixture.getNotePath(id)),
    errandPaths,
  );
  await fixture.waitForFlushedState(proposals, 'applied');

  const jobs = baselinePaths.map((path, index) => ({
    name: `poll-${index}`,
    change: { file: fixture.getFilePath(path), text: APPENDED_TEXT },
  }));
  const poll = await startPollingWorker(fixture, jobs);
  const baselineMs = await measureApprovalLatency(
    fixture,
    jobs.map(({ name }) => poll.getNotePath(name)),
    baselinePaths,
  );
  await poll.stop();
  reportSpeedup('Approval saved, to note changed (p95)', errandMs, 'the poll', baselineMs, 2);
});
