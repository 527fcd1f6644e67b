import assert from 'node:assert/strict';
import { join } from 'node:path';
import { JobStatus } from 'plainjob';
import { Ontology } from '../../../companion/ontology/ontology';
import { createPlainjobQueue, createPlainjobWorker } from '../baselines/plainjob';
import { generateWord } from '../harness/inputs';
import { measureInterleaved, measureDuration } from '../harness/measure';
import { drainQueue } from '../harness/no-op-worker';
import { reportThroughput } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const BATCH_SIZE = 100;

async function measureErrand(file, batches, concurrency) {
  const count = batches.length * BATCH_SIZE;
  const ontology = new Ontology(file, { actor: 'bench' });
  const ms = await measureDuration(async () => {
    for (const batch of batches)
      ontology.runTransaction(() =>
        batch.map((prompt) => ontology.createNode('WorkItem', { handler: 'no-op', prompt, run: true })),
      );
    await drainQueue(ontology, concurrency, count);
  });
  assert.equal(ontology.countNodes('WorkItem', { where: { state: 'done' } }), count);
  ontology.close();
  return (count / ms) * 1000;
}

async function measurePlainjob(file, batches) {
  const count = batches.length * BATCH_SIZE;
  const queue = createPlainjobQueue(file);
  let [remainingCount, worker, stopped] = [count];
  const ms = await measureDuration(async () => {
    for (const batch of batches) queue.addMany('no-op', batch);
    await new Promise(
      (resolve) => (stopped = (worker = createPlainjobWorker(queue, () => --remainingCount || resolve())).start()),
    );
  });
  await Promise.all([worker.stop(), stopped]);
  assert.equal(queue.countJobs({ status: JobStatus.Done }), count);
  queue.close();
  return (count / ms) * 1000;
}

await BenchFixture.runWithNotes({}, async ({ root }) => {
  let storeCount = 0;
  const allocateStorePath = () => join(root, `${++storeCount}.db`);
  for (const count of [10_000, 1000]) {
    const batches = Array.from({ length: count / BATCH_SIZE }, () => Array.from({ length: BATCH_SIZE }, generateWord));
    const [highConcurrencyRate, lowConcurrencyRate, baseline] = await measureInterleaved(
      5,
      () => measureErrand(allocateStorePath(), batches, BATCH_SIZE),
      () => measureErrand(allocateStorePath(), batches, 4),
      () => measurePlainjob(allocateStorePath(), batches),
    );
    reportThroughput(
      `${count.toLocaleString('en')} no-op items, ${BATCH_SIZE} at a time`,
      highConcurrencyRate,
      'plainjob',
      baseline,
      0.5,
    );
    reportThroughput('The same, 4 at a time', lowConcurrencyRate, 'plainjob', baseline);
  }
});
