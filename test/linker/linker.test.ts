import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';
import { createLinker, proposeLinks } from './linker-fixture';

describe('the link style', () => {
  const notes = { 'Farm/Trees/Old orchard (east).md': '', 'Farm/Barn.md': '', 'Farm/Log/Pond.md': '' };
  test.each([
    [{}, '[[Barn]], [[Pond|pond]]'],
    [{ newLinkFormat: 'absolute' }, '[[Farm/Barn|Barn]], [[Farm/Log/Pond|pond]]'],
    [{ newLinkFormat: 'relative' }, '[[../Barn|Barn]], [[Pond|pond]]'],
    [{ useMarkdownLinks: true }, '[Barn](Barn.md), [pond](Pond.md)'],
    [{ useMarkdownLinks: true, newLinkFormat: 'absolute' }, '[Barn](Farm/Barn.md), [pond](Farm/Log/Pond.md)'],
    [{ useMarkdownLinks: true, newLinkFormat: 'relative' }, '[Barn](../Barn.md), [pond](Pond.md)'],
  ])('follows the settings %j', (settings, expected) => {
    const files = { ...notes, '.obsidian/app.json': JSON.stringify(settings) };
    expect(proposeLinks(files, 'Barn, pond', 'Farm/Log/Day.md')).toBe(expected);
  });

  test('encodes spaces and parentheses in a Markdown link', () => {
    const files = { ...notes, '.obsidian/app.json': '{"useMarkdownLinks": true}' };
    expect(proposeLinks(files, 'Old orchard (east)')).toBe('[Old orchard (east)](Old%20orchard%20%28east%29.md)');
  });

  test('uses the full path if an excluded note has the same title', () => {
    const files = { ...notes, 'Old/Barn.md': '', '.obsidian/app.json': '{"userIgnoreFilters": ["Old/"]}' };
    expect(proposeLinks(files, 'Barn')).toBe('[[Farm/Barn|Barn]]');
  });
});

describe('Excluded files', () => {
  const files = { '.obsidian/app.json': '{"userIgnoreFilters": ["/^old/"]}', 'Old/Barn.md': '', 'Pond.md': '' };

  test('are not targets', () => expect(proposeLinks(files, 'Barn, Pond')).toBe('Barn, [[Pond]]'));

  test('are not sources', () => expect(proposeLinks(files, 'Pond', 'Old/Day.md')).toBe('Pond'));
});

test.each([
  [{ commandsPerProposal: 2, proposalLength: 9000 }, 2, null],
  [{ commandsPerProposal: 1, proposalLength: 9000 }, 1, '1 change'],
  [{ commandsPerProposal: 2, proposalLength: 600 }, 1, '600 characters'],
])('with the limits %j, generateEdits yields %i of 2 edits and reports %s', (limits, editCount, expectedLimit) => {
  const linker = createLinker({ 'Barn.md': 'Pond', 'Pond.md': 'Barn' });
  expect([...linker.generateEdits([], limits)].flat()).toHaveLength(editCount);
  expect(linker.reachedLimit).toBe(expectedLimit);
});

describe('the linker with a folder as its subject', () => {
  let fixture, changes;
  beforeAll(async () => {
    fixture = new CliFixture({
      '.obsidian/templates.json': '{"folder": "Forms"}',
      'Forms/Recipe.md': 'garlic',
      'Secret/Plan.md': '',
      'Kitchen/Garlic.md': 'Garlic, Leek, Onion. A recipe and a plan.\n',
      'Kitchen/Soup.md': '[[Garlic]] and more garlic.\n\n| a |\n|---|\n| leek |\n',
      'Leek.md': 'garlic',
      'Onion.md': '',
    });
    await fixture.runJson('private', 'add', 'Secret');
    await fixture.startCompanion();
    const { proposal } = await fixture.runJson('work', 'wait', await fixture.addWork('linker', '--subject', 'Kitchen'));
    const note = await waitUntil(() => fixture.listNotes('Errand/Proposals')[0]);
    ({ changes } = await fixture.runJson('proposal', 'show', proposal.key));
    fixture.editNote(note, (text) =>
      text.replace('- [x] **1.**', '- [ ] **1.**').replace('- [ ] Approve', '- [x] Approve'),
    );
    await fixture.waitForState(note, 'applied');
  });
  afterAll(() => fixture.close());

  test('proposes no link to the note itself, or to an already linked, private or template note', () => {
    expect(changes).toHaveLength(3);
  });

  test('omits a link whose change is unchecked', () => {
    expect(fixture.readNote('Kitchen/Garlic.md')).toBe('Garlic, Leek, [[Onion]]. A recipe and a plan.\n');
  });

  test('escapes the alias separator inside a table', () => {
    expect(fixture.readNote('Kitchen/Soup.md')).toBe(
      '[[Garlic]] and more garlic.\n\n| a |\n|---|\n| [[Leek\\|leek]] |\n',
    );
  });

  test('does not edit notes outside the folder', () => {
    expect(fixture.readNote('Leek.md')).toBe('garlic');
  });
});
