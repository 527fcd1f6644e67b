import { describe, expect, test } from 'vitest';
import { parseMarkdownStructure } from '../../companion/formats/markdown';
import { maskUnlinkableText } from '../../companion/linker/linkable-text';
import { TitleMatcher } from '../../companion/linker/title-matcher';

const TITLES =
  'Wild garlic,a/Twin peaks,b/Twin peaks,Peaks,IT,Café,2027-02-01,Complete,東京,タブ,設定,大蒜,中华,광화문,กาแฟ,ตา';
const matcher = new TitleMatcher([
  { path: 'Garlic.md', aliases: ['Allium'] },
  ...TITLES.split(',').map((title) => ({ path: `${title}.md`, aliases: [] })),
]);

function findMentions(text: string, path = 'Source.md'): string[] {
  const linkableText = maskUnlinkableText(path, text, parseMarkdownStructure(text));
  expect(linkableText).toHaveLength(text.length);
  return matcher.findMatches(linkableText).map(({ from, to }) => text.slice(from, to));
}

describe('TitleMatcher.findMatches', () => {
  test.each([
    ['matches an alias case-insensitively', 'An ALLIUM grows.', ['ALLIUM']],
    ['prefers the longest title', 'Some wild garlic here.', ['wild garlic']],
    ['matches only whole words', 'Garlicky, garlic-free, a/garlic, garlic.md', []],
    ['matches a possessive', "The garlic's smell", ['garlic']],
    ['skips every word of an ambiguous title', 'Twin peaks', []],
    ['matches an acronym only in upper case', 'it is IT', ['IT']],
    ['matches decomposed accents', 'A cafe\u0301.', ['cafe\u0301']],
    ['skips a name that a link would turn into an embed', 'Wow!garlic すごい!東京', []],
    ['matches a title in Japanese text', '明日は東京へ行き、タブを閉じる', ['東京', 'タブ']],
    ['skips part of a Japanese compound', 'タブレットで東京都と東京タワーを見る', []],
    ['skips the stem of a Japanese verb', '色を設定する', []],
    ['matches a Latin title in Japanese text', '庭のgarlicを掘る', ['garlic']],
    ['matches a title in Chinese text', '我们今天种大蒜了', ['大蒜']],
    ['skips characters of two Chinese words', '其中华丽的一件', []],
    ['matches a title in Thai text', 'ฉันดื่มกาแฟทุกวัน', ['กาแฟ']],
    ['skips part of a Thai word', 'ฉันเดินตามเขา', []],
    ['matches a name before Korean particles', '광화문에서 광화문까지는 garlic을', ['광화문', '광화문', 'garlic']],
    ['matches decomposed Hangul', '광화문에서'.normalize('NFD'), ['광화문'.normalize('NFD')]],
    ['skips part of a Korean compound', '광화문역에서 신광화문', []],
  ])('%s', (_, text, expected) => expect(findMentions(text)).toEqual(expected));
});

describe('maskUnlinkableText', () => {
  test.each([
    ['frontmatter', '---\ntopic: garlic\n---\n'],
    ['headings', '# Garlic\n\nGarlic\n===\n'],
    ['code', '`garlic`\n\n```\ngarlic\n```\n\n    garlic\n'],
    ['links', '[[x|garlic]] [garlic](x.md) ![garlic](x.png) https://example.com/?q=garlic [a][garlic]'],
    ['a link with brackets in its text', '[Report [PDF] on the garlic](https://example.org)'],
    ['an HTML link', 'See <a href="x">the <b>wild garlic</b> page</a>.'],
    ['tags, comments, maths and HTML', '#garlic %% garlic %% $garlic$ <b title="garlic">x</b> <% garlic %>'],
    ['block ids, shortcodes and placeholders', 'A :garlic: {{ garlic }} www.example.org?garlic ^garlic'],
    ['Tasks fields', '- [ ] Pay rent 📅 2027-02-01\n> 1. [x] Dig 🆔 garlic ✅ 2027-02-01'],
    ['Dataview fields', '**Wild garlic**:: 3\ncrop:: garlic\n\nA [garlic:: 2]\n\nA (crop:: garlic)'],
    ['Kanban dates', '- [ ] Dig @{2027-02-01}'],
    ['Kanban markers', '---\nkanban-plugin: board\n---\n## Done\n\n**Complete**\n- [x] Dig\n'],
    ['an Excalidraw note', '---\nexcalidraw-plugin: parsed\n---\n## Text Elements\ngarlic ^a1\n'],
  ])('masks %s', (_, text) => expect(findMentions(text)).toEqual([]));

  test('masks a note with the Excalidraw extension', () => {
    expect(findMentions('garlic', 'Plan.excalidraw.md')).toEqual([]);
  });

  test.each([
    ["a task's description", '- [ ] Plant garlic 📅 2027-02-01'],
    ['a Kanban card', '---\nkanban-plugin: board\n---\n## Open\n\n- [ ] Plant garlic @{2027-02-01}\n'],
    ['prose next to a bracketed Dataview field', 'Plant garlic [depth:: 5]'],
    ['prose after an emoji outside a task', '✅ Planted garlic'],
  ])('keeps %s', (_, text) => expect(findMentions(text)).toEqual(['garlic']));
});
