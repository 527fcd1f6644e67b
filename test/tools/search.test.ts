import { renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { connectMcpClient } from './mcp-client';
import { createMcpFixture, createSharedMcpFixture } from './mcp-fixture';

let fixture, mcp;
beforeAll(async () => {
  const sharedFixture = await createSharedMcpFixture();
  ({ fixture, mcp } = sharedFixture);
  return sharedFixture.close;
});

describe('search_notes', () => {
  test.each([
    ['ranks name matches first', 'garlic', {}, ['Plants/Garlic.md', 'Compost.md']],
    ['skips results before offset', 'garlic', { offset: 1 }, ['Compost.md']],
    ['filters by folder', 'garlic', { folder: 'plants/' }, ['Plants/Garlic.md']],
    ['stems the words of a phrase', '"planting clove"', {}, ['Plants/Garlic.md']],
    ['falls back to notes that match any term', 'skins unicorn', {}, ['Compost.md']],
    ['treats FTS syntax as plain text', 'names:* NEAR( ^" \0 -', {}, []],
    ['returns nothing for an empty query', '', {}, []],
    ['matches a Chinese word', '大蒜', {}, ['中文.md']],
    ['respects the order of Chinese characters', '蒜大', {}, []],
    ['matches Japanese words', 'ニンニク 東京', {}, ['日本語.md']],
    ['normalises half-width katakana', 'ﾆﾝﾆｸ', {}, ['日本語.md']],
    ['ignores diacritics', 'cafe', {}, ['日本語.md']],
  ])('%s', async (_, query, options, expectedPaths) => {
    expect(await mcp.searchPaths(query, options)).toEqual(expectedPaths);
  });

  test("omits Obsidian's Excluded files", async () => {
    const { mcp } = await createMcpFixture({
      '.obsidian/app.json': '{"userIgnoreFilters": ["Old/", "/draft/"]}',
      'Old/A.md': 'medlar',
      'B draft.md': 'medlar',
      'C.md': 'medlar',
    });
    expect(await mcp.searchPaths('medlar')).toEqual(['C.md']);
  });

  test('returns a snippet around the match', async () => {
    const { results } = await mcp.callForJson('search_notes', { query: 'skins' });
    expect(results[0].snippet).toContain('[[Garlic]] skins');
  });
});

describe('list_notes', () => {
  const listPaths = async (input) => (await mcp.callForJson('list_notes', input)).notes.map(({ path }) => path);

  test.each([
    [{}, ['Compost.md', 'Long.md', 'Plants/Garlic.md', '中文.md', '日本語.md']],
    [{ folder: 'Plants' }, ['Plants/Garlic.md']],
    [{ tag: '#Crop' }, ['Compost.md', 'Plants/Garlic.md']],
    [{ property: 'kind', value: 'Herb' }, ['Plants/Garlic.md']],
    [{ property: 'sown', value: '2026-10-05' }, []],
  ])('returns the notes that match the filter %j', async (filter, expectedPaths) => {
    expect(await listPaths(filter)).toEqual(expectedPaths);
  });

  test('filters by changed_since', async () => {
    const mtime = new Date('2099-06-01');
    utimesSync(fixture.getFilePath('Long.md'), mtime, mtime);
    expect(await listPaths({ changed_since: '2099-01-01' })).toEqual(['Long.md']);
  });

  test('rejects an invalid changed_since', async () => {
    expect(await mcp.callForError('list_notes', { changed_since: 'lately' })).toContain('changed_since must be');
  });

  test('returns the offset of the next page', async () => {
    expect(await mcp.callForJson('list_notes', { limit: 2, offset: 2 })).toMatchObject({ next_offset: 4 });
  });
});

describe('the search index', () => {
  test('reflects edits, renames and deletions', async () => {
    const { fixture, mcp } = await createMcpFixture({ 'A.md': 'quince', 'B.md': 'quince' });
    await fixture.startCompanion();
    expect((await mcp.searchPaths('quince')).sort()).toEqual(['A.md', 'B.md']);
    fixture.writeNote('A.md', 'medlar');
    renameSync(fixture.getFilePath('B.md'), fixture.getFilePath('C.md'));
    await waitUntil(
      async () => `${await mcp.searchPaths('quince')} ${await mcp.searchPaths('medlar')}` === 'C.md A.md',
    );
    rmSync(fixture.getFilePath('C.md'));
    expect(await mcp.searchPaths('quince')).toEqual([]);
  });

  test('is rebuilt if its file is corrupt', async () => {
    const { fixture, mcp } = await createMcpFixture({ 'A.md': 'medlar' });
    await fixture.startCompanion();
    expect(await mcp.searchPaths('medlar')).toEqual(['A.md']);
    await mcp.client.close();
    writeFileSync(join(fixture.configDirectory, 'store/search.db'), 'no longer a database, by any means');
    const reconnectedMcp = await connectMcpClient(fixture);
    onTestFinished(() => reconnectedMcp.client.close());
    expect(await reconnectedMcp.searchPaths('medlar')).toEqual(['A.md']);
  });

  test('is complete for the first search after the companion starts', async () => {
    const entries = Array.from({ length: 1200 }, (_, index) => [`Many/${index}.md`, `quince word${index}`]);
    const { fixture, mcp } = await createMcpFixture({ 'A quince.md': 'A fruit', ...Object.fromEntries(entries) });
    await fixture.startCompanion();
    expect(await mcp.searchPaths('word999')).toEqual(['Many/999.md']);
    expect(await mcp.searchPaths('quince', { limit: 1 })).toEqual(['A quince.md']);
    expect(await mcp.searchPaths('quince', { offset: 1199 })).toHaveLength(2);
  });
});
