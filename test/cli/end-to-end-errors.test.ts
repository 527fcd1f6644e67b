import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';

const NOTES = { 'Diary.md': 'The garlic is up.\n', 'Plants/Garlic.md': 'Allium sativum.\n' };
const TASK = 'Errand/Work/Link the diary.md';

test.each([
  [['work', 'add', '--agent', 'linker', '--nope', 'x'], /unknown option '--nope'[^]*errand work add --help/],
  [['work', 'add', '--agent', 'nobody', 'x'], /Unknown agent "nobody"[^]*Choose one of linker/],
  [
    ['work', 'add', '--agent', 'linker', '--subject', 'Lost', 'x'],
    /Note or folder "Lost" was not found[^]*Check the spelling/,
  ],
  [['work', 'add', '--agent', 'linker', '--at', 'soon', 'x'], /Expected a time such as/],
  [['work', 'show', 'w-none'], /Unknown work item "w-none"[^]*errand work list/],
  [['--vault', 'nowhere', 'work', 'list'], /is not a directory/],
])('%j prints an actionable error without a stack trace', async (args, message) => {
  const fixture = createCliFixture();
  const { code, err } = await fixture.runCli(...args);
  expect([code, err]).toEqual([1, expect.stringMatching(message)]);
  expect(err).not.toMatch(/\n\s+at /);
  expect(await fixture.runForEnvelope(...args)).toMatchObject({
    ok: false,
    data: null,
    error: { code: expect.any(String) },
    events: expect.any(Array),
  });
  expect(await fixture.runJson('work', 'list')).toEqual([]);
});

test.each([
  ['agent: nobody', 'Unknown agent "nobody"'],
  ['agent: linker\nsubject: "[[Lost]]"', 'Note or folder "Lost" was not found'],
])('a work note with %j shows an error until it is corrected', async (properties, message) => {
  const fixture = createCliFixture(NOTES);
  await fixture.startCompanion();
  fixture.writeNote(TASK, `---\n${properties}\nrun: true\n---\nUser text.\n`);
  expect(await fixture.waitForProblem(TASK)).toContain(message);
  expect(fixture.readNote(TASK)).toContain(`${properties}\n`);
  expect(fixture.readProperties(TASK)).toMatchObject({ state: 'draft', run: false });

  fixture.setProperties(TASK, { agent: 'linker', subject: '[[Diary]]', run: true });
  expect((await fixture.waitForState(TASK, 'done')).errand_problem).toBeUndefined();
  expect(fixture.readNote(TASK)).toContain('User text.');
});

test.each([
  [`console.log('{"type":"result","summary":')`, 'not valid JSON'],
  [`console.log('{"type":"result","commands":"none"}')`, 'commands: Invalid input'],
  [`printResult('x', [{ op: 'unknown_op' }])`, 'Command 1: "op" must be one of'],
  [`printResult('x', [{ op: 'edit_note', path: 'Diary.md', old: 'absent', new: '' }])`, 'was not found in Diary.md'],
  [
    `printResult('x', [{ op: 'create_note', path: '../Out.md', content: '' }])`,
    'has a segment that is empty or starts with a dot',
  ],
])('a malformed result fails the attempt: %s', async (source, message) => {
  const fixture = createCliFixture(NOTES);
  await fixture.addScriptProvider('malformed', source);
  const key = await fixture.addWork('malformed', '--max-attempts', '1');
  await fixture.runCli('serve', '--until-idle');
  const work = await fixture.runJson('work', 'show', key);
  expect(work).toMatchObject({ state: 'failed', proposal: null, error: expect.stringContaining(message) });
  expect(fixture.readNote(work.note)).toContain('- [ ] Retry');
  expect(await fixture.runJson('agent', 'messages', key)).toHaveLength(1);
});
