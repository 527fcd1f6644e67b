import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { setProperties } from '../../shared/markdown/frontmatter';
import {
  APPEND_COMMAND,
  createPendingProposal,
  createProposalAndTask,
  getSubjectPath,
  HOME_PATH,
  saveAndSync,
  TASK_PATH,
  TASK_TEXT,
} from './scenarios';

test.each([false, true])('moved notes and folders are tracked (companion stopped: %s)', async (isStopped) => {
  const { fixture, proposalPath } = await createPendingProposal({
    notes: { 'In/B.md': 'One\n', [TASK_PATH]: TASK_TEXT.replace('run:', 'subject: In/\nrun:') },
    commands: [{ ...APPEND_COMMAND, path: 'In/B.md' }],
  });
  if (isStopped) await fixture.stop();
  fixture.moveFile(proposalPath, 'Inbox/Mine.md');
  fixture.moveFile('In', 'Out');
  fixture.moveFile('Errand/Work', 'Errand/Jobs');
  if (isStopped) await fixture.start();
  expect(await fixture.triggerControl('Inbox/Mine.md', 'approve')).toBe('applied');
  expect(await fixture.triggerControl('Errand/Jobs/Task.md', 'cancel')).toBe('cancelled');
  expect(fixture.readNote('Out/B.md')).toBe('One\nTwo\n');
  expect([fixture.listNotes('Errand/Proposals'), fixture.listNotes('Errand/Work')]).toEqual([[], []]);
  await fixture.index.refreshAsync();
  expect(getSubjectPath(fixture, fixture.runs[0])).toBe('Out');
});

test('after Errand/ is deleted, only the notes of open items are recreated', async () => {
  const { fixture, proposalPath } = await createProposalAndTask();
  await fixture.triggerControl(await fixture.createProposal([{ op: 'trash_note', path: 'A.md' }]), 'reject');
  fixture.removeFile('Errand');
  await fixture.advanceTime();
  await fixture.stop();
  await fixture.start();
  const paths = fixture.listNotes('Errand').filter((path) => !path.includes('Transcripts'));
  expect(paths).toEqual(['Errand/Errand.base', HOME_PATH, proposalPath, TASK_PATH]);
  expect(fixture.readNote(TASK_PATH)).toContain('Go on');
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
});

test('writes are deferred while the vault is unmounted', async () => {
  const { fixture, proposalPath } = await createProposalAndTask();
  const unmountedDirectory = `${fixture.vault} unmounted`;
  fs.renameSync(fixture.vault, unmountedDirectory);
  fixture.runs[0].finish('Done meanwhile');
  await fixture.advanceTime(30_000);
  expect(fs.existsSync(fixture.vault)).toBe(false);
  fixture.isDroppingEvents = true;
  fs.renameSync(unmountedDirectory, fixture.vault);
  await fixture.advanceTime(11_000);
  fixture.isDroppingEvents = false;
  expect(fixture.readNote(TASK_PATH)).toContain('Done meanwhile');
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
});

describe('a note that is not valid UTF-8', () => {
  const INVALID_BYTES = Buffer.from([0xff, 0xfe]);

  /** Overwrites the note of a running task with `INVALID_BYTES`, then finishes the task. */
  async function corruptTaskNote() {
    const { fixture, proposalPath } = await createProposalAndTask();
    const validText = fixture.readNote(TASK_PATH);
    await saveAndSync(fixture, TASK_PATH, INVALID_BYTES);
    fixture.runs[0].finish('Done meanwhile');
    await fixture.advanceTime();
    return { fixture, proposalPath, validText };
  }

  test('is not overwritten', async () => {
    const { fixture } = await corruptTaskNote();
    expect(fs.readFileSync(fixture.getFilePath(TASK_PATH))).toEqual(INVALID_BYTES);
  });

  test('does not block other notes', async () => {
    const { fixture, proposalPath } = await corruptTaskNote();
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  });

  test('is reported in Home.md until it is valid again', async () => {
    const { fixture, validText } = await corruptTaskNote();
    expect(fixture.readNote(HOME_PATH)).toContain('not valid UTF-8');
    await saveAndSync(fixture, TASK_PATH, validText);
    expect(fixture.readNote(HOME_PATH)).not.toContain('not valid UTF-8');
    expect(fixture.readProperties(TASK_PATH).state).toBe('done');
  });
});

test('a linter that rewrites every note causes no write loop', async () => {
  const { fixture, proposalPath, approvedText } = await createProposalAndTask();
  fixture.writeNote(proposalPath.replace('.md', ' 1.md'), approvedText);
  const lintNote = (text, iteration) =>
    setProperties(text, { modified: iteration, feedback: undefined, errand_problem: undefined })
      .replace(/^- /gm, '* ')
      .replace(/\n{2,}/g, '\n');
  await fixture.advanceTime();
  for (let iteration = 0; iteration < 3; iteration++) {
    for (const path of fixture.listNotes('Errand').filter((path) => path.endsWith('.md')))
      fixture.editNote(path, (text) => lintNote(text, iteration));
    const lintedSignatures = fixture.readFileSignatures();
    await fixture.advanceTime();
    expect(fixture.readFileSignatures()).toEqual(lintedSignatures);
  }
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
});

test('the scan detects edits whose watcher events were dropped', async () => {
  const { fixture, proposalPath, approvedText } = await createProposalAndTask();
  fixture.isDroppingEvents = true;
  fixture.writeNote(proposalPath, approvedText);
  fixture.writeNote('Errand/Work/Other.md', TASK_TEXT);
  await fixture.advanceTime(11_000);
  expect([fixture.readNote('A.md'), fixture.runs.length]).toEqual(['One\nTwo\n', 2]);
  await fixture.advanceTime(10_000);
  fixture.setProperties(proposalPath, { undo: true });
  await fixture.advanceTime(11_000);
  expect(fixture.readNote('A.md')).toBe('One\n');
});
