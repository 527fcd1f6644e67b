import { describe, expect, test } from 'vitest';
import { extractCanvasMetadata } from '../../companion/formats/canvas';
import { extractNoteMetadata } from '../../companion/formats/note-metadata';

const withFrontmatter = (yaml: string): string => `---\n${yaml}\n---\n`;

// Each case exceeds the test timeout if parsing takes quadratic time.
test.each(['- ', '1. ', '> ', '[[', '](', '![', '$a ', ' ', '\r', '[a] ', '[a](', 'a* ', 'a<!--', '<a b="', '[^a]: '])(
  'half a megabyte of %j is parsed',
  (unit) => {
    const text = `#before\n\n${unit.repeat(500_000 / unit.length)}x\n\n#after [[Link]]\n`;
    expect(extractNoteMetadata(text)).toMatchObject({ tags: ['before', 'after'], links: ['Link'] });
  },
);

describe('tags', () => {
  test.each<[string, string[]]>([
    ['\ufeff#health', ['health']],
    ['---\na: 1\n---\n#health', ['health']],
    ['**Status:**#open', ['open']],
    ['==#one== ~~#two~~ _#three_ *#four*', ['one', 'two', 'three', 'four']],
    ['_see #this_ and #that_', ['this', 'that_']],
    ['a_b_#tag', ['tag']],
    ['[[Plan]]#one `x`#two <b>#three</b>', ['one', 'two', 'three']],
    ['#one#two #3d #2027 #2027_', ['one', 'two', '3d', '2027_']],
    ['面談 #仕事・人事', ['仕事・人事']],
    ['#café\u00a0#✅done\u3000#a—b #c’d #e.f', ['café', '✅done', 'a', 'c', 'e']],
    ['|a|b|\n|-|-|\n|#health|x|\n', ['health']],
    ['[the #label](https://example.org/#fragment)', ['label']],
    ['![our #logo](x.png) [[Plan|see #label]]', []],
    ['(#a) "#b" c#d 2*#e \\#f https://example.org/_a_#g', []],
    ['%% #inline %%\n\n%%\n#block\n%%', ['inline', 'block']],
    ['a <!-- #one --> $b #two c$ $$ #three $$\n\n$$\n\n#four\n$$\n\n<div>\n#five\n</div>', []],
    ['$5 #cheap or $6', ['cheap']],
    ['text\n    #continued\n\n    #code', ['continued']],
    ['```md\n```js\n#code\n```\n#prose', ['prose']],
    [withFrontmatter('tags: [2024_01, "#b", 2024, two words]'), ['2024_01', 'b']],
    [withFrontmatter('Tags: single'), ['single']],
    [withFrontmatter('tags: one, two\ntag: three'), []],
    [withFrontmatter('base: &base [one]\ntags: *base'), ['one']],
    [`${withFrontmatter('title: Plan: garden shed')}#diy`, ['diy']],
    [`\n${withFrontmatter('tags: [one]')}`, []],
    ['---\rtags: [one]\r---\r#two\r', ['one', 'two']],
    ['---js\n{ tags: ["evaluated"] }\n---\n', []],
  ])('%j has the tags %j', (text, expected) => {
    expect(extractNoteMetadata(text).tags).toEqual(expected);
  });
});

describe('privacyTags', () => {
  test.each([
    ...['tags: [“health”]', 'tags: work #health', 'tags: work, health', 'tag: health', 'tags:\n  - #health']
      .concat(['tags: [a]\nTags: [health]', 'title: a: b\ntags: [health]', '{"tags": ["h\\u0065alth"]}'])
      .concat(['tags:\n  - [health]', 'tags:health', 'topic: "#health"', 'a: &a [health]\ntags: *a'])
      .map(withFrontmatter),
    `\n${withFrontmatter('tags: [health]')}`,
    `Title\n${withFrontmatter('tags:\n- health')}`,
    withFrontmatter('a: 1') + withFrontmatter('tags: health'),
    '---\ntags: [health]\n\nText',
    '<!--#health-->',
    '<div>\n#health\n</div>',
    '$a #health b$',
    '(#health)',
    '[topic]: #health',
    '%%\n`\n\n#health\n\n`\n%%',
    '診察#health。',
    '![#health](x.png)',
    '[[Plan|#health]]',
  ])('%j may have the tag', (text) => {
    expect(extractNoteMetadata(text).privacyTags).toContain('health');
  });

  test('a YAML number counts with its source text', () => {
    expect(extractNoteMetadata(withFrontmatter('tags: [1e3]')).privacyTags).toContain('1e3');
  });

  test.each([
    '`#health`',
    '```\n#health\n```',
    '```\n---\ntags: [health]\n---\n```',
    '[[#health]] [a](#health) [[Plan#health]] https://example.org/#health',
    withFrontmatter('tags: [a]\ntitle: health'),
  ])('%j does not have the tag', (text) => {
    expect(extractNoteMetadata(text).privacyTags).not.toContain('health');
  });
});

test('files referenced in HTML are embeds, not links', () => {
  expect(extractNoteMetadata('<img src="a%20b.png">\n\n<!-- ![[c.png]] -->')).toMatchObject({
    links: [],
    embeds: ['a b.png', 'c.png'],
  });
});

describe('canvas', () => {
  test('tags and embeds come from the cards', () => {
    const nodes = [{ text: 'Visit\n#health ![[a.png]] <!-- #hidden -->' }, { file: 'b.pdf' }, { label: '#group' }];
    expect(extractCanvasMetadata(JSON.stringify({ nodes }))).toEqual({
      tags: ['health'],
      privacyTags: ['health', 'hidden', 'group'],
      embeds: ['a.png', 'b.pdf'],
    });
  });

  test('a truncated canvas keeps its privacy tags', () => {
    const { tags, privacyTags } = extractCanvasMetadata('{"nodes":[{"text":"Visit\\n#health');
    expect([tags, privacyTags.includes('health')]).toEqual([[], true]);
  });
});
