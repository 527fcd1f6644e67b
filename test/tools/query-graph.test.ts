import { expect, test } from 'vitest';
import { getNotePath } from '../../companion/ontology/views/work-views';
import { waitUntil } from '../harness/wait';
import { createMcpFixture } from './mcp-fixture';

/** Creates the Books Emma, Diary and Gift. Gift has a ref to Journal/Monday.md. */
async function createBooks() {
  const { fixture, mcp } = await createMcpFixture({
    'Journal/Monday.md': 'marzipan',
    'Errand/Rules/Books.md': `\`\`\`scheme
(supertag "Book" (natural-key "title") (mirror "Library")
  (field "title" (type "text") (required #t) (owner "human"))
  (field "source" (type "ref") (of "Note")))
\`\`\``,
  });
  await fixture.startCompanion();
  await mcp.callForText('list_notes');
  await waitUntil(async () => (await mcp.callForText('query_graph')).includes('"Book"'));
  const store = fixture.openStore();
  for (const title of ['Emma', 'Diary']) store.createNode('Book', { title });
  store.createNode('Book', { title: 'Gift', source: store.findByKey('Note', 'Journal/Monday.md').id });
  await waitUntil(() => store.queryNodes('Book').every(getNotePath));
  const queryTitles = async (where) =>
    (await mcp.callForJson('query_graph', { type: 'Book', where })).nodes.map(({ fields }) => fields.title);
  return { fixture, store, queryTitles };
}

test('query_graph returns the nodes of a user-defined type that match "where"', async () => {
  const { queryTitles } = await createBooks();
  expect(await queryTitles()).toEqual(['Emma', 'Diary', 'Gift']);
  expect(await queryTitles({ title: 'Emma' })).toEqual(['Emma']);
});

test('query_graph omits a node whose own note or referenced note is private', async () => {
  const { fixture, store, queryTitles } = await createBooks();
  expect(await queryTitles()).toHaveLength(3);
  fixture.updateConfig({ private: ['Journal', getNotePath(store.findByKey('Book', 'Diary'))] });
  expect(await queryTitles()).toEqual(['Emma']);
});
