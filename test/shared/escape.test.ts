import { expect, test } from 'vitest';
import { detectActiveContent, escapeMarkdown, sanitizeTerminalText } from '../../shared/markdown/escape';

test.each([
  '<% tp.file.title %>',
  '```dataviewjs',
  '`$= run()`',
  '![](https://x.test/a.png)',
  '![a[b]](https://x.test/a.png)',
  '![[a]](https://x.test/a.png)',
  '![a\\](b)](https://x.test/a.png)',
  '![a](//x.test/a.png)',
  '![a](https&#58;//x.test/a.png)',
  '![a][reference]',
  '<img alt="<" src="https://x.test/a.png">',
  '[go](obsidian://run)',
])('%s is active content', (text) => {
  expect(detectActiveContent(text)).not.toEqual([]);
});

test.each(['![[Photo.png|200]]', '![a](img/a.png)', '[a](https://x.test)', '1 < 2 > 0', '<https://x.test>', '```js'])(
  '%s is not active content',
  (text) => {
    expect(detectActiveContent(text)).toEqual([]);
  },
);

test('escapeMarkdown leaves plain prose unchanged', () => {
  const prose = '## Found\n\n- **Two** notes, *one* typo & 100% done: see https://x.test/a?b=1';
  expect(escapeMarkdown(prose)).toBe(prose);
});

test('sanitizeTerminalText removes or escapes terminal control sequences', () => {
  expect(sanitizeTerminalText('\u001b[31mred\u001b[0m\r\r\nsafe\rhidden\r')).toBe('red\nsafe\\u{d}hidden');
});

test('an inline query is escaped at any indentation', () => {
  for (const prefix of ['', ' '.repeat(44), '> '.repeat(99), ' \n'.repeat(500_000)])
    expect(escapeMarkdown(`${prefix}= this.file.name`).slice(prefix.length)).toBe('\u200b= this.file.name');
});

test('escapeMarkdown processes blank lines in linear time', () => {
  expect(escapeMarkdown(' \n'.repeat(500_000))).toHaveLength(1_000_000);
});
