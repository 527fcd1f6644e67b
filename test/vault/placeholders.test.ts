import { symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { walkFiles } from '../../companion/vault/files';
import { createCliFixture } from '../harness/cli-fixture';

// On Windows, libuv reports every directory entry that has a reparse point as a link.
vi.mock('node:fs', async (importOriginal) => {
  const fs = await importOriginal();
  const toLinkEntry = ({ name }) => ({
    name,
    isFile: () => false,
    isDirectory: () => false,
    isSymbolicLink: () => true,
  });
  return { ...fs, readdirSync: (path, options) => fs.readdirSync(path, options).map(toLinkEntry) };
});

test('walkFiles lists OneDrive placeholders, unlike symbolic links', () => {
  const fixture = createCliFixture({ 'A.md': '', 'Folder/B.md': '' });
  symlinkSync(fixture.getFilePath('Folder'), fixture.getFilePath('Link'));
  expect([...walkFiles(fixture.vault, '', () => true, expect.unreachable)]).toEqual(['A.md', 'Folder/B.md']);
});
