import { CliFixture } from '../../harness/cli-fixture';
import { connectWithSyncthing } from '../../harness/syncthing';
import { waitUntil } from '../../harness/wait';
import { computePercentile } from '../harness/measure';
import { releaseScheduler, reportCostRatio } from '../harness/report';

const ROUND_COUNT = 5;
const SYNC_TIMEOUT_MS = 180_000;

const [desktop, phone] = [new CliFixture({ 'Diary.md': '' }), new CliFixture()];

async function measureTransfer(writeNote, hasArrived) {
  const start = performance.now();
  await writeNote();
  await waitUntil(hasArrived, String(hasArrived), SYNC_TIMEOUT_MS);
  return performance.now() - start;
}

try {
  await desktop.addScriptProvider('streamer', `setInterval(() => console.log('A line'), 200)`);
  await desktop.startCompanion();
  const proposals = [];
  while (proposals.length < ROUND_COUNT)
    proposals.push(await desktop.createProposal([{ op: 'append_note', path: 'Diary.md', text: 'A line' }]));
  await connectWithSyncthing(desktop, phone);
  await measureTransfer(
    () => desktop.addWork('streamer'),
    () => proposals.every(({ note }) => phone.hasFile(note)),
  );
  releaseScheduler();

  const [saveTimes, rewriteTimes] = [[], []];
  for (const { key, note } of proposals) {
    saveTimes.push(
      await measureTransfer(
        () => desktop.writeNote('Diary.md', key),
        () => phone.hasFile('Diary.md') && phone.readNote('Diary.md') === key,
      ),
    );
    rewriteTimes.push(
      await measureTransfer(
        () => desktop.runJson('proposal', 'reject', key),
        () => phone.readNote(note).includes('state: rejected'),
      ),
    );
  }
  const [rewriteMs, saveMs] = [rewriteTimes, saveTimes].map((times) => computePercentile(times, 50));
  reportCostRatio(
    'A rewritten note, to the other device, while an agent streams (p50)',
    rewriteMs,
    'ms',
    'a plain save',
    saveMs,
    1.2,
  );
} finally {
  await Promise.all([desktop.close(), phone.close()]);
}
