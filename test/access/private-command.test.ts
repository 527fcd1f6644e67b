import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { createPrivateFixture } from './private-fixture';

const NOTES = {
  'Work/Salary.md': 'One\n',
  'Life/Diary/Monday.md': 'Two ![[scan.png]]\n',
  'Life/Diary/Tuesday.md': 'Three #health\n',
  'Files/scan.png': 'PNG',
  'A/Plan.md': 'Four\n',
  'B/Plan.md': 'Five\n',
};

test.each([
  ['[[Salary]]', 'Added Work/Salary.md, which hides 1 file.'],
  ['[[Work/Salary#2026|pay]]', 'Added Work/Salary, which hides 1 file.'],
  ['salary', 'Added Work/Salary.md, which hides 1 file.'],
  ['Diary', 'Added Life/Diary, which hides 3 files.'],
  ['“Life/Diary/”', 'Added Life/Diary/, which hides 3 files.'],
  ['#health', 'Added #health, which hides 1 file.'],
  ['Plan', 'Added A/Plan.md, which hides 1 file.\nAdded B/Plan.md, which hides 1 file.'],
  ['Dairy', 'Added Dairy, which hides 0 files. Check its spelling, unless the files do not exist yet.'],
])('private add %s is reported with its file count and can be removed', async (input, expectedOutput) => {
  const fixture = createCliFixture(NOTES);
  expect(await fixture.runCli('private', 'add', input)).toMatchObject({ code: 0, out: `${expectedOutput}\n` });
  expect(await fixture.runJson('private', 'remove', input)).toEqual([]);
});

test('private add accepts an absolute path in the vault', async () => {
  const fixture = createCliFixture(NOTES);
  expect(await fixture.runJson('private', 'add', fixture.getFilePath('Life/Diary'))).toEqual(['Life/Diary']);
});

test('doctor fails an entry that hides no file', async () => {
  const { fixture } = await createPrivateFixture(NOTES, ['Work', 'Dairy']);
  const { out } = await fixture.runCli('doctor');
  expect(out).toMatch(/ok.*private Work.*Hides 1 file/i);
  expect(out).toMatch(/fail.*private Dairy.*Hides 0 files/i);
});

test('private remove makes a file readable that is listed as renamed', async () => {
  const { fixture, renamePath, isReadable } = await createPrivateFixture(NOTES, ['Life/Diary']);
  renamePath('Life/Diary/Tuesday.md', 'Essay.md');
  expect((await fixture.runCli('private', 'list')).err).toContain(
    'Essay.md is also private: it was Life/Diary/Tuesday.md.',
  );
  expect(await fixture.runJson('private', 'remove', 'Essay')).toEqual(['Life/Diary']);
  expect(await isReadable('Essay.md')).toBe(true);
});

test('removing an entry makes its renamed folder readable', async () => {
  const { fixture, renamePath, isReadable } = await createPrivateFixture(NOTES, ['Life/Diary']);
  renamePath('Life/Diary', 'Log');
  expect(await isReadable('Log/Monday.md')).toBe(false);
  await fixture.runJson('private', 'remove', 'Life/Diary');
  expect(await isReadable('Log/Monday.md')).toBe(true);
});

test('private remove exempts a file that is listed as a possible copy', async () => {
  const { fixture, isReadable } = await createPrivateFixture({ ...NOTES, 'A/Plan 2.md': 'Six\n' }, ['A/Plan']);
  expect((await fixture.runCli('private', 'list')).err).toContain(
    'A/Plan 2.md is also private: it may be a copy of A/Plan.md.',
  );
  expect(await fixture.runJson('private', 'remove', 'Plan 2')).toEqual(['A/Plan', '!A/Plan 2.md']);
  expect([await isReadable('A/Plan 2.md'), await isReadable('A/Plan.md')]).toEqual([true, false]);
});
