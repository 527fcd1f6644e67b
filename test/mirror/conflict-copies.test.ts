import { describe, expect, test } from 'vitest';
import { setProperties } from '../../shared/markdown/frontmatter';
import { createMirrorFixture } from '../harness/mirror-fixture';
import {
  createFinishedWork,
  createPendingProposal,
  createReplacer,
  editAndSync,
  listReplies,
  readTrailingText,
  saveAndSync,
  TASK_PATH,
  TASK_TEXT,
} from './scenarios';

const getCopyPath = (path, suffix = '.sync-conflict-20270102-103000-ABC') => path.replace('.md', `${suffix}.md`);
const COPY_PATH = getCopyPath(TASK_PATH);

function expectTrashed(fixture, path) {
  expect([fixture.hasFile(path), fixture.hasFile(`.trash/${path.split('/').at(-1)}`)]).toEqual([false, true]);
}

async function startTask() {
  const fixture = await createMirrorFixture({ [TASK_PATH]: TASK_TEXT });
  await fixture.advanceTime();
  return { fixture, runningText: fixture.readNote(TASK_PATH) };
}

describe('a control in a conflict copy', () => {
  test.each([
    ' (Conflicted copy phone 202701021030)',
    '.sync-conflict-20270102-103000-ABC',
    " (Jo's conflicted copy 2027-01-02)",
    ' (conflicted copy 2027-01-02 103000)',
    ' 2',
    ' (1)',
    '-LAPTOP',
  ])('named "Name%s.md" is applied', async (suffix) => {
    const { fixture, proposalPath, approvedText } = await createPendingProposal();
    await saveAndSync(fixture, getCopyPath(proposalPath, suffix), approvedText);
    expect(fixture.readNote('A.md')).toBe('One\nTwo\n');
    expectTrashed(fixture, getCopyPath(proposalPath, suffix));
  });

  test('is applied at the next start if the companion is stopped', async () => {
    const { fixture, runningText } = await startTask();
    await fixture.stop();
    fixture.writeNote(COPY_PATH, setProperties(runningText, { cancel: true }));
    await fixture.start();
    await fixture.advanceTime();
    expect(fixture.readProperties(TASK_PATH).state).toBe('cancelled');
  });

  test('is not applied again when the copy is delivered again', async () => {
    const { fixture, runningText } = await startTask();
    const cancelledText = setProperties(runningText, { cancel: true });
    await saveAndSync(fixture, COPY_PATH, cancelledText);
    await fixture.triggerControl(TASK_PATH, 'retry');
    await saveAndSync(fixture, COPY_PATH, cancelledText);
    expect([fixture.runs.length, fixture.readProperties(TASK_PATH).state]).toEqual([2, 'running']);
  });

  test('is ignored if the original has the opposite decision', async () => {
    const { fixture, proposalPath, approvedText } = await createPendingProposal();
    fixture.writeNote(getCopyPath(proposalPath), approvedText);
    expect(await fixture.triggerControl(proposalPath, 'reject')).toBe('rejected');
    expect(fixture.readProperties(proposalPath).errand_problem).toContain('"Approve" was ignored');
  });

  test('is not applied while the copy is truncated', async () => {
    const { fixture, proposalPath, approvedText } = await createPendingProposal();
    await saveAndSync(fixture, getCopyPath(proposalPath), approvedText.slice(0, approvedText.indexOf('+ Two')));
    expect([fixture.readNote('A.md'), fixture.hasFile(getCopyPath(proposalPath))]).toEqual(['One\n', true]);
  });
});

describe('text in a conflict copy', () => {
  test('is sent once as the reply if run is checked', async () => {
    const { fixture } = await createFinishedWork();
    const text = `${setProperties(fixture.readNote(TASK_PATH), { run: true })}\nAnd the rest\n`;
    await saveAndSync(fixture, COPY_PATH, text);
    fixture.runs[1].finish('Done again');
    await saveAndSync(fixture, COPY_PATH, text);
    expect([listReplies(fixture), readTrailingText(fixture, TASK_PATH)]).toEqual([['And the rest'], '']);
  });

  test('is added to the original once', async () => {
    const { fixture, proposalPath } = await createPendingProposal();
    const text = `${setProperties(fixture.readNote(proposalPath), { mine: 7 })}\nat the end\n`
      .replace('## 1 change', '## 1 change\nin the list')
      .replace('%% errand:generated', 'at the start\n\n$&');
    for (let count = 0; count < 2; count++) await saveAndSync(fixture, getCopyPath(proposalPath), text);
    expect(readTrailingText(fixture, proposalPath)).toBe('at the start\n\nin the list\n\nat the end');
    expect(fixture.readProperties(proposalPath).mine).toBe(7);
    expectTrashed(fixture, getCopyPath(proposalPath));
  });

  test.each(['feedback', 'mine'])('keeps the copy if %s has another value in the original', async (name) => {
    const { fixture, proposalPath } = await createPendingProposal();
    const pendingText = fixture.readNote(proposalPath);
    fixture.setProperties(proposalPath, { [name]: 'desktop' });
    await saveAndSync(fixture, getCopyPath(proposalPath), setProperties(pendingText, { [name]: 'phone' }));
    expect(fixture.readProperties(getCopyPath(proposalPath))).toMatchObject({ [name]: 'phone', errand_ignored: true });
    expect(fixture.readProperties(proposalPath)).toMatchObject({
      [name]: 'desktop',
      errand_problem: expect.stringContaining(`"${name}"`),
    });
  });

  test('is imported after the original becomes valid', async () => {
    const { fixture, runningText } = await startTask();
    fixture.editNote(TASK_PATH, createReplacer('agent: linker', 'agent: [linker'));
    await saveAndSync(fixture, COPY_PATH, `${runningText}\nFrom the phone\n`);
    await editAndSync(fixture, TASK_PATH, createReplacer('agent: [linker', 'agent: linker'));
    await fixture.advanceTime(11_000);
    expect(readTrailingText(fixture, TASK_PATH)).toBe('From the phone');
  });
});

describe("the companion's version under the conflict name", () => {
  test('is trashed, and the control in the other version is applied', async () => {
    const { fixture, runningText } = await startTask();
    fixture.moveFile(TASK_PATH, COPY_PATH);
    await fixture.advanceTime(200);
    await saveAndSync(fixture, TASK_PATH, setProperties(runningText, { cancel: true }));
    expect(fixture.readProperties(TASK_PATH).state).toBe('cancelled');
    expectTrashed(fixture, COPY_PATH);
  });

  test.each([false, true])('keeps the edits of both devices (rewritten since: %s)', async (isRewritten) => {
    const { fixture, runningText } = await startTask();
    await saveAndSync(fixture, TASK_PATH, `${runningText.replace('\nGo on', '\nPlease. Go on')}\nMy remark\n`);
    if (isRewritten) fixture.runs[0].finish('Done');
    await fixture.advanceTime();
    fixture.moveFile(TASK_PATH, COPY_PATH);
    await saveAndSync(fixture, TASK_PATH, runningText.replace('\nGo on', '\nGo on now'));
    expect(fixture.readNote(TASK_PATH)).toContain('---\nPlease. Go on now\n');
    expect(readTrailingText(fixture, TASK_PATH)).toBe('My remark');
    expectTrashed(fixture, COPY_PATH);
  });
});
