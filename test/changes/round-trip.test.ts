import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../companion/vault/files';
import { createMirrorFixture } from '../harness/mirror-fixture';

/** The vault to copy notes from. The test does not modify it. */
const SOURCE_VAULT = process.env.ERRAND_TEST_VAULT ?? join(import.meta.dirname, '../../docs/sample-vault');
const SOURCE_PATHS = [
  ...walkFiles(
    SOURCE_VAULT,
    '',
    () => true,
    () => undefined,
  ),
].filter((path) => /\.(md|base)$/.test(path));
const NOTES = Object.fromEntries(SOURCE_PATHS.map((path) => [path, fs.readFileSync(join(SOURCE_VAULT, path), 'utf8')]));
NOTES['Edge cases.md'] = '\ufeff---\r\ntags: [one, two/three]\r\n---\r\n#one cafe\u0301 [[Edge cases]]\nmixed';

/** Returns a function that applies `createCommands` to the path of every Markdown note. */
const mapNotes = (createCommands) => () =>
  Object.keys(NOTES)
    .filter((path) => path.endsWith('.md'))
    .flatMap(createCommands);

function findUniqueLine(text) {
  return text.split(/\r?\n/).findLast((line) => line.length > 3 && text.indexOf(line) === text.lastIndexOf(line));
}

test.each([
  ['append_note', mapNotes((path) => ({ path, text: 'More' }))],
  [
    'edit_note',
    mapNotes((path) => [findUniqueLine(NOTES[path]) ?? []].flat().map((old) => ({ path, old, new: `${old} ` }))),
  ],
  ['set_property', mapNotes((path) => ['tags', 'added'].map((key) => ({ path, key, value: ['x', 'y: z'] })))],
  ['create_note', mapNotes((path) => ({ path: `Copy/${path}`, content: NOTES[path] }))],
  ['move_note', mapNotes((path) => ({ path, to: `Moved/${path.replace(/\.md$/, ' again.md')}` }))],
  ['trash_note', mapNotes((path) => ({ path }))],
  [
    'rename_tag',
    ({ ontology }) =>
      [
        ...new Set(ontology.queryNodes('Note').flatMap((note) => note.getList('tags').map((tag) => tag.split('/')[0]))),
      ].map((from, index) => ({ from, to: `renamed${index}` })),
  ],
])('undo after %s on every note restores the same bytes in the same inodes', async (op, buildCommands) => {
  const fixture = await createMirrorFixture(NOTES);
  fixture.index.refreshSync();
  const readFileIdentities = () =>
    Object.keys(NOTES)
      .map((path) => fs.statSync(fixture.getFilePath(path)))
      .map((stat) => [stat.ino, stat.birthtimeMs]);
  const originalIdentities = readFileIdentities();
  const errorMessages = [];
  const commands = buildCommands(fixture)
    .map((command) => ({ op, ...command }))
    .filter((command) => {
      try {
        return fixture.prepareChanges([command]);
      } catch (error) {
        errorMessages.push(error.message);
        return false;
      }
    });
  // Commands on notes with invalid frontmatter, such as templates, are rejected.
  expect(errorMessages.filter((message) => !/Invalid frontmatter/.test(message))).toEqual([]);
  expect(errorMessages.length).toBeLessThan(commands.length);

  const proposalPath = await fixture.createProposal(commands);
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  expect(fixture.readUserFiles()).not.toEqual(NOTES);
  expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
  expect([fixture.readUserFiles(), readFileIdentities(), fixture.listNotes('Errand/Conflicts')]).toEqual([
    NOTES,
    originalIdentities,
    [],
  ]);
});
