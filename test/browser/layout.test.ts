import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatMessage, formatRunSummary } from '../../shared/notes/transcript';
import { openVault, clickButton, expectVisibleText } from './fixture';
import { createHomeNote, createProposalNote, createWorkNote } from './host/history';

const NOTES = {
  'Journal/A mild Saturday.md':
    '---\nstatus: draft\n---\nThe broad beans are up, all but one row, which the mice found first.\n\nSpread two barows from the heap over bed three. According to [[Plan 2025]] it is going to get roots this year, so no manure.\n',
  'Plants/Daikon.md': '大根は九月に種をまき、十二月に収穫する。\n\n白萝卜喜欢凉爽的天气。\n',
  'Plants/Garlic.md': 'Planted in October.\n',
};
const createEdit = (path, old, replacement) => ({ op: 'edit_note', path, old, new: replacement });
const JOURNAL = 'Journal/A mild Saturday.md';
const TIDY_COMMANDS = [
  createEdit(
    JOURNAL,
    'barows from the heap over bed three. According to [[Plan 2025]] it is going to get',
    'barrows from the compost heap over bed three. According to [[Crop rotation]] it gets',
  ),
  { op: 'set_property', path: JOURNAL, key: 'status', value: 'checked' },
  createEdit('Plants/Daikon.md', '九月に種をまき、十二月', '八月の末に種をまき、十一月'),
  { op: 'append_note', path: 'Plants/Garlic.md', text: 'No shoots yet. Last year they came in February.\n' },
];

/**
 * Asserts, in both themes on both devices, that no view overflows and that phone controls are at least 44 px.
 * If SCREENSHOTS names a directory, saves a screenshot of each combination there.
 */
async function expectLayoutFits(host, name, showView) {
  for (const device of ['desktop', 'phone'])
    for (const theme of ['light', 'dark']) {
      await host.setThemeAndViewport(theme, device);
      await showView?.();
      await host.page.mouse.move(0, 0);
      const layoutErrors = await host.page.evaluate((isPhone) => {
        document.querySelector('.notices').empty();
        const queryVisible = (selector) =>
          [...document.querySelectorAll(selector)].filter((el) => el.checkVisibility());
        const controls = queryVisible('.errand :is(button, select, label):not(.errand-row-title)');
        return [
          ...queryVisible('.errand, .errand-page')
            .filter((el) => el.scrollWidth > el.clientWidth)
            .map((el) => `${el.className} overflows`),
          ...controls
            .filter((el) => isPhone && Math.min(el.offsetWidth, el.offsetHeight) < 44)
            .map((el) => `${el.textContent} is smaller than 44 px`),
        ];
      }, device === 'phone');
      expect(layoutErrors, `${name}, ${device}, ${theme}`).toEqual([]);
      if (process.env.SCREENSHOTS)
        await host.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${device}-${theme}.png`) });
    }
  await host.setThemeAndViewport('light', 'desktop');
}

test('the empty inbox fits every viewport, before and after setup', async () => {
  const { fixture, host, inbox } = await openVault(NOTES);
  await expectVisibleText(inbox, 'Set up the companion');
  await expectLayoutFits(host, 'first-run');
  fixture.writeNote('Errand/Home.md', createHomeNote()['Errand/Home.md']);
  await expectVisibleText(inbox, 'No pending decisions');
  await expectLayoutFits(host, 'empty');
});

test('every view of a vault with active work fits every viewport', async () => {
  const DAY_MS = 86_400_000;
  const pastWorkNotes = [1, 1, 2, 3, 3, 3, 5, 6, 6, 8, 9, 9, 9, 9, 12].map((days, index) =>
    createWorkNote(`Check the sowing calendar ${index + 1}`, {
      time: Date.now() - days * DAY_MS,
      errand_cost: 0.03 + (index % 4) * 0.04,
    }),
  );
  const failed = createWorkNote('Find seed suppliers', {
    state: 'failed',
    agent: 'scout',
    text: 'The provider is not signed in.',
  });
  const { fixture, host, page, inbox, review, transcript, toolbar, dialog, getRows } = await openVault(
    Object.assign({}, NOTES, failed, ...pastWorkNotes),
    async (fixture) => {
      const summary =
        'Tidy this week’s garden notes\n\nI fixed a typo, pointed the old plan’s link at the current one, and took the daikon dates from your seed packet note.';
      await fixture.addScriptProvider(
        'editor',
        `printResult(${JSON.stringify(summary)}, ${JSON.stringify(TIDY_COMMANDS)})`,
      );
      await fixture.addScriptProvider(
        'scout',
        `printResult('Add a frost map', [{ op: 'create_note', path: 'Frost.md', content: '# Frost\\n\\n![map](https://example.com/frost.png)\\n' }])`,
      );
      await fixture.addScriptProvider(
        'librarian',
        `console.log('Reading 14 notes in Journal.\\nThree mention the broad beans.\\nComparing sowing dates with last year.'); keepAlive()`,
      );
      await fixture.startCompanion();
      await fixture.runJson('work', 'wait', await fixture.addWork('editor'));
      await fixture.runJson('work', 'wait', await fixture.addWork('scout'));
      await fixture.runJson('work', 'add', '--agent', 'librarian', 'Summarise December’s journal');
    },
  );
  await expectVisibleText(getRows('running'), 'Comparing sowing dates');
  const openRow = async (row) => {
    await host.callMethod('runCommand', 'open-inbox');
    await row.locator('.errand-row-title').click();
  };

  await expectLayoutFits(host, 'review', async () => {
    await openRow(getRows('waiting').filter({ hasText: 'Tidy' }));
    await expectVisibleText(review, 'Crop rotation');
  });
  await expectLayoutFits(host, 'active', async () => {
    await openRow(getRows('waiting').filter({ hasText: 'frost' }));
    await expectVisibleText(review, 'Contains active content');
  });
  await expectLayoutFits(host, 'transcript', async () => {
    await openRow(getRows('running'));
    await expectVisibleText(transcript, 'Three mention');
  });
  await expectLayoutFits(host, 'inbox', () => host.callMethod('runCommand', 'open-inbox'));
  await inbox.getByRole('checkbox').first().check();
  await expectLayoutFits(host, 'history', () => page.locator('.errand-usage').scrollIntoViewIfNeeded());

  await page.evaluate(() => window.host.app.workspace.rightSplit.collapse());
  await host.openNote(JOURNAL);
  await expectVisibleText(toolbar, 'editor proposes changes');
  await expectLayoutFits(host, 'marker');
  await host.callMethod('clickMenuItem', 'Ask an agent', { selection: 'The broad beans are up' });
  await expectLayoutFits(host, 'ask');
  await clickButton(dialog, 'Close');
  await host.callMethod('runCommand', 'new-agent');
  await expectLayoutFits(host, 'new-agent');
  await clickButton(dialog, 'Close');
  await host.openNote(fixture.listNotes('Errand/Proposals').find((path) => path.includes('Tidy')));
  await expectVisibleText(toolbar, 'Ask for changes');
  await expectLayoutFits(host, 'bar');
});

test('a timed-out decision with a long unbroken title fits every viewport', async () => {
  const notes = {
    ...createHomeNote({ errand_companion: 'stopped' }),
    ...createProposalNote('W'.repeat(90), { approve: true }),
  };
  const { host, getRows } = await openVault(notes);
  await expectVisibleText(getRows('waiting'), 'No response after 2 minutes');
  await expectLayoutFits(host, 'late');
});

/** Opens the transcript view of a finished run that has tool calls. */
async function openFinishedTranscript() {
  const messages = [
    ['prose', 'I will look for notes that mention the broad beans.'],
    ['tool', 'search_notes broad beans\nJournal/A mild Saturday.md'],
    ['tool', 'read_note Journal/A mild Saturday.md'],
    ['error', 'The search was cut at 50 notes.'],
  ].map(([kind, text]) => formatMessage({ stream: 'stdout', kind, text }));
  const footer = formatRunSummary({
    state: 'succeeded',
    summary: 'One row was eaten.',
    error: null,
    seconds: 12,
    tokens: 5400,
    cost: 0.03,
  });
  const context = await openVault({
    ...createHomeNote(),
    ...createWorkNote('Beans', { errand_transcript: '[[Errand/Run]]', errand_cost: 0.03 }),
    'Errand/Run.md': `---\nerrand_kind: transcript\nerrand_work_id: w-Beans\n---\n${messages.join('')}${footer}`,
  });
  const { host, toolbar } = context;
  await host.openNote('Errand/Run.md');
  await clickButton(toolbar, 'Transcript');
  await host.page.evaluate(() => window.host.app.workspace.rightSplit.collapse());
  return context;
}

test('a tool call in a transcript is collapsed until it is clicked', async () => {
  const { transcript } = await openFinishedTranscript();
  const detail = transcript.locator('details .errand-prose');
  await detail.waitFor({ state: 'attached' });
  expect(await detail.isVisible()).toBe(false);
  await transcript.getByText('search_notes').click();
  await detail.waitFor();
});

test('a finished transcript and its reply dialog fit every viewport', async () => {
  const { host, transcript, dialog } = await openFinishedTranscript();
  await transcript.getByText('search_notes').click();
  await expectLayoutFits(host, 'finished');
  await clickButton(transcript, 'Reply');
  await expectVisibleText(dialog, 'Reply to librarian');
  await expectLayoutFits(host, 'reply');
});
