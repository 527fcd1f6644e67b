import { renameSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { clickButton, expectVisibleText, openVault, readDecisions } from './fixture';
import { createHomeNote, createPendingProposalNotes, getProposalPath } from './host/history';

const DIARY = 'The garlic is up.\n\nThe beans are not.\n';
const createEdit = (old, replacement, path = 'Diary.md') => ({ op: 'edit_note', path, old, new: replacement });
const TWO_EDITS = [createEdit('is up', 'is tall'), createEdit('are not', 'are late')];

/** Returns a set-up function that starts the companion and creates proposals P1, P2, ..., one per command list. */
const createProposalSetup =
  (...commandLists) =>
  async (fixture) => {
    const companion = await fixture.startCompanion();
    const paths = [];
    for (const commands of commandLists)
      paths.push((await fixture.createProposal(commands, `P${paths.length + 1}`)).note);
    await waitUntil(() => paths.every((path) => fixture.hasFile(path)));
    return { companion, paths };
  };

test('the review view shows a word diff of each pending change', async () => {
  const { fixture, inbox, review } = await openVault({ 'Diary.md': DIARY }, createProposalSetup(TWO_EDITS));
  await clickButton(inbox, 'P1');
  await expectVisibleText(review, '2 of 2 changes');
  expect(await review.locator('del, ins').allTextContents()).toEqual(['up', 'tall', 'not', 'late']);
  expect(fixture.readNote('Diary.md')).toBe(DIARY);
});

/** Approves the first of two changes in the review view, and waits until it is applied. */
async function approveFirstChange() {
  const context = await openVault({ 'Diary.md': DIARY }, createProposalSetup(TWO_EDITS));
  await clickButton(context.inbox, 'P1');
  await context.review.getByLabel('Include change 2').uncheck();
  await clickButton(context.review, 'Approve');
  await context.fixture.waitForState(context.prepared.paths[0], 'applied');
  return context;
}

test('Approve applies only the checked changes', async () => {
  const { fixture, review } = await approveFirstChange();
  expect(fixture.readNote('Diary.md')).toBe('The garlic is tall.\n\nThe beans are not.\n');
  await expectVisibleText(review, '(excluded)');
});

test('Undo restores the note', async () => {
  const { fixture, review } = await approveFirstChange();
  await clickButton(review, 'Undo');
  await expectVisibleText(review, 'Undone');
  expect(fixture.readNote('Diary.md')).toBe(DIARY);
});

test('Approve in the toolbar respects a change that was unchecked in an unsaved editor', async () => {
  const { fixture, host, toolbar, prepared } = await openVault({ 'Diary.md': DIARY }, createProposalSetup(TWO_EDITS));
  await host.openNote(prepared.paths[0]);
  await host.callMethod('editWithoutSaving', '- [x] **1.**', '- [ ] **1.**');
  await clickButton(toolbar, 'Approve');
  await expectVisibleText(toolbar, 'Applied');
  expect(fixture.readNote('Diary.md')).toBe('The garlic is up.\n\nThe beans are late.\n');
});

test('feedback on a proposal, opened from its target note, produces a revised proposal', async () => {
  const { fixture, host, toolbar, review, dialog, getRows } = await openVault(
    { 'Diary.md': DIARY },
    async (fixture) => {
      await fixture.addScriptProvider(
        'editor',
        `const word = readRequest().prompt.includes('Say "high": #1') ? 'high' : 'tall';
      printResult('Make it ' + word, [{ op: 'edit_note', path: 'Diary.md', old: 'is up', new: 'is ' + word }]);`,
      );
      await fixture.startCompanion();
    },
  );
  await host.openNote('Diary.md');
  await fixture.addWork('editor');
  await expectVisibleText(toolbar, 'editor proposes changes to this note');
  await clickButton(toolbar, 'Review');
  await clickButton(review, 'Ask for changes');
  await dialog.getByRole('textbox').fill('Say "high": #1');
  await clickButton(dialog, 'Send feedback');
  await expectVisibleText(review, 'Superseded');
  await clickButton(getRows('waiting'), 'Approve: Make it high');
  await waitUntil(() => fixture.readNote('Diary.md').includes('is high'));
  expect(await host.getNotices()).toContain('editor proposes: Make it tall');
});

test('Take theirs in the toolbar resolves a conflict', async () => {
  const { fixture, toolbar, getRows } = await openVault({ 'Diary.md': DIARY }, createProposalSetup(TWO_EDITS));
  fixture.writeOldNote('Diary.md', DIARY.replace('is up', 'has bolted'));
  await clickButton(getRows('waiting'), 'Approve: P1');
  await clickButton(getRows('waiting').filter({ hasText: 'Conflict' }), 'Review: P1');
  await clickButton(toolbar, 'Take theirs');
  await waitUntil(() => fixture.readNote('Diary.md') === 'The garlic has bolted.\n\nThe beans are late.\n');
});

test('a duplicate of a proposal has no decision buttons', async () => {
  const { fixture, host, toolbar, getRows, prepared } = await openVault(
    { 'Diary.md': DIARY },
    createProposalSetup(TWO_EDITS),
  );
  const [path] = prepared.paths;
  const copyPath = path.replace('.md', ' duplicate.md');
  fixture.writeOldNote(copyPath, fixture.readNote(path));
  await expectVisibleText(getRows('attention'), 'it has the same errand_id');
  expect(await getRows('attention').getByRole('button').allTextContents()).toEqual(['P1']);
  await host.openNote(path);
  await expectVisibleText(toolbar, 'Approve');
  await host.openNote(copyPath);
  await waitUntil(async () => (await toolbar.getByRole('button').count()) === 0);
});

test('the review view follows a moved proposal note, not a copy with the same errand_id', async () => {
  const { fixture, host, inbox, review, getRows, prepared } = await openVault(
    { 'Diary.md': DIARY },
    createProposalSetup(TWO_EDITS),
  );
  const [path] = prepared.paths;
  await clickButton(inbox, 'P1');
  fixture.writeOldNote(path.replace('.md', ' duplicate.md'), fixture.readNote(path));
  await expectVisibleText(getRows('attention'), 'it has the same errand_id');

  renameSync(fixture.getFilePath(path), fixture.getFilePath('Errand/Moved.md'));
  await waitUntil(async () => (await fixture.runJson('proposal', 'list'))[0].note === 'Errand/Moved.md');
  await host.syncFiles([path, 'Errand/Moved.md']);
  await clickButton(review, 'Approve');
  await fixture.waitForState('Errand/Moved.md', 'applied');
});

test('a decision made while the companion is stopped is applied when it starts', async () => {
  const { fixture, page, inbox, getRows, prepared } = await openVault(
    { 'Diary.md': DIARY },
    createProposalSetup(TWO_EDITS),
  );
  await prepared.companion.stop();
  await expectVisibleText(inbox, 'Companion not running');
  await clickButton(inbox, 'Approve: P1');
  await expectVisibleText(getRows('waiting'), 'Approve: sent');
  await expectVisibleText(page.locator('.errand-status'), /^companion not running$/);
  await fixture.startCompanion();
  await expectVisibleText(getRows('recent'), 'Applied');
  expect(fixture.readNote('Diary.md')).toContain('is tall');
});

test('Withdraw clears a sent decision while the companion is stopped', async () => {
  const notes = { ...createPendingProposalNotes({}), ...createHomeNote({ errand_companion: 'stopped' }) };
  const { fixture, inbox, getRows } = await openVault(notes);
  await clickButton(inbox, 'Reject: P1');
  await expectVisibleText(getRows('waiting'), 'Reject: sent');
  await clickButton(inbox, 'Withdraw');
  await clickButton(inbox, 'Approve: P1');
  await expectVisibleText(getRows('waiting'), 'Approve: sent');
  expect(fixture.readProperties(getProposalPath('P1'))).toMatchObject({ approve: true, reject: false });
});

test('a sent decision shows a warning after two minutes without a response', async () => {
  const { fixture, inbox, getRows } = await openVault(createPendingProposalNotes({}));
  await clickButton(inbox, 'Approve: P1');
  await expectVisibleText(getRows('waiting'), 'Approve: sent');
  expect(await inbox.textContent()).not.toContain('No response');
  const mtime = new Date(Date.now() - 121_000);
  utimesSync(fixture.getFilePath(getProposalPath('P1')), mtime, mtime);
  await expectVisibleText(getRows('waiting'), 'Check that the companion and sync are running on study-pc');
});

test('a decision is rejected if the diff changed after it was rendered', async () => {
  const { fixture, host, inbox, review } = await openVault(createPendingProposalNotes({}));
  await clickButton(inbox, 'P1');
  await expectVisibleText(review.locator('ins'), 'new');
  fixture.editNote(getProposalPath('P1'), (text) => text.replace('+ new', '+ swapped'));
  await expectVisibleText(review, 'This proposal changed after you opened it');
  expect(await review.locator('ins').textContent()).toBe('new');

  await clickButton(review, 'Approve');
  await expectVisibleText(review.locator('ins'), 'swapped');
  expect(await host.getNotices()).toEqual([expect.stringContaining('Decision not submitted')]);
  expect(readDecisions(fixture)).toEqual([null]);
});

/** Opens the first of three pending proposals in the review view. */
async function openReviewQueue() {
  const context = await openVault(createPendingProposalNotes({}, {}, {}));
  const expectTitle = (title) => expectVisibleText(context.review.locator('h2'), title);
  await context.host.callMethod('runCommand', 'review-next');
  await expectTitle('P1');
  return { ...context, expectTitle };
}

test('a held key decides only one proposal', async () => {
  const { fixture, page, expectTitle } = await openReviewQueue();
  await page.keyboard.down('a');
  await expectTitle('P2');
  await page.keyboard.down('a');
  await page.keyboard.up('a');
  await page.keyboard.press('j');
  await expectTitle('P3');
  await page.keyboard.press('r');
  await waitUntil(() => readDecisions(fixture)[2]);
  expect(readDecisions(fixture)).toEqual(['approve', null, 'reject']);
});

test('the second click of a double click does not decide the next proposal', async () => {
  const { fixture, page, review, expectTitle } = await openReviewQueue();
  await page.keyboard.press('r');
  await expectTitle('P2');
  await review.getByRole('button', { name: 'Approve' }).dispatchEvent('click', { detail: 2 });
  await page.keyboard.press('j');
  await expectTitle('P3');
  await page.keyboard.press('r');
  await waitUntil(() => readDecisions(fixture)[2]);
  expect(readDecisions(fixture)).toEqual(['reject', null, 'reject']);
});

test('the review view stays on a decided proposal when "Go to the next proposal" is off', async () => {
  const { fixture, host, page, review } = await openReviewQueue();
  await host.callMethod('setSetting', 'Go to the next proposal', false);
  await page.keyboard.press('r');
  await expectVisibleText(review, 'Reject: sent');
  expect(await review.locator('h2').textContent()).toBe('P1');
  expect(readDecisions(fixture)).toEqual(['reject', null, null]);
});

test('a move shows its new path and each rewritten link', async () => {
  const notes = { 'Garlic.md': 'Allium.\n', 'Diary.md': 'The [[Garlic]] is up.\n' };
  const { inbox, review } = await openVault(
    notes,
    createProposalSetup([{ op: 'move_note', path: 'Garlic.md', to: 'Allium.md' }]),
  );
  await clickButton(inbox, 'P1');
  const move = review.locator('.errand-change');
  await move.waitFor();
  expect(await move.locator('.errand-hunk-header').allTextContents()).toEqual(['path', 'Diary.md, line 1']);
  expect(await move.locator('.errand-target').allTextContents()).toEqual(['Garlic', 'Allium']);
});

test('a proposal of 121 changes is reviewed through an overview and pages', async () => {
  const commands = Array.from({ length: 121 }, (_, index) => ({
    op: 'create_note',
    path: `Ideas/${index}.md`,
    content: 'x',
  }));
  const { inbox, review } = await openVault({}, createProposalSetup(commands));
  await clickButton(inbox, 'P1');
  await expectVisibleText(review, 'Create (121)');
  await clickButton(review, 'Show more (21 not shown)');
  await review.getByLabel('Include change 121').waitFor();
  await clickButton(review, 'Select none');
  await expectVisibleText(review, '0 of 121 changes');
});
