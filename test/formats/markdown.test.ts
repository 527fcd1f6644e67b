import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractAllLinks, parseMarkdownStructure } from '../../companion/formats/markdown';
import { resolveLink } from '../../shared/markdown/wikilinks';

test.each<[string, string[]]>([
  ['|Price|Name|\n|-|-|\n|$$$|[[Bistro]]|\n|$$|[[Cafe|the cafe]]|\n\n[[Later]]', ['Bistro', 'Cafe', 'Later']],
  ['100%% sure\n\n[[A]]', ['A']],
  ['%%\n\n[[A]]', ['A']],
  ['$$\n\n[[A]]', ['A']],
  ['a <% b\n\n[[A]]', ['A']],
  ['<% tp.file.include("[[A]]") %>', ['A']],
  ['%% see [[Shed]] %%', ['Shed']],
  ['> %%\n> [[A]] `[[Code]]`\n> %% [[B]]', ['A', 'B']],
  ['text $$\nx\n$$\n\n[[A]]\n\n$$\n[[Math]]\n$$', ['A']],
  ['- $$\n\n[[A]]\n\n$$ x $$', ['A']],
  ['$5 at [[Shop]], 4$', ['Shop']],
  ['[^1]: [[A]]\n\n    [[B]]\n\n        [[Code]]\n[^2]: Word', ['A', 'B']],
  ['[[Survey|the [2019] edition]]', ['Survey']],
  ['[[unclosed [[A]] [[[B]]] [[C\nD]]', ['A', 'B']],
  ['![[A.png|100]] [[B#Heading]] [[#Local]] \\[[Escaped]]', ['A.png', 'B']],
  ['[Report [PDF]](A%20(1).md#Part "Title") [![x](B.png)](<C d.md>)', ['A (1).md', 'B.png', 'C d.md']],
  ['array](A.md) [web](https://example.org) [space](B c.md)', []],
  ['[one]: A.md\n[two]: <B c.md> "Title"', ['A.md', 'B c.md']],
  ['<!-- [[A]] -->\n\n<div>\n[[B]]\n</div>', []],
  ['---\na: "[[A]]"\nb: [[B]]\nc: ["[[C]]", \'[[D\'\'s]]\']\n# [[Comment]]\n---\n', ['A', 'B', 'C', "D's"]],
  ['---\na: "[[Caf\\u00e9]]"\n---\n', ['Café']],
  ['---\na: b: "[[A]]"\n---\n', ['A']],
  ['\n---\na: "[[A]]"\n---\n', ['A']],
])('%j has the links %j', (text, expected) => {
  expect(extractAllLinks(text).map(({ target }) => target)).toEqual(expected);
});

test('prose excludes all other syntax', () => {
  const text = [
    '---\na: no\n---\n# no\n\nA [[no]] B [no [no] no](no.md) C `no` D $no$ E %% no %% F <i title="no"> G #no H',
    'https://no.example I [^no] J <%* no\n\nno %> K\n\n%%\nno\n%%\n\n```\nno\n```\n\n[^no]: L',
  ].join('\n');
  const words = parseMarkdownStructure(text)
    .getProseSpans()
    .flatMap(({ from, to }) => text.slice(from, to).match(/\S+/g) ?? []);
  expect(words.join('')).toBe('ABCDEFGHIJKL');
});

test('isInTable is true only inside a table', () => {
  const text = 'X\n\n|a|\n|-|\n|Y|\n\nZ';
  const structure = parseMarkdownStructure(text);
  expect([...'XYZ'].map((letter) => structure.isInTable(text.indexOf(letter)))).toEqual([false, true, false]);
});

test.each(['\n', '\r\n', '\r'])('headings are parsed with the line ending %j', (eol) => {
  const { headings } = parseMarkdownStructure(['## C# ##', '', 'Title', '===', ''].join(eol));
  expect(headings).toMatchObject([
    { level: 2, title: 'C#' },
    { level: 1, title: 'Title' },
  ]);
});

test('queries exclude examples in other code blocks', () => {
  const text = '> ```dataview\n> LIST\n> ```\n\n`= this.a` `b`\n\n````md\n```tasks\ndone\n```\n````';
  expect(parseMarkdownStructure(text).getQueries()).toEqual(['LIST', '= this.a']);
});

test('a link resolves to a note below the folder of its source before a shorter path', () => {
  const paths = ['Archive/Plan.md', 'Projects/Alpha/Docs/Plan.md'];
  expect(resolveLink('Plan', 'Projects/Alpha/Home.md', paths)).toEqual(paths.toReversed());
});

test('the span of each link and tag holds its text, in any mix of syntax', async () => {
  const fragments = '[[A]] [[A|b]] [b](A) #tag %% $$ $ ` ``` [ ] ( ) | > - * _ <% <b> [^1]: www. :// \\ a'.split(' ');
  const fragment = fc.constantFrom(...fragments, ' ', '\t', '\n', '\r\n', '\n\n', '\n|-|-|\n', '\n> ', '\n- ');
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 30, size: 'max' }), (parts) => {
      const text = parts.join('');
      const { links, tags } = parseMarkdownStructure(text);
      for (const { from, to, name } of tags) expect(text.slice(from - 1, to)).toBe(`#${name}`);
      for (const [index, { from, to, style, target }] of links.entries()) {
        expect(from).toBeGreaterThanOrEqual(links[index - 1]?.to ?? 0);
        if (style === 'wiki') expect(text.slice(from - 2, to)).toContain(target);
      }
    }),
    { seed: 13, numRuns: 2000 },
  );
});
