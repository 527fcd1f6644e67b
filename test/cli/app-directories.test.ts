import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';

test('concurrent commands that update the config lose no update', async () => {
  const fixture = createCliFixture();
  await fixture.runJson('private', 'list');
  const entries = ['A', 'B', 'C', 'D', 'E', 'F'];
  await Promise.all(entries.map((entry) => fixture.runJson('private', 'add', entry)));
  expect((await fixture.runJson('private', 'list')).sort()).toEqual(entries);
});

test('the store follows a moved vault, not a copy of it', async () => {
  const fixture = createCliFixture();
  await fixture.addWork('linker');
  fs.cpSync(fixture.vault, join(fixture.root, 'copy'), { recursive: true });
  fs.renameSync(fixture.vault, join(fixture.root, 'moved'));
  expect(await fixture.runJson('--vault', 'copy', 'work', 'list')).toHaveLength(0);
  expect(await fixture.runJson('--vault', 'moved', 'work', 'list')).toHaveLength(1);
});

test('config, store, log and backup files grant no permissions to group or others', async () => {
  const fixture = createCliFixture();
  await fixture.runJson('private', 'add', 'Journal');
  await fixture.startCompanion();
  await fixture.runJson('backup', 'b.db');
  const files = [
    join(fixture.root, 'b.db'),
    fixture.configDirectory,
    ...fs.readdirSync(fixture.configDirectory, { recursive: true }).map((name) => join(fixture.configDirectory, name)),
  ];
  expect(files.length).toBeGreaterThan(8);
  expect(files.filter((file) => fs.statSync(file).mode & 0o077)).toEqual([]);
});
