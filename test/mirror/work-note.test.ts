import { describe, expect, test } from 'vitest';
import { splitNote } from '../../shared/markdown/frontmatter';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { TASK_PATH, createReplacer, editAndSync, getSubjectPath, saveAndSync } from './scenarios';

const TWO_LINE_TASK = '---\nagent: linker\nrun: true\n---\nFirst line\nand the second\n';

describe.each([
  '---\nagent: linker\nsubject: [[Caf\u00e9, bar]]\nrun: yes\n---\nGo on\n',
  '\ufeff---\r\nRun: "true"\r\nSubject: "[[Cafe\u0301, bar|the café]]"\r\nAgent: Linker\r\n---\r\nGo on',
  '---\n{"agent": "linker", "run": true, "subject": ["[[café, bar]]"]}\n---\n\nGo on\n',
])('the new work note %j', (text) => {
  const subjectPath = 'In/Cafe\u0301, bar.md';

  async function startTask() {
    const fixture = await createMirrorFixture({ [subjectPath]: '' });
    await saveAndSync(fixture, TASK_PATH, text);
    return fixture;
  }

  test('starts one run on its subject', async () => {
    const fixture = await startTask();
    expect(fixture.runs.map(({ prompt }) => prompt)).toEqual(['Go on']);
    expect(getSubjectPath(fixture, fixture.runs[0])).toBe(subjectPath);
  });

  test('is cancelled by state: canceled', async () => {
    const fixture = await startTask();
    await editAndSync(fixture, TASK_PATH, createReplacer('state: running', 'state: canceled'));
    expect(fixture.readProperties(TASK_PATH).state).toBe('cancelled');
  });
});

test.each(['run:', 'First', 'line', 'and'])(
  'a new work note that is briefly truncated before %j becomes one task with the complete prompt',
  async (word) => {
    const fixture = await createMirrorFixture();
    fixture.writeNote(TASK_PATH, TWO_LINE_TASK.slice(0, TWO_LINE_TASK.indexOf(word)));
    await fixture.advanceTime(500);
    await saveAndSync(fixture, TASK_PATH, TWO_LINE_TASK);
    expect(fixture.runs.filter(({ isRunning }) => isRunning).map(({ prompt }) => prompt)).toEqual([
      'First line\nand the second',
    ]);
    expect(fixture.listNotes('Errand/Work')).toEqual([TASK_PATH]);
  },
);

test('---js frontmatter is never evaluated', async () => {
  const script = '---js\n{ agent: "linker", run: (globalThis.evaluated = true) }\n---\nGo\n';
  const fixture = await createMirrorFixture({ [TASK_PATH]: script, 'A.md': script, 'Errand/Agents/A.md': script });
  fixture.index.refreshSync();
  expect([globalThis.evaluated, fixture.runs]).toEqual([undefined, []]);
  expect(fixture.readNote(TASK_PATH).startsWith(script)).toBe(true);
});

test('temporarily invalid frontmatter does not change the prompt', async () => {
  const fixture = await createMirrorFixture({ [TASK_PATH]: TWO_LINE_TASK });
  const originalText = fixture.readNote(TASK_PATH);
  await editAndSync(fixture, TASK_PATH, createReplacer('agent: linker', 'agent: [linker'));
  await editAndSync(fixture, TASK_PATH, createReplacer('agent: [linker', 'agent: linker'));
  expect(splitNote(fixture.readNote(TASK_PATH)).body).toBe(splitNote(originalText).body);
});

test.each([
  ['run: &a true\nmine: *a', 'without corrupting'],
  ['run: &a [*a]', 'is a circular reference'],
])('a work note with the YAML aliases %j reports a problem instead of running', async (yaml, message) => {
  const fixture = await createMirrorFixture({ [TASK_PATH]: `---\nagent: linker\n${yaml}\n---\nGo\n` });
  await fixture.advanceTime();
  expect(fixture.runs).toEqual([]);
  expect(fixture.readNote(TASK_PATH)).toContain(yaml);
  expect(fixture.readNote(TASK_PATH)).toContain(message);
});
