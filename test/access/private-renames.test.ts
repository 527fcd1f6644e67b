import { describe, expect, test } from 'vitest';
import { createPrivateFixture } from './private-fixture';

const NOTES = {
  'Diary/Monday.md': 'marzipan on Monday\n',
  'Diary/Tuesday.md': 'marzipan on Tuesday\n',
  'Diary/Dreams/Flying.md': 'marzipan in a dream\n',
  'Money/Salary.md': 'marzipan per month\n',
  'Money/Budget.md': 'A public budget\n',
  'Archive/Old.md': 'A public archive\n',
};
const ENTRIES = ['Diary', 'Money/Salary'];

describe.each([
  ['with a companion', true],
  ['without a companion', false],
])('%s', (_, hasCompanion) => {
  const createVault = () => createPrivateFixture(NOTES, ENTRIES, { hasCompanion });

  test.each(['Diary 2026', 'Archive/Diary', 'Archive/2026/Log'])(
    'a private folder that is renamed to %s stays private, with its new notes',
    async (folder) => {
      const { fixture, mcp, renamePath, isReadable } = await createVault();
      renamePath('Diary', folder);
      fixture.writeNote(`${folder}/New.md`, 'marzipan today\n');
      for (const name of ['New', 'Monday', 'Dreams/Flying'])
        expect(await isReadable(`${folder}/${name}.md`), name).toBe(false);
      expect(await mcp.searchPaths('marzipan')).toEqual([]);
      expect(await isReadable('Archive/Old.md')).toBe(true);
    },
  );

  test('a private note stays private through renames and edits', async () => {
    const { fixture, mcp, renamePath, isReadable } = await createVault();
    renamePath('Money/Salary.md', 'Money/Pay.md');
    expect(await isReadable('Money/Pay.md')).toBe(false);
    renamePath('Money/Pay.md', 'Archive/Income.md');
    fixture.editNote('Archive/Income.md', (text) => `${text}and a bonus\n`);
    expect(await isReadable('Archive/Income.md')).toBe(false);
    expect(await mcp.searchPaths('marzipan')).toEqual([]);
    expect(await mcp.searchPaths('public')).toHaveLength(2);
  });

  test('renaming the folder of a private note hides only that note', async () => {
    const { renamePath, isReadable } = await createVault();
    renamePath('Money', 'Finance');
    expect(await isReadable('Finance/Salary.md')).toBe(false);
    expect(await isReadable('Finance/Budget.md')).toBe(true);
  });

  test('moving one note out of a private folder hides no other note at its destination', async () => {
    const { fixture, renamePath, isReadable } = await createVault();
    renamePath('Diary/Monday.md', 'Archive/Monday.md');
    expect(await isReadable('Archive/Monday.md')).toBe(false);
    fixture.writeNote('Archive/New.md', 'New\n');
    expect([await isReadable('Archive/Old.md'), await isReadable('Archive/New.md')]).toEqual([true, true]);
  });

  test('a folder that a sync tool renames by copying is private at each step', async () => {
    const { fixture, mcp, copyPath, deletePath, isReadable } = await createVault();
    copyPath('Diary', 'Log');
    expect(await isReadable('Log/Monday.md')).toBe(false);
    deletePath('Diary');
    expect(await isReadable('Log/Monday.md')).toBe(false);
    fixture.writeNote('Log/New.md', 'marzipan today\n');
    expect(await isReadable('Log/New.md')).toBe(false);
    expect(await mcp.searchPaths('marzipan')).toEqual([]);
  });

  test('a note that a sync tool deletes and then creates at another path stays private', async () => {
    const { fixture, deletePath, isReadable } = await createVault();
    deletePath('Money/Salary.md');
    expect(await isReadable('Money/Salary.md')).toBe(false);
    fixture.writeNote('Pay.md', NOTES['Money/Salary.md']);
    expect(await isReadable('Pay.md')).toBe(false);
  });

  test('both folders are private after the former name is used again', async () => {
    const { fixture, renamePath, isReadable } = await createVault();
    renamePath('Diary', 'Archive/Year');
    fixture.writeNote('Diary/Monday.md', 'marzipan next year\n');
    fixture.writeNote('Archive/Year/New.md', 'marzipan, late\n');
    for (const path of ['Archive/Year/New.md', 'Archive/Year/Monday.md', 'Diary/Monday.md'])
      expect(await isReadable(path), path).toBe(false);
  });
});

test('a rename made while the companion is off applies to its first run', async () => {
  const { fixture, renamePath } = await createPrivateFixture(NOTES, ENTRIES);
  await fixture.addScriptProvider('reader', `printResult(JSON.stringify(readRequest()))`);
  renamePath('Diary', 'Log');
  fixture.writeOldNote('Log/New.md', 'marzipan today\n');
  const key = await fixture.addWork('reader', '--subject', 'Log/New.md');
  await fixture.runCli('serve', '--until-idle');
  expect(await fixture.runJson('work', 'show', key)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('may not read the subject Log/New.md'),
  });
});

test('a sync conflict copy of a private note is private, even without the tag', async () => {
  const { fixture, mcp } = await createPrivateFixture({ ...NOTES, 'Doctor.md': '#health\n' }, [...ENTRIES, '#health']);
  const suffixes = [
    '.sync-conflict-20270107-101500-ABCDEF7',
    ' (conflicted copy 2027-01-07 101500)',
    " (Kim's conflicted copy 2027-01-07)",
    ' (Conflicted copy Phone 202701071015)',
  ];
  for (const [index, suffix] of suffixes.entries())
    for (const name of ['Money/Salary', 'Doctor'])
      fixture.writeNote(`${name}${suffix}.md`, `marzipan ${name} ${index}`);
  for (const suffix of [' 2', ' (1)', '-DESKTOP-4F7'])
    fixture.writeNote(`Money/Salary${suffix}.md`, `marzipan${suffix}`);
  fixture.writeNote('Money/Salary negotiation.md', 'marzipan is public here');
  expect(await mcp.searchPaths('marzipan')).toEqual(['Money/Salary negotiation.md']);
});

test('a note that is replaced by an edit and renamed while the companion is off stays private', async () => {
  const text = 'The marzipan goes to my sister.\n';
  const { fixture, deletePath, isReadable } = await createPrivateFixture({ 'Will.md': text }, ['Will']);
  deletePath('Will.md');
  fixture.writeNote('Testament.md', `${text}The rest is for the cat.\n`);
  fixture.writeNote('Shopping.md', 'Buy some food for the cat.\n');
  expect([await isReadable('Testament.md'), await isReadable('Shopping.md')]).toEqual([false, true]);
});

test('a numbered copy of a renamed or tagged private note is private', async () => {
  const { fixture, mcp, renamePath } = await createPrivateFixture({ ...NOTES, 'Doctor.md': '#health\n' }, [
    ...ENTRIES,
    '#health',
  ]);
  renamePath('Money/Salary.md', 'Pay.md');
  for (const name of ['Pay 2.md', 'Pay-LAPTOP.md', 'Doctor (1).md', 'Doctor copy.md', 'Doctor.md~', 'Pay.md.bak'])
    fixture.writeNote(name, `Text of ${name}`);
  expect(await mcp.callForText('list_notes', { attachments: true })).not.toMatch(/Pay|Doctor/);
});

test('a duplicate stays private after the original is edited', async () => {
  const { fixture, copyPath, isReadable } = await createPrivateFixture(NOTES, ENTRIES);
  copyPath('Money/Salary.md', 'Backup.md');
  expect(await isReadable('Backup.md')).toBe(false);
  fixture.writeNote('Money/Salary.md', 'Other text');
  expect(await isReadable('Backup.md')).toBe(false);
});

test('a blank private note does not hide its template or other notes made from it', async () => {
  const template = '# Today\n\nWhat did I learn today?\n';
  const { fixture, deletePath, isReadable } = await createPrivateFixture({ 'Templates/Day.md': template }, ['Diary']);
  fixture.writeNote('Diary/Today.md', template);
  expect(await isReadable('Templates/Day.md')).toBe(true);
  deletePath('Diary/Today.md');
  fixture.writeNote('Meeting.md', template);
  expect([await isReadable('Templates/Day.md'), await isReadable('Meeting.md')]).toEqual([true, true]);
});

test('an unrelated attachment with the size and time of a private one is readable', async () => {
  const { isReadable } = await createPrivateFixture({ 'Diary/a.png': 'one', 'Public/b.png': 'two' }, ['Diary']);
  expect(await isReadable('Public/b.png')).toBe(true);
});

test('an entry that is added later does not hide a note that left its folder before', async () => {
  const { fixture, renamePath, isReadable } = await createPrivateFixture(NOTES, ['Diary']);
  renamePath('Money/Budget.md', 'Budget.md');
  expect(await isReadable('Budget.md')).toBe(true);
  await fixture.runJson('private', 'add', 'Money');
  expect(await isReadable('Budget.md')).toBe(true);
});

describe('an attachment of a private note', () => {
  const createVault = () =>
    createPrivateFixture({ 'Doctor.md': '#health ![[scan.png]]\n', 'Files/scan.png': 'marzipan' }, ['#health']);

  test('stays private after its link is removed and it is renamed', async () => {
    const { fixture, renamePath, isReadable } = await createVault();
    fixture.writeNote('Doctor.md', 'No tag and no link\n');
    expect(await isReadable('Files/scan.png')).toBe(false);
    renamePath('Files/scan.png', 'image.png');
    expect(await isReadable('image.png')).toBe(false);
  });

  test('stays private after it is renamed and the link is left dangling', async () => {
    const { renamePath, isReadable } = await createVault();
    renamePath('Files/scan.png', 'image.png');
    expect(await isReadable('image.png')).toBe(false);
  });

  test("stays private after another note takes the deleted note's path", async () => {
    const { fixture, deletePath, isReadable } = await createVault();
    deletePath('Doctor.md');
    expect(await isReadable('Files/scan.png')).toBe(false);
    fixture.writeNote('Doctor.md', 'A film\n');
    expect(await isReadable('Files/scan.png')).toBe(false);
  });

  test('makes its copies private', async () => {
    const { fixture, copyPath, deletePath, isReadable } = await createVault();
    fixture.writeNote('Files/scan.sync-conflict-20270101-120000-ABCDEFG.png', 'marzipan, edited');
    expect(await isReadable('Files/scan.sync-conflict-20270101-120000-ABCDEFG.png')).toBe(false);
    fixture.writeNote('Doctor.md', 'No tag and no link\n');
    copyPath('Files/scan.png', 'Other/image.png');
    expect(await isReadable('Other/image.png')).toBe(false);
    deletePath('Files/scan.png');
    expect(await isReadable('Other/image.png')).toBe(false);
  });

  test('becomes readable when a readable note links to it', async () => {
    const { fixture, isReadable } = await createVault();
    fixture.writeNote('Album.md', '![[scan.png]]\n');
    expect(await isReadable('Files/scan.png')).toBe(true);
  });
});
