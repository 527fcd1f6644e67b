import { describe, expect, test } from 'vitest';
import { proposeLinks } from './linker-fixture';

const TARGETS = { 'Garlic.md': '', 'York.md': '', 'Seed bank.md': '', 'Press.md': '---\naliases: [squeeze]\n---\n' };
/** Enough prose for the statistics to apply. */
const LARGE_VAULT = { ...TARGETS, 'Essay.md': 'Rain fell on every field. '.repeat(300) };

function createNotes(folder: string, count: number, getText: (index: number) => string): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/${index}.md`, getText(index)]));
}

/** `expected` is the source text with the links that must be added. */
function expectLinks(files: Record<string, string>, expected: string, path?: string): void {
  expect(proposeLinks(files, expected.replace(/\[\[(?:[^\]|]*\|)?([^\]]*)]]/g, '$1'), path)).toBe(expected);
}

describe('in a small vault, the linker', () => {
  test.each([
    ['links an ordinary word', 'Planted [[Garlic|garlic]] today.'],
    ['links only the first mention of a note', 'The [[Garlic|garlic]] is up. More garlic!'],
    ['skips the end of a longer name', 'We flew to New York.'],
    ['skips the start of a longer name', 'We saw York Minster.'],
    ['links a later mention if the first is rejected', 'From New York to [[York]].'],
  ])('%s', (_, expected) => expectLinks(TARGETS, expected));
});

describe('in a larger vault, the linker', () => {
  test.each([
    ['links an ordinary word between function words', 'The [[Garlic|garlic]] is up.'],
    ['skips an ordinary word in a compound', 'We held a press conference.'],
    ['skips a verb', 'They rarely press for it.'],
    ['skips an ordinary word that is only an alias', 'It was a squeeze.'],
    ['links a phrase', 'Every [[Seed bank|seed bank]] helps.'],
    ['links a capitalized word in a sentence', 'We reached [[York]] early.'],
    ['links a name at the start of a sentence', '[[York]] floods often.'],
    ['skips an ordinary word at the start of a sentence', 'Press firmly, then press again.'],
  ])('%s', (_, expected) => expectLinks(LARGE_VAULT, expected));

  test('skips a word that many notes use without a link', () => {
    expectLinks({ ...LARGE_VAULT, ...createNotes('Log', 25, () => 'To the press.') }, 'At the press.');
  });

  test('links a common word that other notes link', () => {
    const notes = createNotes('Log', 25, (index) => (index % 2 ? 'To the press.' : 'To the [[Press|press]].'));
    expectLinks({ ...LARGE_VAULT, ...notes }, 'At the [[Press|press]].');
  });

  test('skips wording that the vault links to another note', () => {
    expectLinks({ ...LARGE_VAULT, 'Log.md': 'The [[Essay|seed bank]].' }, 'The seed bank.');
  });

  test.each([
    ['skips a phrase that only another folder links', 'Soil/Day.md', 'The seed bank.'],
    ['links a name with a number that only another folder links', 'Soil/Day.md', 'The [[Plot 12|plot 12]].'],
    ['links a phrase that the same folder links', 'Trips/Day.md', 'The [[Seed bank|seed bank]].'],
  ])('%s', (_, path, expected) => {
    const createLinkingNotes = (folder: string) => createNotes(folder, 20, (index) => `[[Topic ${index}]]`);
    const notes = {
      ...createLinkingNotes('Soil'),
      ...createLinkingNotes('Trips'),
      'Trips/Oslo.md': '[[Seed bank]], [[Plot 12]]',
      'Plot 12.md': '',
    };
    expectLinks({ ...LARGE_VAULT, ...notes }, expected, path);
  });
});
