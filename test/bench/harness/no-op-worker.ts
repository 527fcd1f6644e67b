import { getCurrentProcessId } from '../../../companion/process/process-table';
import { Worker } from '../../../companion/worker/worker';

/** Creates the production worker with a no-op handler instead of an agent process. */
export async function createNoOpWorker(ontology, concurrency, onItem) {
  const handleJob = ({ item }) => (onItem(item), {});
  return new Worker(ontology, {
    id: await getCurrentProcessId(),
    handlers: new Map(['no-op', 'agent'].map((name) => [name, handleJob])),
    getConcurrency: () => concurrency,
    leaseMs: 60_000,
    log: console,
  });
}

/** Runs a worker until it has handled `count` items and committed their results. */
export async function drainQueue(ontology, concurrency, count) {
  let onLast;
  const lastItemHandled = new Promise((resolve) => (onLast = resolve));
  const worker = await createNoOpWorker(ontology, concurrency, () => --count === 0 && onLast());
  await worker.start();
  await lastItemHandled;
  await worker.stop();
}
