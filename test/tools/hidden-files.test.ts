import { statSync, utimesSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createMcpFixture, createSharedMcpFixture } from './mcp-fixture';

describe('a vault with hidden files', () => {
  let mcp;
  beforeAll(async () => {
    const sharedFixture = await createSharedMcpFixture();
    ({ mcp } = sharedFixture);
    return sharedFixture.close;
  });

  test.each([
    'Journal/Monday.md',
    'journal/monday',
    './Journal/Monday.md',
    'Monday',
    'Plants/../Journal/Monday.md',
    'Doctor.md',
    'Shortcut/Monday.md',
    'Alias.md',
    'Latin1.md',
    'Errand/Work/Old.md',
    'Moved.md',
    '.hidden/Note.md',
    '../Outside.md',
    'Files/scan.png',
  ])('reading %s returns the same error as reading a missing file', async (path) => {
    for (const name of ['read_note', 'read_attachment', 'get_links'])
      expect(await mcp.callForError(name, { path })).toBe(
        (await mcp.callForError(name, { path: 'Absent.md' })).replace('Absent.md', path),
      );
  });

  test('search_notes omits hidden notes', async () => {
    expect(await mcp.searchPaths('marzipan')).toEqual([]);
    expect(await mcp.callForJson('search_notes', { query: 'cloves', limit: 2 })).not.toHaveProperty('next_offset');
  });

  test('list_tags does not count hidden notes', async () => {
    expect(await mcp.callForJson('list_tags')).toEqual({
      tags: [
        { tag: 'crop', notes: 1 },
        { tag: 'crop/winter', notes: 1 },
      ],
    });
  });

  test('get_links treats hidden notes as missing', async () => {
    expect(await mcp.callForJson('get_links', { path: 'Garlic' })).toEqual({
      path: 'Plants/Garlic.md',
      outgoing: ['Compost.md', 'Files/leaf.png'],
      unresolved: ['Monday', 'Nowhere'],
      backlinks: ['Compost.md'],
    });
  });

  test.each([
    ['query_graph', { type: 'Note' }, 'Compost.md'],
    ['list_notes', { attachments: true }, 'leaf.png'],
  ])('%s omits hidden files', async (name, input, readableFile) => {
    const output = await mcp.callForText(name, input);
    expect(output).toContain(readableFile);
    expect(output).not.toMatch(/Journal|Doctor|Latin1|Moved|scan\.png|clinic/);
  });

  test.each(['AgentMessage', 'Change', 'Write', 'Proposal', 'Revision'])(
    'query_graph rejects the internal type %s',
    async (type) => {
      expect(await mcp.callForError('query_graph', { type })).toContain(`Unknown type "${type}". Expected one of`);
    },
  );

  test('query_graph rejects a filter on an internal field', async () => {
    expect(await mcp.callForError('query_graph', { type: 'Note', where: { hash: 'x' } })).toContain(
      'The fields of Note are',
    );
  });

  test('propose returns the same error for a hidden note as for a missing one', async () => {
    const getProposeError = async (op, path, fields) =>
      (await mcp.callForError('propose', { commands: [{ op, path, ...fields }] })).replace(path, 'PATH');
    const edit = { old: 'marzipan', new: 'x' };
    expect(await getProposeError('edit_note', 'Doctor.md', edit)).toBe(
      await getProposeError('edit_note', 'Absent.md', edit),
    );
    expect(await getProposeError('append_note', 'Journal/monday.md', { text: 'x' })).toBe(
      await getProposeError('append_note', 'Journal/Sunday.md', { text: 'x' }),
    );
  });
});

test('a private tag hides its note even if the index is stale', async () => {
  const { fixture, mcp } = await createMcpFixture({ 'A.md': 'quince #public' });
  fixture.updateConfig({ private: ['#secret'] });
  const mtime = new Date('2026-01-01');
  utimesSync(fixture.getFilePath('A.md'), mtime, mtime);
  expect(await mcp.searchPaths('quince')).toEqual(['A.md']);
  const { size } = statSync(fixture.getFilePath('A.md'));
  fixture.writeNote('A.md', 'quince #secret');
  utimesSync(fixture.getFilePath('A.md'), mtime, mtime);
  expect(statSync(fixture.getFilePath('A.md')).size).toBe(size);
  expect(await mcp.searchPaths('quince')).toEqual([]);
  expect(await mcp.callForError('read_note', { path: 'A.md' })).toContain('does not exist or is not readable');
});

test('search_notes finds a readable match that ranks below 250 hidden ones', async () => {
  const hiddenEntries = Array.from({ length: 250 }, (_, index) => [`Journal/quince ${index}.md`, 'quince']);
  const { fixture, mcp } = await createMcpFixture({
    ...Object.fromEntries(hiddenEntries),
    'Jam.md': 'Sugar, lemon, water and one quince',
  });
  fixture.updateConfig({ private: ['Journal'] });
  expect(await mcp.searchPaths('quince')).toEqual(['Jam.md']);
});
