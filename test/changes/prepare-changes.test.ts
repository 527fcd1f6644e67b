import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../shared/limits';
import { createMirrorFixture } from '../harness/mirror-fixture';

const buildAppendCommands = (path, text = 'x') => [{ op: 'append_note', path, text }];

test.each([
  ['../Out.md', 'starts with a dot'],
  ['In/../../Out.md', 'starts with a dot'],
  ['/tmp/Out.md', 'is absolute'],
  ['C:/Out.md', 'is absolute'],
  ['In\\..\\Out.md', 'backslash'],
  ['Linked/Out.md', 'symbolic link'],
  ['Alias.md', 'symbolic link'],
  ['Errand/Agents/Me.md', 'agents cannot access'],
  ['errand/agents/Me.md', 'agents cannot access'],
  ['ERRAND./Me.md', 'every platform'],
  ['ERRAND~1/Me.md', 'every platform'],
  ['.obsidian/x.md', 'starts with a dot'],
  ['.trash/x.md', 'starts with a dot'],
  ['script.js', 'not a Markdown note'],
])('every command rejects the path %s', async (path, message) => {
  const fixture = await createMirrorFixture({ 'In/A.md': 'a' });
  fs.symlinkSync(fixture.root, fixture.getFilePath('Linked'));
  fs.symlinkSync(fixture.getFilePath('In/A.md'), fixture.getFilePath('Alias.md'));
  for (const command of [
    { op: 'create_note', path, content: 'x' },
    { op: 'edit_note', path, old: 'approve: false', new: 'approve: true' },
    { op: 'append_note', path, text: 'x' },
    { op: 'set_property', path, key: 'approve', value: true },
    { op: 'move_note', path, to: 'B.md' },
    { op: 'move_note', path: 'In/A.md', to: path },
    { op: 'trash_note', path },
  ])
    expect(() => fixture.prepareChanges([command])).toThrow(message);
});

test('a generated note outside Errand/ counts as missing for every command', async () => {
  const fixture = await createMirrorFixture({ 'A.md': 'a' });
  const path = 'Moved proposal.md';
  fixture.moveFile(await fixture.createProposal(buildAppendCommands('A.md')), path);
  for (const command of [
    { op: 'edit_note', path, old: 'approve: false', new: 'approve: true' },
    { op: 'set_property', path, key: 'approve', value: true },
    { op: 'move_note', path, to: 'B.md' },
    { op: 'trash_note', path },
  ])
    expect(() => fixture.prepareChanges([command])).toThrow('does not exist or is not accessible');
  expect(fixture.prepareChanges(buildAppendCommands(path))).toMatchObject([{ step: { isBlocked: true } }]);
});

test('a folder that becomes a symbolic link after the proposal is not written through', async () => {
  const fixture = await createMirrorFixture({ 'A.md': 'a' });
  const proposalPath = await fixture.createProposal([{ op: 'move_note', path: 'A.md', to: 'Later/A.md' }]);
  fs.symlinkSync(fixture.root, fixture.getFilePath('Later'));
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('conflicted');
  expect([fixture.readNote('A.md'), fixture.hasFile('Later/A.md')]).toEqual(['a', false]);
});

test.each([
  { op: 'create_note', path: 'B.md', content: '---\nerrand_id: p-abc\napprove: true\n---\n' },
  { op: 'create_note', path: 'B.md', content: '---\n{"Errand\\u005fid": "p-abc"}\n---\n' },
  { op: 'set_property', path: 'A.md', key: 'errand_id', value: 'p-abc' },
  { op: 'edit_note', path: 'A.md', old: 'k:', new: 'errand_id:' },
])('an errand_id cannot be forged with %j', async (command) => {
  const fixture = await createMirrorFixture({ 'A.md': '---\nk: v\n---\n' });
  expect(() => fixture.prepareChanges([command])).toThrow('reserved for Errand');
});

describe('limits', () => {
  test('too many commands are rejected', async () => {
    const fixture = await createMirrorFixture({ 'A.md': 'a' });
    expect(() => fixture.prepareChanges(Array(10_001).fill(buildAppendCommands('A.md')).flat())).toThrow(
      '10001 commands; the maximum is 10000',
    );
  });

  test('an oversized note is rejected', async () => {
    const fixture = await createMirrorFixture({ 'Big.md': '' });
    fs.truncateSync(fixture.getFilePath('Big.md'), LIMITS.noteBytes + 1);
    expect(() => fixture.prepareChanges(buildAppendCommands('Big.md'))).toThrow(
      'exceeds the maximum note size of 32 MB',
    );
  });

  test('an oversized diff is rejected', async () => {
    const fixture = await createMirrorFixture({ 'A.md': 'a' });
    expect(() => fixture.prepareChanges(buildAppendCommands('A.md', 'x'.repeat(8_000_001)))).toThrow(
      'exceeds the maximum of 8000000',
    );
  });
});

test('an edit inside an existing script is marked as active', async () => {
  const fixture = await createMirrorFixture({
    'A.md': '```dataviewjs\n\nlet a = 1;\n\n```\n\n<%*\nlet b;\n%>\n\nPlain',
  });
  const isEditActive = (old) => fixture.prepareChanges([{ op: 'edit_note', path: 'A.md', old, new: 'x' }])[0].active;
  expect(['let a', 'let b', 'Plain'].map(isEditActive)).toEqual([true, true, false]);
});

describe('private notes', () => {
  test.each([
    '%% #health %%',
    '%%#health%%',
    '**#health**',
    '_#health_',
    '<!--#health-->',
    '$5 #health and 6$',
    '>#health',
  ])('the tag in %s makes its note private', async (text) => {
    const fixture = await createMirrorFixture({ 'A.md': text, 'B.md': '`#health` and a.md#health' });
    const prepareTrash = (path) => fixture.prepareChanges([{ op: 'trash_note', path }], { hidden: ['#health'] });
    expect(() => prepareTrash('A.md')).toThrow('Note A.md does not exist or is not accessible');
    expect(prepareTrash('B.md')).toHaveLength(1);
  });

  test('an unreadable note is treated as private if any tag is hidden', async () => {
    const fixture = await createMirrorFixture({});
    fs.writeFileSync(fixture.getFilePath('Old.md'), Buffer.from('#health caf\xe9', 'latin1'));
    expect(() => fixture.prepareChanges([{ op: 'trash_note', path: 'Old.md' }], { hidden: ['#health'] })).toThrow(
      'Note Old.md does not exist or is not accessible',
    );
    expect(() => fixture.prepareChanges(buildAppendCommands('Old.md'))).toThrow('is not valid UTF-8');
  });

  test.each([buildAppendCommands, (path) => [{ op: 'move_note', path: 'A.md', to: path }]])(
    'existing and missing notes in a private folder give the same error (case %#)',
    async (buildCommands) => {
      const fixture = await createMirrorFixture({ 'A.md': '', 'Secret/Here.md': '' });
      for (const path of ['Secret/Here.md', 'secret/here.md', 'Secret/Not.md'])
        expect(() => fixture.prepareChanges(buildCommands(path), { hidden: ['Secret'] })).toThrow(
          `Note ${path} does not exist or is not accessible.`,
        );
    },
  );
});
