import { beforeAll, describe, expect, test } from 'vitest';
import { createMcpFixture, createSharedMcpFixture, GARLIC_TEXT, LONG_TEXT } from './mcp-fixture';

let mcp;
beforeAll(async () => {
  const sharedFixture = await createSharedMcpFixture();
  ({ mcp } = sharedFixture);
  return sharedFixture.close;
});

describe('read_note', () => {
  test.each([
    [[], 'exceeds the maximum note size of 32 MB'],
    [['Big'], 'does not exist'],
    [['#health'], 'does not exist'],
  ])('reports an oversized note with the private list %j as: %s', async (privateList, expectedMessage) => {
    const { fixture, mcp } = await createMcpFixture({ 'Big/Note.md': Buffer.alloc(33 << 20, 'a') });
    fixture.updateConfig({ private: privateList });
    expect(await mcp.callForError('read_note', { path: 'Big/Note.md' })).toContain(expectedMessage);
  });

  test('returns the exact text for a path', async () => {
    expect(await mcp.callForText('read_note', { path: 'Plants/Garlic.md' })).toBe(GARLIC_TEXT);
  });

  test('appends the resolved path for a wikilink', async () => {
    expect(await mcp.callForText('read_note', { path: '[[garlic]]' })).toBe(
      `${GARLIC_TEXT}\n[The path of this note is Plants/Garlic.md]`,
    );
  });

  test('returns only the section under a heading', async () => {
    expect(await mcp.callForText('read_note', { path: 'Plants/Garlic.md', heading: '## harvest' })).toMatch(
      /^## Harvest\n[^]*Dry it\.\n$/,
    );
  });

  test('lists the available headings for an unknown heading', async () => {
    expect(await mcp.callForError('read_note', { path: 'Plants/Garlic.md', heading: 'Soil' })).toContain(
      '["Garlic","Harvest","Curing","Pests"]',
    );
  });

  test('paginates a long note without splitting a surrogate pair', async () => {
    const pages = [];
    for (let offset = 0; offset >= 0;) {
      const [page, truncationNotice] = (await mcp.callTool('read_note', { path: 'Long.md', offset })).content;
      pages.push(page.text);
      offset = truncationNotice ? Number(/offset (\d+)/.exec(truncationNotice.text)[1]) : -1;
    }
    expect(pages.map((page) => page.isWellFormed())).toEqual([true, true, true]);
    expect(pages.join('')).toBe(LONG_TEXT);
  });
});

describe('read_attachment', () => {
  test('returns the text of a PDF', async () => {
    expect(await mcp.callForText('read_attachment', { path: 'guide.pdf' })).toBe('[Page 1]\nSow thinly');
  });

  test('returns an image as base64', async () => {
    expect((await mcp.callTool('read_attachment', { path: 'Files/leaf.png' })).content).toEqual([
      { type: 'image', mimeType: 'image/png', data: btoa('PNG') },
    ]);
  });

  test.each([
    ['a malformed PDF', 'broken.pdf', 'Invalid PDF'],
    ['an oversized image', 'huge.png', 'exceeds the size limit of 3.5 MB'],
    ['an unsupported file type', 'keys.pem', 'has an unsupported file type'],
  ])('rejects %s', async (_, path, message) => {
    expect(await mcp.callForError('read_attachment', { path })).toContain(message);
  });
});
