import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export const POLL_INTERVAL_MS = 200;

/** Starts the polling worker. Each of `jobs` has a `name` and either a `command` to run or a `change` to approve. */
export async function startPollingWorker(fixture, jobs) {
  const getNotePath = (name) => `.poll/${name}.md`;
  for (const { name } of jobs) fixture.writeNote(getNotePath(name), '---\ncancel: false\napprove: false\n---\n');
  const workerConfig = {
    store: join(fixture.root, 'poll.db'),
    interval: POLL_INTERVAL_MS,
    jobs: jobs.map((job) => ({ ...job, note: fixture.getFilePath(getNotePath(job.name)) })),
  };
  const worker = fork(join(import.meta.dirname, 'poll-worker.mjs'), [JSON.stringify(workerConfig)], {
    env: fixture.env,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  await once(worker, 'message');
  return { getNotePath, output: worker.stdout, stop: () => (worker.disconnect(), once(worker, 'exit')) };
}
