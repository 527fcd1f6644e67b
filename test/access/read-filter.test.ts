import { describe, expect, test } from 'vitest';
import { AccessPolicy } from '../../companion/access/access-policy';
import { ReadFilter } from '../../companion/access/read-filter';
import { FULL_ACCESS, createMirrorFixture } from '../harness/mirror-fixture';

const PERMISSIONS = { hidden: ['Journal', '#health'] };
const createReadFilter = (fixture) =>
  new ReadFilter(fixture.ontology, fixture.index, new AccessPolicy({ ...FULL_ACCESS, ...PERMISSIONS }));
const encodeLatin1 = (text) => Buffer.from(`caf\xe9 ${text}`, 'latin1');

describe('a private record', () => {
  async function createLibrary() {
    const fixture = await createMirrorFixture({
      'Errand/Rules/Books.md':
        '```scheme\n(supertag "Book" (natural-key "title") (mirror "Library") (field "title" (type "text")) (field "blurb" (type "text")) (field "after" (type "ref") (of "Book")))\n```\n',
      'Library/Emma.md': 'Open\n',
      'Library/Cures.md': '#health\n',
      'Library/Sequel.md': '---\nafter: "[[Cures]]"\n---\n',
    });
    await fixture.advanceTime();
    return fixture;
  }

  function expectOnlyPublicBook(fixture) {
    const books = fixture.ontology.queryNodes('Book');
    const readableBooks = books.filter((book) => createReadFilter(fixture).canReadRecord(book));
    expect(books).toHaveLength(3);
    expect(readableBooks.map((book) => book.get('title'))).toEqual(['Emma']);
  }

  async function deletePrivateNote(fixture) {
    fixture.removeFile('Library/Cures.md');
    await fixture.advanceTime(120_000);
  }

  test('is hidden together with the records that reference it', async () => {
    expectOnlyPublicBook(await createLibrary());
  });

  test('stays hidden after its note is deleted', async () => {
    const fixture = await createLibrary();
    await deletePrivateNote(fixture);
    expectOnlyPublicBook(fixture);
  });

  test('cannot be referenced by an assert command', async () => {
    const fixture = await createLibrary();
    await deletePrivateNote(fixture);
    const prepareAssertion = (node, field, value) =>
      fixture.prepareChanges([{ op: 'assert', node, field, value, evidence: 'e' }], PERMISSIONS);
    expect(prepareAssertion('Book:Emma', 'blurb', 'x')).toHaveLength(1);
    expect(() => prepareAssertion('Book:Cures', 'blurb', 'x')).toThrow('does not identify exactly one node');
    expect(() => prepareAssertion('Book:Emma', 'after', 'Book:Cures')).toThrow('does not identify exactly one node');
  });

  test('cannot be changed by an assert command if a tag pattern in write excludes its note', async () => {
    const fixture = await createLibrary();
    const prepareAssertion = (node) =>
      fixture.prepareChanges([{ op: 'assert', node, field: 'blurb', value: 'x', evidence: 'e' }], {
        write: ['Library', '!#health'],
      });
    expect(prepareAssertion('Book:Emma')).toHaveLength(1);
    expect(() => prepareAssertion('Book:Cures')).toThrow("outside this agent's write permissions");
  });
});

describe('an attachment that only private files reference', () => {
  const names = ['deleted', 'in html', 'canvas', 'latin', 'shared', 'unused'];

  async function createAttachments() {
    const fixture = await createMirrorFixture({
      ...Object.fromEntries(names.map((name) => [`Files/${name}.png`, name])),
      'Doctor.md': '#health ![[deleted.png]] ![[shared.png]]',
      'Journal/Html.md': '<img width=9 src="Files/in%20html.png">',
      'Journal/Board.canvas': JSON.stringify({ nodes: [{ type: 'file', file: 'Files/canvas.png' }] }),
      'Journal/Old.md': encodeLatin1('![[latin.png]]'),
      'Open.md': "<img src='shared.png'>",
    });
    fixture.index.refreshSync();
    fixture.moveFile('Doctor.md', '.trash/Doctor.md');
    fixture.index.refreshSync();
    return fixture;
  }

  test('is hidden, whatever the reference syntax', async () => {
    const fixture = await createAttachments();
    expect(names.filter((name) => createReadFilter(fixture).getReadableFileNode(`Files/${name}.png`))).toEqual([
      'shared',
      'unused',
    ]);
  });

  test('cannot be the subject of add_work', async () => {
    const fixture = await createAttachments();
    const command = { op: 'add_work', agent: 'linker', prompt: 'Look', subject: 'Files/canvas.png' };
    expect(() => fixture.prepareChanges([command], PERMISSIONS)).toThrow('must resolve to exactly one readable note');
  });
});

test.each([
  { op: 'move_note', path: 'A.md', to: 'B.md' },
  { op: 'rename_tag', from: 'old', to: 'new' },
])('$op skips an unreadable private note with a warning for the user', async (command) => {
  const fixture = await createMirrorFixture({ 'A.md': '#old', 'Journal/X.md': '[[A]] #old' });
  fixture.index.refreshSync();
  fixture.writeNote('Journal/X.md', encodeLatin1('[[A]] #old'));
  expect(fixture.prepareChanges([command], PERMISSIONS).map(({ warnings }) => warnings)).toEqual([
    ['Unreadable notes are not updated: Journal/X.md.'],
  ]);
});
