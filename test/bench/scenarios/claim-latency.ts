import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Ontology } from '../../../companion/ontology/ontology';
import { waitUntil } from '../../harness/wait';
import { createPlainjobQueue, createPlainjobWorker } from '../baselines/plainjob';
import { getRandom } from '../harness/inputs';
import { computeMedian, getMonotonicMs } from '../harness/measure';
import { createNoOpWorker } from '../harness/no-op-worker';
import { reportSpeedup } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

const ITEM_COUNT = 100;

/** Each item contains its enqueue time. The handler sends the elapsed ms to the parent process. */
async function runWorkerProcess(queueName, file) {
  const reportLatency = (enqueuedAt) => void process.send(getMonotonicMs() - Number(enqueuedAt));
  if (queueName === 'plainjob')
    void createPlainjobWorker(createPlainjobQueue(file), ({ data }) => reportLatency(data)).start();
  else
    await (
      await createNoOpWorker(new Ontology(file, { actor: 'bench' }), 4, (item) => reportLatency(item.get('prompt')))
    ).start();
  process.on('disconnect', () => process.exit()).send('ready');
}

async function measureClaimLatency(queueName, file, enqueueItem) {
  const worker = fork(process.argv[1], [queueName, file]);
  await once(worker, 'message');
  const samples = [];
  worker.on('message', (ms) => samples.push(ms));
  for (let item = 0; item < ITEM_COUNT; item++) {
    await sleep(20 + getRandom() * 100);
    enqueueItem(getMonotonicMs());
  }
  await waitUntil(() => samples.length === ITEM_COUNT);
  worker.disconnect();
  return computeMedian(samples);
}

if (process.argv.length > 2) await runWorkerProcess(...process.argv.slice(2));
else
  await BenchFixture.runWithNotes({}, async (fixture) => {
    const file = join(fixture.root, 'plainjob.db');
    const queue = createPlainjobQueue(file);
    const baseline = await measureClaimLatency('plainjob', file, (time) => queue.add('no-op', time));
    queue.close();
    const errand = await measureClaimLatency('errand', fixture.storeFile, (time) =>
      fixture.store.createNode('WorkItem', { handler: 'no-op', prompt: String(time), run: true }),
    );
    reportSpeedup('Work added by another process, to its handler (p50)', errand, 'plainjob', baseline, 100);
  });
