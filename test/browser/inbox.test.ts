import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { openVault, clickButton, readDecisions, expectVisibleText } from './fixture';
import {
  createPendingProposalNotes,
  getProposalPath,
  createWorkHistory,
  createHomeNote,
  createProposalNote,
  createWorkNote,
} from './host/history';

const writeNotes = (fixture, notes) => Object.entries(notes).forEach(([path, text]) => fixture.writeNote(path, text));

test('with 5,000 notes of history, the inbox renders one page of rows at a time', async () => {
  const { inbox, getRows } = await openVault({ ...createHomeNote(), ...createWorkHistory(5000) });
  await expectVisibleText(getRows('recent').last(), 'Nothing to change.');
  expect(await getRows('recent').count()).toBe(8);
  await clickButton(inbox, 'Show more (4,992)');
  expect(await getRows('recent').count()).toBe(58);
});

test('a new proposal causes no read of any other note', async () => {
  const { fixture, page, getRows } = await openVault({ ...createHomeNote(), ...createWorkHistory(100) });
  await waitUntil(async () => (await getRows('recent').getByText('Nothing to change.').count()) === 8);
  await page.evaluate(() => {
    const { vault, metadataCache } = window.host.app;
    window.readCount = 0;
    for (const [target, method] of [
      [vault, 'cachedRead'],
      [vault, 'read'],
      [metadataCache, 'getFileCache'],
    ]) {
      const original = target[method];
      target[method] = (...args) => (window.readCount++, original.apply(target, args));
    }
  });
  writeNotes(fixture, createProposalNote('Fresh'));
  await expectVisibleText(getRows('waiting'), 'Fresh');
  expect(await page.evaluate(() => window.readCount)).toBe(0);
});

test('proposals that sync together share one notice', async () => {
  const { fixture, page } = await openVault({ ...createHomeNote(), ...createProposalNote('Old') });
  writeNotes(fixture, { ...createProposalNote('One'), ...createProposalNote('Two') });
  await expectVisibleText(page.locator('.notices'), '2 decisions pending');
  expect(await page.locator('.notice').count()).toBe(1);
});

test('a deleted proposal note is no longer counted in the status bar', async () => {
  const { fixture, page } = await openVault(createPendingProposalNotes({}, {}, {}));
  await expectVisibleText(page.locator('.errand-status'), '3 waiting');
  rmSync(fixture.getFilePath(getProposalPath('P1')));
  await expectVisibleText(page.locator('.errand-status'), '2 waiting');
});

test('a dismissed failure moves to the recent section', async () => {
  const { getRows } = await openVault({ ...createHomeNote(), ...createWorkNote('Broken', { state: 'failed' }) });
  await clickButton(getRows('attention'), 'Dismiss: Broken');
  await expectVisibleText(getRows('recent'), 'Broken');
});

test('a failure shows no notice when failure notifications are off', async () => {
  const { fixture, host, page, getRows } = await openVault(createHomeNote());
  await host.callMethod('setSetting', 'Failure notifications', false);
  writeNotes(fixture, createWorkNote('Broken', { state: 'failed' }));
  await expectVisibleText(getRows('attention'), 'Broken');
  // Notices are batched, so wait for a later one.
  writeNotes(fixture, createProposalNote('Later'));
  await expectVisibleText(page.locator('.notices'), 'Later');
  expect((await host.getNotices()).join()).not.toContain('Broken');
});

test('the inbox rejects the focused row by keyboard', async () => {
  const { fixture, page, getRows } = await openVault(createPendingProposalNotes({}, {}, {}));
  await expectVisibleText(getRows('waiting'), 'P3');
  for (const key of ['j', 'k', 'r']) await page.keyboard.press(key);
  await expectVisibleText(getRows('waiting'), 'Reject: sent');
  expect(readDecisions(fixture)).toEqual(['reject', null, null]);
});

test('approving a filtered selection skips decided proposals and active content', async () => {
  const { fixture, host, page, inbox, getRows } = await openVault(
    createPendingProposalNotes({}, {}, { errand_active: true }, {}, { agent: 'scout' }),
  );
  await expectVisibleText(getRows('waiting'), 'P5');
  for (const key of ['j', 'k', 'r', 'x']) await page.keyboard.press(key);
  await expectVisibleText(getRows('waiting'), 'Reject: sent');
  await inbox.getByLabel('Filter by agent').selectOption('librarian');
  await clickButton(inbox, 'Select all');
  await clickButton(inbox, 'Approve 3');
  await expectVisibleText(getRows('waiting').last(), 'Approve: sent');
  expect(readDecisions(fixture)).toEqual(['reject', 'approve', null, 'approve', null]);
  expect(await host.getNotices()).toEqual([expect.stringContaining('1 proposal with active content')]);
});

test('nothing is written to notes of a newer format', async () => {
  const { fixture, host, inbox } = await openVault({
    ...createProposalNote('P1'),
    ...createHomeNote({ errand_format: 99 }),
  });
  await expectVisibleText(inbox, 'Update this plugin');
  await clickButton(inbox, 'Approve: P1');
  await waitUntil(async () => (await host.getNotices()).some((text) => text.includes('older than the companion')));
  expect(readDecisions(fixture)).toEqual([null]);
});

test('the toolbar and commands of a note are disabled while it has errand_ignored', async () => {
  const { fixture, host, toolbar } = await openVault(createPendingProposalNotes({}));
  const path = getProposalPath('P1');
  await host.openNote(path);
  await expectVisibleText(toolbar, 'Approve');
  fixture.setProperties(path, { errand_problem: 'Any text.', errand_ignored: true });
  await waitUntil(async () => (await toolbar.getByRole('button').count()) === 0);
  expect(await host.callMethod('runCommand', 'approve')).toBe(false);
  fixture.setProperties(path, { errand_ignored: undefined });
  await expectVisibleText(toolbar, 'Approve');
});

test('a companion that has missed its heartbeats is reported', async () => {
  const { inbox } = await openVault(
    createHomeNote({ errand_seen: new Date(Date.now() - 3 * 3_600_000).toISOString() }),
  );
  await expectVisibleText(inbox, 'Check that study-pc is running');
});

test('a decision command is available only for the active note', async () => {
  const { fixture, host } = await openVault({ ...createHomeNote(), ...createProposalNote('One') });
  await host.openNote('Errand/Proposals/One.md');
  expect(await host.callMethod('runCommand', 'undo')).toBe(false);
  await host.callMethod('runCommand', 'review-next');
  expect(await host.callMethod('runCommand', 'approve')).toBe(false);
  await host.openNote('Errand/Proposals/One.md');
  expect(await host.callMethod('runCommand', 'approve')).toBe(true);
  await waitUntil(() => fixture.readProperties('Errand/Proposals/One.md').approve);
});

test('unloading the plugin removes its toolbars and listeners', async () => {
  const { host, page, toolbar } = await openVault({ ...createHomeNote(), ...createProposalNote('One') });
  await host.openNote('Errand/Proposals/One.md');
  await expectVisibleText(toolbar, 'Approve');
  await host.callMethod('unloadPlugin');
  expect(await toolbar.count()).toBe(0);
  const listenedEvents = await page.evaluate(() => {
    const { vault, metadataCache, workspace } = window.host.app;
    return [vault, metadataCache, workspace].flatMap(({ _ }) =>
      Object.values(_)
        .flat()
        .map(({ name }) => name),
    );
  });
  // These listeners belong to the mock's metadata cache and to the open note.
  expect(listenedEvents).toEqual(['create', 'modify', 'modify']);
});
