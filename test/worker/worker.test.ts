import { execFileSync } from 'node:child_process';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

describe('concurrency', () => {
  test('four workers run each of 2,000 items exactly once', { timeout: 240_000 }, async () => {
    const fixture = createCliFixture();
    await fixture.runJson(
      'provider',
      'add',
      'quick',
      '--kind',
      'command',
      '--',
      '/bin/sh',
      '-c',
      'read -r request; echo "$PPID $request" >> "$SIGNALS/runs"',
    );
    await Promise.all([1, 2, 3, 4].map(() => fixture.startWorker()));
    const store = fixture.openStore();
    store.runTransaction(() => {
      for (let index = 0; index < 2000; index++)
        store.createNode('WorkItem', { key: `item-${index}`, agent: 'quick', run: true });
    });
    await waitUntil(() => store.countNodes('WorkItem', { where: { state: 'done' } }) === 2000, 'all items', 200_000);
    const runs = fixture.readSignals('runs');
    expect([runs.length, new Set(runs.map((line) => /item-\d+/.exec(line)[0])).size]).toEqual([2000, 2000]);
    expect(new Set(runs.map((line) => line.split(' ')[0])).size).toBe(4);
  });

  test('a proposal is applied while all four default agent slots are in use', async () => {
    const fixture = createCliFixture({ 'Note.md': 'one\n' });
    await fixture.addScriptProvider('slow', `writeSignal('starts'); keepAlive()`);
    await fixture.startCompanion();
    const { key, note } = await fixture.createProposal([{ op: 'append_note', path: 'Note.md', text: 'two\n' }]);
    const store = fixture.openStore();
    store.runTransaction(() =>
      [1, 2, 3, 4, 5, 6].forEach(() => store.createNode('WorkItem', { agent: 'slow', run: true })),
    );
    await fixture.waitForSignal('starts', 4);
    await fixture.runJson('proposal', 'approve', key);
    await fixture.waitForState(note, 'applied');
    expect((await fixture.runJson('work', 'list', '--state', 'running')).length).toBe(4);
  });

  test('concurrent work add commands with the same key create one item', async () => {
    const fixture = createCliFixture();
    await fixture.runJson('init');
    expect(await Promise.all([1, 2, 3].map(() => fixture.addWork('linker', '--key', 'nightly')))).toEqual([
      'nightly',
      'nightly',
      'nightly',
    ]);
    expect(await fixture.runJson('work', 'list')).toHaveLength(1);
  });
});

describe('failed attempts', () => {
  test('a missing program is not retried', async () => {
    const fixture = createCliFixture();
    await fixture.runJson('provider', 'add', 'absent', '--kind', 'command', '--', 'no-such-program');
    await fixture.addWork('absent');
    await fixture.runCli('serve', '--until-idle');
    expect(await fixture.runJson('work', 'list')).toMatchObject([
      { state: 'failed', attempts: 1, error: expect.stringContaining('"no-such-program" was not found') },
    ]);
  });

  test('a program that exits with code 1 is retried', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider(
      'flaky',
      `if (readRequest().attempt === 1) process.exit(1); printResult('second attempt')`,
    );
    await fixture.addWork('flaky');
    await fixture.runCli('serve', '--until-idle');
    expect(await fixture.runJson('work', 'list')).toMatchObject([
      { state: 'done', attempts: 2, summary: 'second attempt' },
    ]);
  });
});

describe('store errors', () => {
  // Each of these injects a fault, and returns a function that clears it.
  const lockStore = (fixture) => {
    const db = new Sqlite(fixture.storeFile);
    db.exec('BEGIN IMMEDIATE');
    return () => db.close();
  };
  const simulateFullDisk = (fixture, companion) => {
    const setFileSizeLimit = (size) =>
      execFileSync('prlimit', ['--pid', String(companion.pid), `--fsize=${size}:unlimited`]);
    setFileSizeLimit(1);
    return () => setFileSizeLimit('unlimited');
  };

  test.for([
    ['locked', lockStore, /locked/],
    ['full', simulateFullDisk, /disk/],
  ])(
    'a result is committed after a temporarily %s store recovers',
    async ([name, injectFault, errorPattern], { skip }) => {
      // prlimit, which simulates the full disk, exists only on Linux.
      skip(name === 'full' && process.platform !== 'linux');
      const fixture = createCliFixture();
      await fixture.addScriptProvider(
        'slow',
        `writeSignal('starts'); await waitForSignal('release'); console.log('a line'); printResult('kept', [{ op: 'create_note', path: 'Out.md', content: 'x' }])`,
      );
      const companion = await fixture.startCompanion();
      const key = await fixture.addWork('slow');
      await fixture.waitForSignal('starts');
      const clearFault = injectFault(fixture, companion);
      fixture.writeSignal('release');
      await waitUntil(
        () => errorPattern.test(companion.err),
        () => companion.err,
      );
      clearFault();
      expect(await fixture.runJson('work', 'wait', key)).toMatchObject({ state: 'done', summary: 'kept', attempts: 1 });
      expect((await fixture.runJson('agent', 'messages', key))[0].text).toBe('a line');
      await waitUntil(() => fixture.listNotes('Errand/Proposals').length === 1);
    },
  );
});
