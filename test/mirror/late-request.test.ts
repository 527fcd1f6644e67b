import { describe, expect, test, vi } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { saveAndSync, TASK_PATH } from './scenarios';

const HOUR_MS = 3_600_000;
const PROMPT = 'Sumarise chapter 1 of the diary';
const FIXED_PROMPT = 'Summarise chapter 1 of the diary';
const formatRequest = (prompt, properties = '') => `---\nagent: linker\n${properties}run: true\n---\n${prompt}\n`;
const listPrompts = (fixture) => fixture.ontology.queryNodes('WorkItem').map((work) => work.get('prompt'));

/** Starts work from `PROMPT`. Unless `ageMs` is null, finishes it and advances the clock by `ageMs`. */
async function createWork(ageMs) {
  const fixture = await createMirrorFixture({ 'A.md': 'One\n' });
  fixture.writeNote(TASK_PATH, formatRequest(PROMPT));
  await fixture.advanceTime(500);
  if (ageMs === null) return fixture;
  fixture.runs[0].finish('Done');
  await fixture.advanceTime(500);
  vi.setSystemTime(Date.now() + ageMs);
  return fixture;
}

describe('a request that is saved again', () => {
  test.each([
    [FIXED_PROMPT, null],
    [`${PROMPT}.`, null],
    [FIXED_PROMPT, 2000],
    [`${PROMPT}, and list every person that it mentions by name`, 2000],
    [FIXED_PROMPT, 5 * HOUR_MS],
    [PROMPT, 100 * HOUR_MS],
  ])('as %j is an edit (ms since the work finished: %s)', async (prompt, ageMs) => {
    const fixture = await createWork(ageMs);
    await saveAndSync(fixture, TASK_PATH, formatRequest(prompt));
    expect([listPrompts(fixture), fixture.runs.length]).toEqual([[prompt], 1]);
    expect(fixture.readProperties(TASK_PATH).state).toBe(ageMs === null ? 'running' : 'done');
  });

  test.each([
    ['Translate the plans', '', 2000],
    ['Sumarise chapter 2 of the diary', '', HOUR_MS],
    [PROMPT, 'subject: "[[A]]"\n', HOUR_MS],
    [FIXED_PROMPT, '', 100 * HOUR_MS],
  ])('as %j with the properties %j is new work (ms since the work finished: %s)', async (prompt, properties, ageMs) => {
    const fixture = await createWork(ageMs);
    await saveAndSync(fixture, TASK_PATH, formatRequest(prompt, properties));
    expect(fixture.runs.map((run) => run.prompt)).toEqual([PROMPT, prompt]);
  });

  test('is an edit if it was saved early and is delivered days later', async () => {
    const fixture = await createWork(100 * HOUR_MS);
    fixture.writeNote(TASK_PATH, formatRequest(FIXED_PROMPT), 100 * HOUR_MS);
    await fixture.advanceTime();
    expect(listPrompts(fixture)).toEqual([FIXED_PROMPT]);
  });

  test('runs once as new work after errand_id is deleted, as its message says', async () => {
    const fixture = await createWork(2000);
    await saveAndSync(fixture, TASK_PATH, formatRequest(FIXED_PROMPT));
    expect(fixture.readProperties(TASK_PATH).errand_problem).toContain('delete errand_id and check run');
    fixture.setProperties(TASK_PATH, { errand_id: undefined, run: true });
    const requestText = fixture.readNote(TASK_PATH);
    await fixture.advanceTime();
    await saveAndSync(fixture, TASK_PATH, requestText);
    expect(fixture.runs.map((run) => run.prompt)).toEqual([PROMPT, FIXED_PROMPT]);
  });

  test('is new work after the finished note was deleted', async () => {
    const fixture = await createWork(2000);
    fixture.removeFile(TASK_PATH);
    await fixture.advanceTime();
    await saveAndSync(fixture, TASK_PATH, formatRequest(PROMPT));
    expect(fixture.runs).toHaveLength(2);
  });

  test('under a conflict name is an edit', async () => {
    const fixture = await createWork(2000);
    await saveAndSync(fixture, 'Errand/Work/Task.sync-conflict-20270102-103000-ABC.md', formatRequest(FIXED_PROMPT));
    expect([listPrompts(fixture), fixture.listNotes('Errand/Work')]).toEqual([[FIXED_PROMPT], [TASK_PATH]]);
  });

  test('under a numbered name is reported as a copy', async () => {
    const fixture = await createWork(2000);
    await saveAndSync(fixture, 'Errand/Work/Task 2.md', formatRequest(FIXED_PROMPT));
    expect([fixture.runs.length, fixture.readProperties('Errand/Work/Task 2.md').errand_ignored]).toEqual([1, true]);
  });

  test('at the old path of a moved note is reported as a copy', async () => {
    const fixture = await createWork(2000);
    fixture.moveFile(TASK_PATH, 'Errand/Work/Moved.md');
    await fixture.advanceTime();
    await saveAndSync(fixture, TASK_PATH, formatRequest(FIXED_PROMPT));
    expect([fixture.runs.length, fixture.readProperties(TASK_PATH).errand_ignored]).toEqual([1, true]);
  });
});
