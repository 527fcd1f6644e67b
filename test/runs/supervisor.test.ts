import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitForExit, isRunning, waitUntil } from '../harness/wait';

/** Spawns a child, a detached child with an empty environment, and an orphaned grandchild. All ignore SIGTERM. */
const PROCESS_TREE_SCRIPT = `
  const ignoreSigterm = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log("ready")';
  process.on('SIGTERM', () => {});
  writeSignal('pids', process.pid);
  for (const options of [{}, { detached: true, env: {} }]) {
    const child = spawn(process.execPath, ['-e', ignoreSigterm], options);
    child.stdout.once('data', () => writeSignal('pids', child.pid));
  }
  const spawnOrphan = 'const child = require("child_process").spawn(process.execPath, ["-e", process.argv[1]], { detached: true });'
    + 'child.stdout.once("data", () => { console.log(child.pid); process.exit(); })';
  const parent = spawn(process.execPath, ['-e', spawnOrphan, ignoreSigterm]);
  parent.stdout.once('data', (pid) => parent.once('exit', () => writeSignal('pids', String(pid).trim())));
  keepAlive();`;

async function startRun(source, ...flags) {
  const fixture = createCliFixture();
  await fixture.addScriptProvider('script', source, ...flags);
  await fixture.startCompanion();
  const key = await fixture.addWork('script', '--max-attempts', '1');
  return {
    fixture,
    key,
    waitForWork: () => fixture.runJson('work', 'wait', key),
    readMessages: () => fixture.runJson('agent', 'messages', key),
  };
}

describe('process termination', () => {
  test('cancelling kills all descendants, including detached and orphaned ones that ignore SIGTERM', async () => {
    const { fixture, key } = await startRun(PROCESS_TREE_SCRIPT);
    const pids = await fixture.waitForSignal('pids', 4);
    await fixture.runJson('work', 'cancel', key);
    await waitForExit(...pids);
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'cancelled', error: null });
  });

  test('cancelling sends SIGTERM before SIGKILL', async () => {
    const { fixture, key } = await startRun(
      `process.on('SIGTERM', () => { writeSignal('sigterm'); process.exit(); }); writeSignal('ready'); keepAlive()`,
    );
    await fixture.waitForSignal('ready');
    await fixture.runJson('work', 'cancel', key);
    expect(await fixture.waitForSignal('sigterm')).toHaveLength(1);
  });

  test('agents are killed when the companion receives SIGKILL', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('tree', PROCESS_TREE_SCRIPT);
    const companion = await fixture.startCompanion();
    await fixture.addWork('tree');
    const pids = await fixture.waitForSignal('pids', 4);
    expect(pids.every(isRunning)).toBe(true);
    await companion.stop('SIGKILL');
    await waitForExit(...pids);
  });

  test.each([
    ['--timeout', `setInterval(() => console.log('heartbeat'), 20)`, 'no result after 2 s'],
    ['--idle-timeout', 'keepAlive()', 'no output for 2 s'],
  ])('exceeding %s terminates the run as failed', async (flag, source, message) => {
    const { fixture, waitForWork } = await startRun(`writeSignal('pid', process.pid); ${source}`, flag, '2s');
    expect(await waitForWork()).toMatchObject({ state: 'failed', error: expect.stringContaining(message) });
    expect(fixture.readSignals('pid').some(isRunning)).toBe(false);
  });

  test('output resets the idle timeout', async () => {
    const { waitForWork } = await startRun(
      `for (let i = 0; i < 100; i++) { console.log(i); await sleep(50); } printResult('ok')`,
      '--idle-timeout',
      '4s',
    );
    expect(await waitForWork()).toMatchObject({ state: 'done' });
  });
});

describe('run completion', () => {
  test('a run succeeds if its process must be killed after printing a result', async () => {
    const { fixture, key, waitForWork } = await startRun(
      `process.on('SIGTERM', () => {}); writeSignal('pid', process.pid); printResult('answer'); keepAlive()`,
    );
    expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'answer' });
    await waitForExit(...fixture.readSignals('pid'));
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'done', error: null, attempts: 1 });
  });

  test('a non-zero exit code after a result does not discard the result', async () => {
    const { waitForWork } = await startRun(`printResult('answer'); process.exitCode = 3`);
    expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'answer' });
  });

  test.each(['stdout', 'stderr'])(
    'a run that exits with code 0 succeeds while a descendant keeps %s open',
    async (stream) => {
      const stdio = JSON.stringify(['ignore', stream === 'stdout' ? 1 : 'ignore', stream === 'stderr' ? 2 : 'ignore']);
      const { fixture, waitForWork } = await startRun(`
      const descendant = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: ${stdio}, detached: true });
      descendant.unref(); writeSignal('pid', descendant.pid); process.stdout.write('plain answer')`);
      expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'plain answer' });
      await waitForExit(...fixture.readSignals('pid'));
    },
  );

  test('a complete blob is accepted after the debounce delay, even if the process never exits', async () => {
    const { fixture, waitForWork } = await startRun(
      `writeSignal('pid', process.pid); process.stdout.write(JSON.stringify({ summary: 'whole', commands: [] }, null, 2)); keepAlive()`,
      '--kind',
      'blob',
    );
    expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'whole' });
    await waitForExit(...fixture.readSignals('pid'));
  });

  test('an incomplete blob is still awaited after the debounce delay', async () => {
    const { waitForWork } = await startRun(
      `process.stdout.write('{"summary": "first'); await sleep(3500); process.stdout.write(' second"}')`,
      '--kind',
      'blob',
    );
    expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'first second' });
  });

  test('a complete blob is rejected if more output follows within the debounce delay', async () => {
    const { waitForWork } = await startRun(
      `console.log('{"summary": "early"}'); await sleep(200); console.log('and more')`,
      '--kind',
      'blob',
    );
    expect(await waitForWork()).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('not one complete JSON document'),
    });
  });

  test('a complete blob is accepted if a shutdown occurs within the debounce delay', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('blob', `console.log('{"summary": "kept"}'); keepAlive()`, '--kind', 'blob');
    const companion = await fixture.startCompanion();
    const key = await fixture.addWork('blob');
    const store = fixture.openStore();
    await waitUntil(() => store.countNodes('AgentMessage') > 0);
    await companion.stop();
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'done', summary: 'kept' });
  });

  test('the error for a non-zero exit code includes the tail of stderr', async () => {
    const { waitForWork } = await startRun(`console.error('fatal error'); process.exitCode = 2`);
    expect((await waitForWork()).error).toBe('The agent exited with code 2: fatal error');
  });
});

describe('output', () => {
  /** Starts an agent that prints blocks of 1,000 lines forever, and waits until 40,000 lines are stored. */
  async function startUnboundedOutput() {
    const { fixture, key } = await startRun(`
      writeSignal('pid', process.pid);
      const block = ('y'.repeat(99) + '\\n').repeat(1000);
      for (;;) { await new Promise((resolve) => process.stdout.write(block, resolve)); writeSignal('blocks'); }`);
    const store = fixture.openStore();
    await waitUntil(() => store.countNodes('AgentMessage') > 40_000);
    return { fixture, key, store };
  }

  test('lines are split only on the newline byte, regardless of chunk boundaries', async () => {
    const { waitForWork, readMessages } = await startRun(`
      const bytes = Buffer.from('caf\\u00e9 \\u{1f331}\\n\\nline\\u2028one\\r\\nno newline');
      for (const byte of bytes) { fs.writeSync(1, Buffer.of(byte)); await sleep(2); }
      for (let i = 0; i < 3; i++) console.error('err' + i);`);
    await waitForWork();
    const readStreamLines = async (name) =>
      (await readMessages()).filter(({ stream }) => stream === name).map(({ text }) => text);
    expect(await readStreamLines('stdout')).toEqual(['café 🌱', '', 'line\u2028one', 'no newline']);
    expect(await readStreamLines('stderr')).toEqual(['err0', 'err1', 'err2']);
  });

  test('a 20 MB line is truncated without failing the run', async () => {
    const { waitForWork, readMessages } = await startRun(`console.log('x'.repeat(20e6)); printResult('after')`);
    expect(await waitForWork()).toMatchObject({ state: 'done', summary: 'after' });
    const [{ text }] = await readMessages();
    expect([text.length, text.slice(-13)]).toEqual([16 * 1024 * 1024 + 12, 'x [truncated]']);
  });

  test('every line of a burst just before exit is stored, in order', async () => {
    const { fixture, waitForWork } = await startRun(
      `console.log(Array.from({ length: 30000 }, (_, i) => i).join('\\n'))`,
    );
    await waitForWork();
    const rows = fixture.openStore().queryColumns('AgentMessage', ['seq', 'text']);
    expect(rows.map(([, seq, text]) => `${seq}:${text}`).join()).toBe(
      Array.from({ length: 30000 }, (_, i) => `${i + 1}:${i}`).join(),
    );
  });

  test('backpressure limits the number of printed lines that are not yet stored', async () => {
    const { fixture, store } = await startUnboundedOutput();
    const printedLineCount = fixture.readSignals('blocks').length * 1000;
    expect(printedLineCount - store.countNodes('AgentMessage')).toBeLessThan(10_000);
  });

  test('unbounded output does not starve a cancellation', async () => {
    const { fixture, key } = await startUnboundedOutput();
    await fixture.runJson('work', 'cancel', key);
    await waitForExit(...fixture.readSignals('pid'));
  });

  test('an agent that never reads stdin does not block on a large prompt', async () => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('no-stdin', `printResult('stdin ignored')`);
    await fixture.startCompanion();
    fixture
      .openStore()
      .createNode('WorkItem', { key: 'large', agent: 'no-stdin', prompt: 'word '.repeat(400_000), run: true });
    expect(await fixture.runJson('work', 'wait', 'large')).toMatchObject({ state: 'done', summary: 'stdin ignored' });
  });
});
