import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';

async function initializeVault() {
  const fixture = createCliFixture();
  await fixture.runJson('init');
  return { fixture, examplePaths: fixture.listNotes('Errand/Agents') };
}

test('the example agents are disabled', async () => {
  const { fixture, examplePaths } = await initializeVault();
  expect(examplePaths.map((path) => fixture.readProperties(path).enabled)).toEqual([false, false, false, false, false]);
  await fixture.runCli('serve', '--until-idle');
  expect(await fixture.runJson('work', 'list')).toEqual([]);
  expect(fixture.readProperties('Errand/Home.md').errand_agents).toEqual(['linker']);
});

test('the example agents pass ontology check', async () => {
  const { fixture } = await initializeVault();
  expect((await fixture.runJson('ontology', 'check')).errors).toEqual([]);
});

test('a second init does not recreate a removed example agent', async () => {
  const { fixture, examplePaths } = await initializeVault();
  renameSync(fixture.getFilePath(examplePaths[0]), fixture.getFilePath('Moved.md'));
  await fixture.runJson('init');
  expect(fixture.listNotes('Errand/Agents')).toEqual(examplePaths.slice(1));
});
