import { describe, expect, test } from 'vitest';
import { setProperties } from '../../shared/markdown/frontmatter';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { createProposalAndTask, HOME_PATH, saveAndSync, TASK_PATH, TASK_TEXT } from './scenarios';

const COPY_PATH = 'Errand/Work/Task 2.md';
const listPrompts = (fixture) => fixture.runs.map(({ prompt }) => prompt);

describe('a copy', () => {
  test.each([' 1', ' 2', ' (1)', '-LAPTOP'])(
    'named "Name%s.md" that equals its original is reported as ignored',
    async (suffix) => {
      const { fixture, proposalPath } = await createProposalAndTask();
      const copyPaths = [proposalPath, TASK_PATH].map((path) => path.replace('.md', `${suffix}.md`));
      fixture.writeNote(copyPaths[0], fixture.readNote(proposalPath));
      await saveAndSync(fixture, copyPaths[1], TASK_TEXT);
      expect([fixture.readNote('A.md'), fixture.runs.length]).toEqual(['One\n', 1]);
      for (const path of copyPaths)
        expect(fixture.readProperties(path)).toMatchObject({
          errand_problem: expect.stringContaining('This note is ignored'),
          errand_ignored: true,
        });
      expect(fixture.readNote(HOME_PATH).match(/This note is ignored/g)).toHaveLength(2);
    },
  );

  test('with a different prompt is new work', async () => {
    const { fixture } = await createProposalAndTask();
    await saveAndSync(fixture, COPY_PATH, TASK_TEXT.replace('Go on', 'Stop'));
    expect(listPrompts(fixture)).toEqual(['Go on', 'Stop']);
  });

  test('with errand_id deleted is new work', async () => {
    const { fixture } = await createProposalAndTask();
    await saveAndSync(
      fixture,
      COPY_PATH,
      setProperties(fixture.readNote(TASK_PATH), { errand_id: undefined, run: true }),
    );
    expect(listPrompts(fixture)).toEqual(['Go on', 'Go on']);
  });

  test('outside Errand/ is reported only in Home.md', async () => {
    const { fixture, approvedText } = await createProposalAndTask();
    await saveAndSync(fixture, 'Forged.md', approvedText);
    expect(fixture.readUserFiles()).toEqual({ 'A.md': 'One\n', 'Forged.md': approvedText });
    expect(fixture.readNote(HOME_PATH)).toContain('[[Forged]]: This note is ignored: it has the same errand_id as');
  });
});

describe('errand_ignored', () => {
  async function createIgnoredCopy() {
    const { fixture } = await createProposalAndTask();
    await saveAndSync(fixture, COPY_PATH, fixture.readNote(TASK_PATH));
    expect(fixture.readProperties(COPY_PATH).errand_ignored).toBe(true);
    return fixture;
  }

  function expectRunningWithoutProblem(fixture, path) {
    expect(fixture.readProperties(path).state).toBe('running');
    expect(fixture.readNote(path)).not.toMatch(/errand_ignored|errand_problem|\[!failure]/);
  }

  test('is not set on the original of a copy', async () => {
    expectRunningWithoutProblem(await createIgnoredCopy(), TASK_PATH);
  });

  test('is removed when the copy replaces the original', async () => {
    const fixture = await createIgnoredCopy();
    fixture.moveFile(COPY_PATH, TASK_PATH);
    await fixture.advanceTime();
    expectRunningWithoutProblem(fixture, TASK_PATH);
  });

  test('is removed when the copy is imported as new work', async () => {
    const fixture = await createIgnoredCopy();
    fixture.setProperties(COPY_PATH, { errand_id: undefined, run: true });
    await fixture.advanceTime();
    expectRunningWithoutProblem(fixture, COPY_PATH);
  });

  test('is not set for an invalid property value', async () => {
    const { fixture, proposalPath } = await createProposalAndTask();
    fixture.setProperties(proposalPath, { approve: 'maybe' });
    await fixture.advanceTime();
    expect(fixture.readProperties(proposalPath)).toHaveProperty('errand_problem');
    expect(fixture.readProperties(proposalPath)).not.toHaveProperty('errand_ignored');
  });
});

test('notes from another store are reported as ignored', async () => {
  const { fixture, proposalPath, approvedText } = await createProposalAndTask();
  await fixture.stop();
  fixture.storeFile += '.new';
  fixture.writeNote(proposalPath, approvedText);
  fixture.setProperties(TASK_PATH, { run: true });
  await fixture.start();
  await fixture.advanceTime();
  expect([fixture.readNote('A.md'), fixture.ontology.countNodes('WorkItem')]).toEqual(['One\n', 0]);
  for (const path of [proposalPath, TASK_PATH])
    expect(fixture.readProperties(path).errand_problem).toContain('its errand_id is not in the store');
});

test('a note that requests nothing loses its problem callout once its frontmatter is fixed', async () => {
  const fixture = await createMirrorFixture();
  const path = 'Errand/Work/Ideas.md';
  fixture.writeNote(path, '---\ntitle: a: b\n---\nIdeas\n');
  await fixture.advanceTime();
  expect(fixture.readNote(path)).toContain('Invalid frontmatter');

  fixture.editNote(path, (text) => text.replace('a: b', 'a'));
  await fixture.advanceTime();
  expect(fixture.readNote(path)).toBe('---\ntitle: a\n---\nIdeas\n');
});
