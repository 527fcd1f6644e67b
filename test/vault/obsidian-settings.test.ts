import { mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isMounted } from '../../companion/vault/files';
import { readObsidianSettings } from '../../companion/vault/obsidian-settings';
import { createCliFixture } from '../harness/cli-fixture';
import { createTempDirectory } from '../harness/test-ontology';

/** Creates a vault from JSON values by path. Each file's modification time is later than that of the previous file. */
function createVault(files: Record<string, unknown>): string {
  const vault = createTempDirectory();
  for (const [index, [path, value]] of Object.entries(files).entries()) {
    mkdirSync(dirname(join(vault, path)), { recursive: true });
    writeFileSync(join(vault, path), typeof value === 'string' ? value : JSON.stringify(value));
    utimesSync(join(vault, path), index + 1, index + 1);
  }
  return vault;
}

describe('the configuration folder', () => {
  const createEmptyFiles = (paths: string[]) => createVault(Object.fromEntries(paths.map((path) => [path, {}])));

  test.each([
    ['defaults to .obsidian', [], '.obsidian'],
    ['is recognized by core-plugins.json', ['.desk/core-plugins.json'], '.desk'],
    ['is recognized by app.json with appearance.json', ['.desk/app.json', '.desk/appearance.json'], '.desk'],
    ["is not another program's folder", ['.tool/app.json', '.tool/workspace.json'], '.obsidian'],
    ['starts with a dot', ['Backup/core-plugins.json'], '.obsidian'],
    [
      'is the one with the newest workspace.json',
      ['.obsidian/workspace.json', '.desk/core-plugins.json', '.desk/workspace.json'],
      '.desk',
    ],
    [
      "is not a phone's profile",
      ['.obsidian/app.json', '.mobile/app.json', '.mobile/core-plugins.json', '.mobile/workspace-mobile.json'],
      '.obsidian',
    ],
    [
      'is not an .obsidian that holds only the plugin',
      ['.desk/app.json', '.desk/core-plugins.json', '.obsidian/plugins/errand/manifest.json'],
      '.desk',
    ],
  ])('%s', (_, paths, expected) => {
    expect(readObsidianSettings(createEmptyFiles(paths)).configFolder).toBe(expected);
  });

  test.each([
    ['.desk/core-plugins.json', true],
    ['.Trashes/app.json', false],
  ])('isMounted with only %s returns %s', (path, expected) => {
    expect(isMounted(createEmptyFiles([path]))).toBe(expected);
  });
});

describe('readObsidianSettings', () => {
  test('reads each setting from a renamed configuration folder', () => {
    const vault = createVault({
      '.desk/core-plugins.json': {},
      '.desk/app.json': { useMarkdownLinks: true, newLinkFormat: 'relative', attachmentFolderPath: './media' },
      '.desk/templates.json': { folder: '/Forms/' },
      '.desk/plugins/templater-obsidian/data.json': { templates_folder: 'Scripts' },
      '.desk/daily-notes.json': { folder: 'Days/' },
      '.desk/types.json': { types: { due: 'date' } },
    });
    expect(readObsidianSettings(vault)).toMatchObject({
      useWikilinks: false,
      linkFormat: 'relative',
      attachmentFolder: './media',
      templateFolders: ['Forms', 'Scripts'],
      dailyNotes: { folder: 'Days', format: 'YYYY-MM-DD', template: '' },
      propertyTypes: { due: 'date' },
    });
  });

  test.each(['', '{', 'null', '[1]', '{"useMarkdownLinks": 1, "userIgnoreFilters": null, "types": 3, "folder": "/"}'])(
    'returns the defaults if every file contains %j',
    (text) => {
      const names = ['app', 'templates', 'daily-notes', 'types'];
      const vault = createVault(Object.fromEntries(names.map((name) => [`.obsidian/${name}.json`, text])));
      expect(readObsidianSettings(vault)).toMatchObject({
        useWikilinks: true,
        linkFormat: 'shortest',
        templateFolders: [],
        dailyNotes: null,
      });
    },
  );

  test("includes the template folders of another device's configuration folder", () => {
    const vault = createVault({
      '.obsidian/workspace.json': {},
      '.mobile/core-plugins.json': {},
      '.mobile/templates.json': { folder: 'Forms' },
    });
    expect(readObsidianSettings(vault).templateFolders).toEqual(['Forms']);
  });
});

test('init and doctor use a renamed configuration folder', async () => {
  const fixture = createCliFixture({ '.desk/core-plugins.json': '{}' });
  rmSync(fixture.getFilePath('.obsidian'), { recursive: true });
  expect(await fixture.runJson('init')).toMatchObject({ plugin: '.desk/plugins/errand' });
  expect(await fixture.runJson('doctor')).toContainEqual(
    expect.objectContaining({ name: 'plugin', detail: expect.stringMatching(/^Version .* in \.desk/) }),
  );
});

test('doctor names an unsupported pattern in Excluded files', async () => {
  const fixture = createCliFixture({ '.obsidian/app.json': '{"userIgnoreFilters": ["/a(?!b)/"]}' });
  expect((await fixture.runForEnvelope('doctor')).data).toContainEqual(
    expect.objectContaining({ name: 'settings', ok: false, detail: expect.stringContaining('/a(?!b)/') }),
  );
});

describe('Excluded files', () => {
  const readExclusions = (...userIgnoreFilters: unknown[]) =>
    readObsidianSettings(createVault({ '.obsidian/app.json': { userIgnoreFilters } }));

  test.each([
    ['Archive/', 'archive/2020/a.md', true],
    ['Archive/', 'Work/Archive/a.md', false],
    ['Archive/', 'Archived.md', false],
    ['Archive', 'Archived.md', true],
    ['C++ (old)/', 'C++ (old)/a.md', true],
    ['Café/', 'Cafe\u0301/a.md', true],
    ['/\\.draft\\.md$/', 'Work/a.DRAFT.md', true],
    ['/(?<!keep)/old/', 'keep/old.md', false],
    ['/(?<!keep)/old/', 'drop/old.md', true],
    ['/^(a+)+$/', `${'a'.repeat(200)}.md`, false],
    [' ', 'a.md', false],
    [7, '7.md', false],
  ])('%j on %s returns %s', (filter, path, expected) => {
    expect(readExclusions(filter).isExcluded(path)).toBe(expected);
  });

  test('lists the patterns that cannot be compiled', () => {
    expect(readExclusions('/(/', '/a(?!b)/', '/c/').unsupportedExclusions).toEqual(['/(/', '/a(?!b)/']);
  });
});
