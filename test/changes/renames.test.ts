import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

const DAILY_NOTE = '# Day\n\n- [ ] Plan\n';
const APPEND = { op: 'append_note', path: 'Daily/Mon.md', text: 'More\n' };

test.each([APPEND, { op: 'trash_note', path: 'Daily/Mon.md' }])(
  '$op is not redirected to a new note with equal text',
  async (command) => {
    const fixture = await createMirrorFixture({ 'Daily/Mon.md': DAILY_NOTE });
    const proposalPath = await fixture.createProposal([command]);
    fixture.removeFile('Daily/Mon.md');
    await fixture.advanceTime();
    fixture.writeNote('Daily/Tue.md', DAILY_NOTE);
    await fixture.advanceTime();
    await fixture.triggerControl(proposalPath, 'approve');
    expect(fixture.readNote('Daily/Tue.md')).toBe(DAILY_NOTE);
  },
);

test.each([
  ['name', 'Archive/Mon.md', false],
  ['mtime', 'Daily/Monday.md', true],
])('a change is redirected to a copy that has the same %s', async (_, to, preservesMtime) => {
  const fixture = await createMirrorFixture({ 'Daily/Mon.md': DAILY_NOTE });
  const proposalPath = await fixture.createProposal([APPEND]);
  const mtime = fs.statSync(fixture.getFilePath(APPEND.path)).mtimeMs / 1000;
  fixture.writeNote(to, DAILY_NOTE);
  if (preservesMtime) fs.utimesSync(fixture.getFilePath(to), mtime, mtime);
  fixture.removeFile(APPEND.path);
  await fixture.advanceTime();
  await fixture.triggerControl(proposalPath, 'approve');
  expect(fixture.readUserFiles()).toEqual({ [to]: `${DAILY_NOTE}More\n` });
});

test('a pending proposal shows the new path of a renamed note', async () => {
  const fixture = await createMirrorFixture({ 'Daily/Mon.md': DAILY_NOTE });
  const proposalPath = await fixture.createProposal([APPEND]);
  fixture.moveFile(APPEND.path, 'Daily/Monday.md');
  await fixture.advanceTime();
  expect(fixture.readProperties(proposalPath).errand_paths).toEqual(['Daily/Monday.md']);
  expect(fixture.readNote(proposalPath)).toContain('Append to [[Daily/Monday');
});
