import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPrivateFixture } from './private-fixture';

const PRIVATE_TAGS = ['secret', '仕事・人事', '2024_01', 'صحت', 'a-b'];
const NOTE_COUNT = 200;

const filler = fc.constantFrom(
  'Plain text.',
  '# Heading',
  '| a | $$$ |\n|---|---|\n| b | c |',
  '50 %% off',
  'An unpaired <% and a `tick',
  '```js\nconst a = 1;\n```',
  '> [!note]- Callout\n> Text',
  '$$\nx^2\n$$',
  '<div>HTML</div>',
  '- [ ] Task\n\t- Nested',
  '[[Hub|the [2019] edition]]',
  '---',
);

/** Templates in which `@` is the tag without its `#`. */
const inlinePlacement = fc.constantFrom(
  '#@',
  'Text #@, text.',
  '**Status:**#@',
  '**#@**',
  '==#@==',
  '(#@)',
  '## Title #@',
  '> > #@',
  '- [x] Done #@',
  '1. One\n\t- #@',
  '| h |\n|---|\n| #@ |',
  '[^1]: Note\n\n    More #@',
  '%% #@ %%',
  '<span>#@</span>',
  '[label #@](https://example.org)',
  'Wide\u3000#@',
  'Status:: #@',
);
const frontmatterPlacement = fc.constantFrom(
  'tags: @',
  'tags: [a, @]',
  'tags: [“@”]',
  'tags: "#@"',
  'tags: work #@',
  'tags: a, @',
  'Tags:\n  - @',
  'tags:\n- #@',
  'tag: @',
  'title: Plan: shed\ntags: [@]',
);

const noteTemplate = fc
  .record({
    placement: fc.oneof(fc.record({ inline: inlinePlacement }), fc.record({ yaml: frontmatterPlacement })),
    before: fc.array(filler, { maxLength: 3 }),
    after: fc.array(filler, { maxLength: 2 }),
    prefix: fc.constantFrom('', '', '\uFEFF', '\n'),
    lineEnding: fc.constantFrom('\n', '\r\n', '\r'),
    tag: fc.constantFrom(...PRIVATE_TAGS),
    respell: fc.constantFrom('same', 'upper', 'nested'),
  })
  .map(({ placement: { inline, yaml }, before, after, prefix, lineEnding, tag, respell }) => {
    const blocks = ['marzipan Hub [[Hub]] #shared', ...before, inline ?? [], ...after].flat();
    const text = `${prefix}${yaml ? `---\n${yaml}\n---\n` : ''}${blocks.join('\n\n')}\n`;
    const spelling = { same: tag, upper: tag.toUpperCase(), nested: `${tag}/sub` }[respell];
    return text.replace('@', spelling).replaceAll('\n', lineEnding);
  });

/** Calls every tool and command that could return a note, and returns the paths of the notes that appear. */
async function findShownNotes({ mcp }, paths) {
  const listCalls = [
    ['search_notes', { query: 'marzipan' }],
    ['list_notes', {}],
    ['list_notes', { tag: 'shared' }],
    ['get_links', { path: 'Hub' }],
    ['query_graph', { type: 'Note' }],
    ['propose', { summary: 'Move', commands: [{ op: 'move_note', path: 'Hub.md', to: 'Moved.md' }] }],
    ['propose', { summary: 'Tag', commands: [{ op: 'rename_tag', from: 'shared', to: 'other' }] }],
  ];
  const shownPaths = new Set();
  for (const [name, input] of listCalls)
    for (const [path] of JSON.stringify(await mcp.callTool(name, input)).matchAll(/Note\d+\.md/g)) shownPaths.add(path);
  for (const path of paths) {
    const commands = [{ op: 'edit_note', path, old: 'marzipan', new: 'x' }];
    for (const [name, input] of [
      ['read_note', { path }],
      ['read_attachment', { path }],
      ['get_links', { path }],
      ['propose', { summary: 'Edit', commands }],
    ])
      if (!(await mcp.callTool(name, input)).isError) shownPaths.add(path);
  }
  return [...shownPaths];
}

test('no tool or command shows a generated note that has a private tag', async () => {
  const texts = await fc.sample(noteTemplate, { seed: 13, numRuns: NOTE_COUNT });
  // The trailing number makes each text unique, so that no note is hidden for being the copy of another.
  const notes = Object.fromEntries(texts.map((text, index) => [`Note${index}.md`, `${text}\n${index}\n`]));
  const controlNote = { [`Note${NOTE_COUNT}.md`]: 'marzipan [[Hub]] #secretary\n' };
  const vault = await createPrivateFixture(
    { ...notes, ...controlNote, 'Hub.md': 'The hub\n' },
    PRIVATE_TAGS.map((tag) => `#${tag}`),
  );
  const shownPaths = await findShownNotes(vault, Object.keys({ ...notes, ...controlNote }));
  expect(shownPaths.map((path) => notes[path] ?? path)).toEqual(Object.keys(controlNote));
  expect(await vault.mcp.callForJson('list_tags')).toEqual({ tags: [{ tag: 'secretary', notes: 1 }] });
}, 60_000);
