import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIRROR } from '../../../companion/ontology/ontology';
import { getNotePath } from '../../../companion/ontology/views/work-views';
import { CliFixture } from '../../harness/cli-fixture';
import { waitUntil } from '../../harness/wait';
import { getMonotonicMs } from './measure';

export const TIMEOUT_MS = 600_000;

/** A CLI fixture after `errand init`, with its store open in this process to enqueue work and verify results. */
export class BenchFixture extends CliFixture {
  static async runWithNotes(notes, callback) {
    const fixture = new BenchFixture(notes);
    try {
      await fixture.runJson('init');
      fixture.store = fixture.openStore();
      if (process.env.PROFILE)
        Object.assign(fixture.env, {
          PROFILE: process.env.PROFILE,
          NODE_OPTIONS: `--import ${join(import.meta.dirname, 'profile.mjs')}`,
        });
      return await callback(fixture);
    } finally {
      await fixture.close();
    }
  }

  /** Adds a shell script provider, which uses little enough memory for hundreds of concurrent runs. */
  addShellProvider(name, script) {
    return this.runJson('provider', 'add', name, '--kind', 'command', '--', '/bin/sh', '-c', script);
  }

  /** Enqueues one WorkItem for each of `prompts`, and returns their ids. */
  enqueueWork(agent, prompts) {
    const { store } = this;
    return store.runTransaction(() =>
      prompts.map((prompt) => store.createNode('WorkItem', { agent, prompt, run: true }).id),
    );
  }

  getNotePath(id) {
    return getNotePath(this.store.requireNode(id));
  }

  findRun(work) {
    return this.store.queryFirst('AgentRun', { where: { work } });
  }

  /** Waits until the nodes `ids` are in `state` and their notes are flushed. */
  async waitForFlushedState(ids, state) {
    for (const id of ids) {
      const isFlushed = (node) => node.state === state && !node.get(MIRROR.dirty);
      await waitUntil(() => isFlushed(this.store.requireNode(id)), `node ${id} to be ${state}`, TIMEOUT_MS);
    }
  }

  /** Waits until `count` notes are indexed. Polls slowly, because counting competes with indexing. */
  waitForIndex(count) {
    return waitUntil(() => this.store.countNodes('Note') >= count || sleep(200), 'the index', TIMEOUT_MS);
  }

  /** Returns the ms from spawning `command` (`serve` or `worker`) until it prints Ready. */
  async measureStartup(command, stopSignal = 'SIGTERM') {
    const start = getMonotonicMs();
    const child = this.spawnCli([command]);
    await Promise.race([once(child.stdout, 'data'), child.closed]);
    const ms = getMonotonicMs() - start;
    await (await this.waitUntilReady(child)).stop(stopSignal);
    return ms;
  }
}
