import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { detachNote, listDetachedNotes } from '../../companion/vault/detached-note';
import { createCliFixture } from '../harness/cli-fixture';

const PATHS = ['A.md', 'Folder/100%2F sure.md', `${'深'.repeat(80)}/${'🌱'.repeat(63)}.md`];

test.each(PATHS)('the path %s is recovered from staging', (path) => {
  const { vault } = createCliFixture({ [path]: 'text' });
  const note = detachNote(vault, path);
  expect(listDetachedNotes(vault)).toEqual([{ ...note, path }]);
});

test.each(PATHS)('only the directories of the detached note %s have names that Syncthing ignores', (path) => {
  const { directory } = detachNote(createCliFixture({ [path]: 'text' }).vault, path);
  const names = readdirSync(directory, { recursive: true }).map((name) => basename(name));
  expect(names.filter((name) => !name.startsWith('~syncthing~'))).toEqual([basename(path)]);
});
