import { expect, test } from 'vitest';
import { formatContinuationLink } from '../../shared/notes/transcript';
import { waitForExit, isRunning, waitUntil } from '../harness/wait';
import { openVault, clickButton, expectVisibleText } from './fixture';
import { createHomeNote, createWorkNote } from './host/history';

const NOTES = { 'Journal/Diary.md': 'The garlic is up.\n', 'Garlic.md': 'Allium sativum.\n' };
const ECHO_SCRIPT = `writeSignal('requests', JSON.stringify(readRequest())); printResult('Heard you')`;

/** Returns a set-up function that adds the script provider `name`, if specified, and starts the companion. */
const createCompanionSetup = (name, source) => async (fixture) => {
  if (name) await fixture.addScriptProvider(name, source);
  await fixture.startCompanion();
};

/** Starts a run that prints one line, and a second after the signal `go`. Opens its transcript view. */
async function openLiveTranscript() {
  const source = `writeSignal('pid', process.pid); console.log('first line'); await waitForSignal('go'); console.log('second line'); keepAlive()`;
  const context = await openVault(NOTES, createCompanionSetup('slow', source));
  await context.fixture.addWork('slow');
  const [pid] = await context.fixture.waitForSignal('pid');
  await expectVisibleText(context.getRows('running'), 'first line');
  await clickButton(context.getRows('running'), 'Do the thing');
  await expectVisibleText(context.transcript, 'first line');
  return { ...context, pid };
}

test('the progress of a run is shown live', async () => {
  const { fixture, page, transcript, getRows } = await openLiveTranscript();
  await expectVisibleText(page.locator('.errand-status'), '1 running');
  fixture.writeSignal('go');
  await expectVisibleText(transcript, 'second line');
  await expectVisibleText(getRows('running'), 'second line');
  const elapsedText = await transcript.getByRole('timer').textContent();
  await waitUntil(async () => (await transcript.getByRole('timer').textContent()) !== elapsedText);
});

test('Cancel in the transcript view terminates the run', async () => {
  const { fixture, transcript, getRows, pid } = await openLiveTranscript();
  fixture.writeSignal('go');
  await expectVisibleText(transcript, 'second line');
  expect(isRunning(pid)).toBe(true);
  await clickButton(transcript, 'Cancel');
  await waitForExit(pid);
  await expectVisibleText(getRows('recent'), 'Cancelled');
  await expectVisibleText(transcript.getByRole('log'), 'Cancelled');
  expect(await transcript.locator('.errand-log > *').allTextContents()).toEqual([
    'first line\nsecond line',
    expect.stringMatching(/^Cancelled/),
  ]);
});

test('transcript parts are found by errand_id, not by path or link', async () => {
  const formatPart = (id, text) =>
    `---\nerrand_kind: transcript\nerrand_id: ${id}\nerrand_work_id: w-Beans\n---\n${text}\n`;
  const { host, toolbar, transcript } = await openVault({
    ...createHomeNote(),
    ...createWorkNote('Beans', { errand_transcript: '[[Errand/Run]]' }),
    'Errand/Run.md': formatPart('r-beans', `first part\n${formatContinuationLink('Errand/Other.md', 2)}`),
    'Errand/Other.md': formatPart('r-other-2', 'another run'),
    'Archive/Z.md': formatPart('r-beans-2', 'second part'),
    'Archive/A.md': formatPart('r-beans-3', 'third part'),
  });
  await host.openNote('Errand/Run.md');
  await clickButton(toolbar, 'Transcript');
  await expectVisibleText(transcript, 'third part');
  expect(await transcript.locator('.errand-log > *').allTextContents()).toEqual([
    'first part',
    'second part',
    'third part',
  ]);
});

test('the transcript view shows every line of a multi-part transcript, scrolled to the end', async () => {
  const source = `for (let line = 1; line <= 1500; line++) console.log('line ' + line + ' ' + '.'.repeat(90)); keepAlive()`;
  const { fixture, transcript, getRows } = await openVault(NOTES, createCompanionSetup('talker', source));
  await fixture.addWork('talker');
  await expectVisibleText(getRows('running'), 'line 1500');
  await clickButton(getRows('running'), 'Do the thing');
  await expectVisibleText(transcript, 'line 1500');
  expect(fixture.listNotes('Errand/Transcripts')).toHaveLength(2);
  expect((await transcript.getByRole('log').textContent()).match(/line \d+/g)).toHaveLength(1500);
  expect(
    await transcript.locator('.errand-page').evaluate((el) => el.scrollHeight - el.scrollTop - el.clientHeight),
  ).toBeLessThan(2);
});

test('the folder menu starts the linker without a prompt', async () => {
  const { fixture, host, dialog, getRows } = await openVault(NOTES, createCompanionSetup());
  await host.callMethod('clickMenuItem', 'Ask an agent', { path: 'Journal' });
  await clickButton(dialog, 'Start');
  await getRows('waiting')
    .getByRole('button', { name: /^Approve/ })
    .click();
  await waitUntil(() => fixture.readNote('Journal/Diary.md') === 'The [[Garlic|garlic]] is up.\n');
});

test('the New agent dialog rejects a name that is not a valid file name', async () => {
  const { fixture, host, page, dialog } = await openVault(createHomeNote({ errand_providers: ['echo'] }));
  await host.callMethod('runCommand', 'new-agent');
  await dialog.getByLabel('Instructions').fill('Be brief.');
  await dialog.getByLabel('Name').fill('../Scribe');
  await clickButton(dialog, 'Create');
  await expectVisibleText(page.locator('.notices'), 'it must be a valid file name');
  expect(fixture.listNotes('Errand')).toEqual(['Errand/Home.md']);
  await dialog.getByLabel('Name').fill('Scribe');
  await clickButton(dialog, 'Create');
  await dialog.waitFor({ state: 'detached' });
});

test('an agent created in the dialog receives a request about the selection', async () => {
  const { fixture, host, page, dialog, getRows } = await openVault(NOTES, async (fixture) => {
    await fixture.addScriptProvider('echo', ECHO_SCRIPT);
    await fixture.runCli('serve', '--until-idle');
    fixture.setProperties('Errand/Home.md', { errand_providers: ['echo', 'linker'] });
  });
  await host.callMethod('runCommand', 'new-agent');
  await dialog.getByLabel('Instructions').fill('Be brief.');
  await dialog.getByLabel('Name').fill('Scribe');
  await dialog.getByLabel('Provider').selectOption('echo');
  await clickButton(dialog, 'Create');
  await dialog.waitFor({ state: 'detached' });

  await host.openNote('Journal/Diary.md');
  await host.callMethod('clickMenuItem', 'Ask an agent', { selection: 'garlic is up' });
  await dialog.getByRole('textbox').fill('Is this early?');
  // Closing the dialog keeps the draft.
  await page.keyboard.press('Escape');
  await host.callMethod('runCommand', 'ask');
  await dialog.getByRole('combobox').selectOption('Scribe');
  await page.keyboard.press('Control+Enter');
  await expectVisibleText(getRows('running'), 'Run: sent');
  await fixture.startCompanion();
  await expectVisibleText(getRows('recent'), 'Heard you');
  expect(JSON.parse(fixture.readSignals('requests')[0])).toMatchObject({
    prompt: expect.stringMatching(/^Is this early\?[^]*\ngarlic is up\n/),
    instructions: 'Be brief.',
    subject: 'Journal/Diary.md',
  });
});

test('Reply in the toolbar of a work note sends the reply to the agent', async () => {
  const { fixture, toolbar, dialog, getRows } = await openVault(NOTES, createCompanionSetup('echo', ECHO_SCRIPT));
  await fixture.addWork('echo');
  await expectVisibleText(getRows('recent'), 'Heard you');
  await clickButton(getRows('recent'), 'Do the thing');
  await clickButton(toolbar, 'Reply');
  await dialog.getByRole('textbox').fill('And the beans?');
  await clickButton(dialog, 'Send');
  expect(JSON.parse((await fixture.waitForSignal('requests', 2))[1]).prompt).toContain('And the beans?');
});

/** Runs work that fails on its first attempt only, and waits until the inbox shows the error. */
async function openFailedWork() {
  const source = `writeSignal('attempts'); if (fs.readFileSync(process.env.SIGNALS + '/attempts', 'utf8').length > 1) printResult('Better now'); else { console.error('out of string'); process.exit(1); }`;
  const context = await openVault(NOTES, createCompanionSetup('flaky', source));
  await context.fixture.addWork('flaky', '--max-attempts', '1');
  await expectVisibleText(context.getRows('attention'), /out of string|exit/);
  return context;
}

test('a failure shows one notice', async () => {
  const { host } = await openFailedWork();
  await waitUntil(async () => (await host.getNotices()).length > 0);
  expect(await host.getNotices()).toEqual(['flaky failed: Do the thing']);
});

test('Retry in the inbox runs failed work again without another notice', async () => {
  const { host, getRows } = await openFailedWork();
  await clickButton(getRows('attention'), 'Retry: Do the thing');
  await expectVisibleText(getRows('recent'), 'Better now');
  expect(await host.getNotices()).toEqual(['flaky failed: Do the thing']);
});

test('agent output and proposed text are rendered as plain text', async () => {
  const text = '<img src="https://example.com/a.png"> ![b](https://example.com/b.png) [[Garlic]] <% 1 %> \\# `c`';
  const commands = [{ op: 'append_note', path: 'Garlic.md', text }];
  const source = `console.log(${JSON.stringify(text)}); printResult(${JSON.stringify(`Look\n${text}`)}, ${JSON.stringify(commands)})`;
  const { fixture, page, review, transcript, getRows } = await openVault(NOTES, createCompanionSetup('odd', source));
  await fixture.addWork('odd');
  await clickButton(getRows('waiting'), 'Review: Look');
  await expectVisibleText(review, 'Contains active content');
  expect(await review.locator('.errand-meta + .errand-prose').textContent()).toBe(text);
  expect(await review.locator('ins').textContent()).toBe(`${text}\n`);
  await clickButton(review, 'Transcript');
  expect(await transcript.locator('.errand-log > .errand-prose').textContent()).toBe(text);
  expect(await page.locator('img').count()).toBe(0);
});
