import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SyncthingHint } from '../../companion/mirror/storage/syncthing-hint';
import { formatInode } from '../../companion/vault/file-history';
import { writeChange } from '../../companion/vault/write-in-place';
import { createTempDirectory } from '../harness/test-ontology';
import { waitUntil } from '../harness/wait';

function createVault(text) {
  const vault = createTempDirectory();
  const file = join(vault, 'Note.md');
  fs.mkdirSync(join(vault, 'Errand'));
  fs.writeFileSync(file, text);
  return { vault, file };
}

describe('writeChange', () => {
  test('preserves the inode and the birth time, which identify the note', () => {
    const { vault, file } = createVault('One');
    const inode = formatInode(fs.statSync(file));
    writeChange(vault, { path: 'Note.md', before: 'One', after: 'Three' });
    expect([fs.readFileSync(file, 'utf8'), formatInode(fs.statSync(file))]).toEqual(['Three', inode]);
  });

  test.each([
    ['One', 'Three', 'Oneee'],
    ['Three', 'One', 'Oneee'],
  ])('completes a write from %j to %j that was interrupted at %j', (before, after, partialText) => {
    const { vault, file } = createVault(partialText);
    expect(writeChange(vault, { path: 'Note.md', before, after })).toBe(true);
    expect(fs.readFileSync(file, 'utf8')).toBe(after);
  });
});

test.runIf(process.platform === 'linux').each([
  ['renames a transcript once per interval in a Syncthing folder', true, ['rename', 'rename']],
  ['does not touch a transcript in another folder', false, []],
])('SyncthingHint %s', async (_, isSynced, expectedEvents) => {
  const { vault, file } = createVault('Text');
  if (isSynced) fs.mkdirSync(join(vault, '.stfolder'));
  const events = [];
  const watcher = fs.watch(vault, (type, name) => events.push({ type, name }));
  const hint = new SyncthingHint(vault);
  hint.recordAppend('Note.md');
  hint.recordAppend('Note.md');
  fs.mkdirSync(join(vault, 'End'));
  await waitUntil(() => events.some(({ name }) => name === 'End'));
  watcher.close();
  expect(events.filter(({ name }) => name === 'Note.md').map(({ type }) => type)).toEqual(expectedEvents);
  expect(fs.readFileSync(file, 'utf8')).toBe('Text');
});
