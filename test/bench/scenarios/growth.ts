import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../../browser/host/chromium';
import { createWorkHistory, createHomeNote } from '../../browser/host/history';
import { Host } from '../../browser/host/host';
import { CliFixture } from '../../harness/cli-fixture';
import { generateProse, generateNotes } from '../harness/inputs';
import { readPeakMb, measureDuration } from '../harness/measure';
import { reportCostRatio } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

/** Times a task from being queued to its proposal's note, and from approving that to the last change. */
function proposeAndApply(notes, commands, verifyResult) {
  return BenchFixture.runWithNotes(notes, async (fixture) => {
    if (commands) await fixture.addScriptProvider('editor', `printResult('Changes', ${JSON.stringify(commands)})`);
    const { pid } = await fixture.startCompanion();
    await fixture.waitForIndex(Object.keys(notes).length);
    let proposal;
    const proposeMs = await measureDuration(async () => {
      const [work] = fixture.enqueueWork(commands ? 'editor' : 'linker', ['Tidy']);
      await fixture.waitForFlushedState([work], 'done');
      await fixture.waitForFlushedState([(proposal = fixture.store.requireNode(work).get('proposal'))], 'pending');
    });
    await sleep(100);
    const applyMs = await measureDuration(() => {
      fixture.setProperties(fixture.getNotePath(proposal), { approve: true });
      return fixture.waitForFlushedState([proposal], 'applied');
    });
    verifyResult(fixture);
    return { ms: proposeMs + applyMs, megabytes: readPeakMb(pid) };
  });
}

function measureLinker(size) {
  const notes = generateNotes(size);
  return proposeAndApply(notes, null, (fixture) =>
    assert(Object.keys(notes).filter((path) => /then \[\[/.test(fixture.readNote(path))).length > size * 0.8),
  );
}

function measureMove(size) {
  const linkingNotes = Object.entries(generateNotes(size)).map(([path, text]) => [path, `${text}\nUp: [[Hub]]\n`]);
  const notes = { ...Object.fromEntries(linkingNotes), 'Hub.md': generateProse(500) };
  return proposeAndApply(notes, [{ op: 'move_note', path: 'Hub.md', to: 'Maps/Centre.md' }], (fixture) =>
    assert(linkingNotes.every(([path]) => fixture.readNote(path).includes('Centre]]'))),
  );
}

function measureManyChanges(size) {
  const notes = generateNotes(size);
  const commands = Object.keys(notes).map((path) => ({ op: 'edit_note', path, old: 'See [[', new: 'Compare [[' }));
  return proposeAndApply(notes, commands, (fixture) =>
    assert(commands.every(({ path }) => fixture.readNote(path).includes('Compare [['))),
  );
}

function measureLongNote(kilobytes) {
  const [head, tail] = [generateProse(kilobytes * 500), generateProse(kilobytes * 500)];
  const command = { op: 'edit_note', path: 'Long.md', old: 'THE MIDDLE', new: 'THE CENTRE' };
  return proposeAndApply({ 'Long.md': `${head}THE MIDDLE\n${tail}` }, [command], (fixture) =>
    assert(fixture.readNote('Long.md') === `${head}THE CENTRE\n${tail}`),
  );
}

async function measureInbox(size) {
  const fixture = new CliFixture({ ...createHomeNote(), ...createWorkHistory(size) });
  const browser = await launchChromium();
  try {
    const host = await Host.open(browser, fixture.vault);
    const ms = await measureDuration(async () => {
      await host.loadPlugin();
      await host.callMethod('runCommand', 'open-inbox');
      await host.page.locator('[data-section=recent] .errand-row').first().waitFor();
    });
    const devTools = await host.page.context().newCDPSession(host.page);
    await devTools.send('HeapProfiler.collectGarbage');
    const { usedSize } = await devTools.send('Runtime.getHeapUsage');
    await host.close();
    assert.deepEqual(host.pageErrors, []);
    return { ms, megabytes: usedSize / 2 ** 20 };
  } finally {
    await Promise.all([browser.close(), fixture.close()]);
  }
}

for (const [name, size, measureAtSize] of [
  ['linker on 2,000 notes', 2000, measureLinker],
  ['`move_note` with 1,000 backlinks', 1000, measureMove],
  ['A proposal of 500 changes', 500, measureManyChanges],
  ['An edit to a 2 MB note', 2000, measureLongNote],
  ['The inbox with 5,000 tasks', 5000, measureInbox],
]) {
  const [small, large] = [await measureAtSize(size / 10), await measureAtSize(size)];
  reportCostRatio(`${name}: time`, large.ms, 'ms', 'a tenth the size', small.ms, 10);
  reportCostRatio(`${name}: memory`, large.megabytes, 'MB', 'a tenth the size', small.megabytes, 10);
}
