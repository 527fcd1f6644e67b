import { describe, expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

/** Applies `commands` and asserts that undo restores `notes`. Returns the user files as they were before the undo. */
async function applyAndUndo(notes, commands, permissions) {
  const fixture = await createMirrorFixture(notes);
  const proposalPath = await fixture.createProposal(commands, { permissions });
  const proposalText = fixture.readNote(proposalPath);
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  const files = fixture.readUserFiles();
  expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
  expect(fixture.readUserFiles()).toEqual(notes);
  return { files, proposalText };
}

describe('set_property', () => {
  const OTHER_PROPERTIES = 'id: 007 # mine\nday: 2027-01-02\nflow: [a,   b]\n';
  test.each([
    [
      'replaces a value',
      `---\n${OTHER_PROPERTIES}k: old # why\nz: 1\n---\nB`,
      'new',
      `---\n${OTHER_PROPERTIES}k: new # why\nz: 1\n---\nB`,
    ],
    ['adds a property', `---\n${OTHER_PROPERTIES}---\nB`, 3, `---\n${OTHER_PROPERTIES}k: 3\n---\nB`],
    ['removes a property', `---\nk:\n  - a\n  - b\n${OTHER_PROPERTIES}---\n`, null, `---\n${OTHER_PROPERTIES}---\n`],
    ['creates frontmatter', '\ufeffB\r\n', ['a', 'b'], '\ufeff---\r\nk:\r\n  - a\r\n  - b\r\n---\r\nB\r\n'],
    ['removes blank lines before the frontmatter', '\n \n---\nz: 1\n---\nB', 3, '---\nz: 1\nk: 3\n---\nB'],
    ['ignores horizontal rules', '\n---\nText\n---\n', 3, '---\nk: 3\n---\n\n---\nText\n---\n'],
    ['preserves CR line endings', '---\rk: 1\rz: 1\r---\rB\r', ['a'], '---\rk:\r  - a\rz: 1\r---\rB\r'],
    ['parses JSON text for a list', '---\nk: [a]\n---\n', '["[[A]]","[[B]]"]', '---\nk: ["[[A]]", "[[B]]"]\n---\n'],
    ['keeps a list a list', '---\nk: [a]\n---\n', '[[A]]', '---\nk: ["[[A]]"]\n---\n'],
    ['keeps bracketed text as text', '---\nk: a\n---\n', '[1]', '---\nk: "[1]"\n---\n'],
    ['preserves a flow list', '---\nk: [a]\n---\n', ['a', 'b'], '---\nk: [a, b]\n---\n'],
    ["preserves the key's case", '---\nK: |\n  two\n  lines\nz: 1\n---\n', true, '---\nK: true\nz: 1\n---\n'],
    ['quotes a value that contains YAML syntax', '---\nk:\n---\n', '[[A]]: b', '---\nk: "[[A]]: b"\n---\n'],
    ['escapes a multi-line string', '---\nk: 1\n---\n', '007\n---\nz: 1', '---\nk: "007\\n---\\nz: 1"\n---\n'],
  ])('%s', async (_, before, value, after) => {
    const { files } = await applyAndUndo({ 'A.md': before }, [{ op: 'set_property', path: 'A.md', key: 'k', value }]);
    expect(files['A.md']).toBe(after);
  });

  test("converts text to the vault's type of the property", async () => {
    const fixture = await createMirrorFixture({ 'A.md': '', '.obsidian/types.json': '{"types":{"pages":"number"}}' });
    const command = { op: 'set_property', path: 'A.md', key: 'pages', value: '12' };
    await fixture.triggerControl(await fixture.createProposal([command]), 'approve');
    expect(fixture.readProperties('A.md')).toEqual({ pages: 12 });
  });

  test.each([
    ['', 'aliases', '[a, b]', 'Send it as a JSON array'],
    ['', 'tags', 'a, b', 'is not a valid tag'],
    ['---\nz: 1\n\nB', 'k', 1, 'between two lines'],
  ])('in %j, rejects %s: %j', async (text, key, value, message) => {
    const fixture = await createMirrorFixture({ 'A.md': text });
    expect(() => fixture.prepareChanges([{ op: 'set_property', path: 'A.md', key, value }])).toThrow(message);
  });
});

describe('append_note', () => {
  const BOARD = '---\nkanban-plugin: board\n---\n\n## Doing\n\n- [ ] Dig';
  const DRAWING = '---\nexcalidraw-plugin: parsed\n---\nSketch';
  const SETTINGS = '\n\n\n%% kanban:settings\n```\n{}\n```\n%%';
  const createCommands = (text) => [{ op: 'append_note', path: 'A.md', text }];

  test.each([
    [BOARD, SETTINGS],
    [BOARD, `\n\n***\n\n## Archive\n\n- [x] Plan${SETTINGS}`],
    [BOARD, '\n'],
    [DRAWING, '\n\n%%\n# Excalidraw Data\n## Text Elements\n%%'],
    [DRAWING, '\n\n# Text Elements\nA ^abc\n\n%%\n# Drawing\n%%'],
  ])('inserts between %j and %j', async (content, footer) => {
    const { files } = await applyAndUndo({ 'A.md': content + footer }, createCommands('- [ ] Sow\n'));
    expect(files['A.md']).toBe(`${content}\n- [ ] Sow${footer}`);
  });

  test.each([
    [BOARD + SETTINGS, 'A paragraph', 'the Kanban plugin would delete'],
    [BOARD + SETTINGS, '* Another list', 'the Kanban plugin would delete'],
    [DRAWING, 'Text', 'Excalidraw data was not found'],
  ])('in %j, rejects %j', async (noteText, text, message) => {
    const fixture = await createMirrorFixture({ 'A.md': noteText });
    expect(() => fixture.prepareChanges(createCommands(text))).toThrow(message);
  });
});

describe('rename_tag', () => {
  const RENAME = [{ op: 'rename_tag', from: '#book', to: 'read' }];
  test.each([
    [
      '#book, #Book/old #books a#book [[A#book]] `#book`\n```\n#book\n```',
      '#read, #read/old #books a#book [[A#book]] `#book`\n```\n#book\n```',
    ],
    ['---\ntags: [x,  "#book"] # book\ntitle: book\n---\n', '---\ntags: [x,  "#read"] # book\ntitle: book\n---\n'],
    ['---\r\nTags:\r\n- book/a\r\n- x\r\n---\r\n', '---\r\nTags:\r\n- read/a\r\n- x\r\n---\r\n'],
    ['![our #book](x.png) #book %% #book %% <!-- #book -->', '![our #book](x.png) #read %% #read %% <!-- #book -->'],
    ['---\ntags: [“book”, my book]\n---\n#book', '---\ntags: [“book”, my book]\n---\n#read'],
    ['---\rtags:\r- book\r- read\r---\r', '---\rtags:\r- read\r---\r'],
    ['---\ntags: book\n---\n', '---\ntags: read\n---\n'],
    ['---\ntags:\n  - book\n  - read\n---\n', '---\ntags:\n  - read\n---\n'],
    ['---\ntags: [read, book, Book]\n---\n', '---\ntags: [read]\n---\n'],
    ['---\ntags: [book, x, read]\n---\n', '---\ntags: [x, read]\n---\n'],
  ])('rewrites %j', async (before, after) => {
    expect((await applyAndUndo({ 'A.md': before }, RENAME)).files['A.md']).toBe(after);
  });

  test('warns about the Bases, queries and hidden notes that it does not update', async () => {
    const otherFiles = {
      'Shelf.base': 'filters: file.hasTag("book")\n',
      'Other.base': 'filters: file.hasTag("books")\norder: [book]\n',
      'List.md': '```dataview\nLIST FROM #book\n```\n',
      'Secret/B.md': '#book',
    };
    const { files, proposalText } = await applyAndUndo({ 'A.md': '#book', ...otherFiles }, RENAME, {
      hidden: ['Secret'],
    });
    expect(files).toEqual({ 'A.md': '#read', ...otherFiles });
    expect(proposalText).toContain('reference the old tag are not updated: Shelf.base, List.md.');
    expect(proposalText).toContain('keep the old tag: Secret/B.md.');
  });

  test('warns about Canvas files, which it does not update', async () => {
    const notes = { 'A.md': '#book', 'Map.canvas': '{"nodes":[{"text":"#book"}]}' };
    expect((await applyAndUndo(notes, RENAME)).proposalText).toContain('Canvas files keep the old tag: Map.canvas.');
  });

  test('quotes a new name that YAML would parse as a number', async () => {
    const { files } = await applyAndUndo({ 'A.md': '---\ntags: [book]\n---\n' }, [{ ...RENAME[0], to: '1e3' }]);
    expect(files['A.md']).toBe('---\ntags: ["1e3"]\n---\n');
  });

  test('reports a tag that only private notes have as unused', async () => {
    const fixture = await createMirrorFixture({ 'Secret/B.md': '#book' });
    expect(() => fixture.prepareChanges(RENAME, { hidden: ['Secret'] })).toThrow(
      'Command 1: No writable note has the tag #book.',
    );
  });
});

describe('move_note', () => {
  const createMoveCommand = (path, to) => ({ op: 'move_note', path, to });

  test.each([
    [
      '[[Old]] ![[old#H|L]] [[In/Old.md]] | [[Old\\|x]] |',
      "[[Jo's (2)]] ![[Jo's (2)#H|L]] [[Out/Jo's (2).md]] | [[Jo's (2)\\|x]] |",
    ],
    ['[a](In/Old.md#H) [b](<Old.md> "t")', '[a](Out/Jo%27s%20%282%29.md#H) [b](<Jo\'s (2).md> "t")'],
    ['---\na: "[[Old]]"\nb:\n  - \'[[Old|x]]\'\n---\n', "---\na: \"[[Jo's (2)]]\"\nb:\n  - '[[Jo''s (2)|x]]'\n---\n"],
    [
      '[[./In/Old]] `[[Old]]` [[Older]] [c](https://x.test/Old.md)',
      "[[./Out/Jo's (2)]] `[[Old]]` [[Older]] [c](https://x.test/Old.md)",
    ],
  ])('updates %j', async (before, after) => {
    const { files } = await applyAndUndo({ 'In/Old.md': 'Text', 'A.md': before }, [
      createMoveCommand('In/Old.md', "Out/Jo's (2).md"),
    ]);
    expect(files).toEqual({ "Out/Jo's (2).md": 'Text', 'A.md': after });
  });

  test('preserves the targets of relative links and of links to a note with the same name', async () => {
    const notes = {
      'In/Old.md': '[p](../p.png) [[Old#H]]',
      'p.png': '',
      'Far/Off/New.md': '',
      'A.md': '[[New]] [[Old]]',
    };
    const { files } = await applyAndUndo(notes, [createMoveCommand('In/Old.md', 'New.md')]);
    expect(files).toMatchObject({ 'New.md': '[p](./p.png) [[New#H]]', 'A.md': '[[Far/Off/New]] [[New]]' });
  });

  test("includes the links in notes outside the agent's permissions in the change", async () => {
    const notes = { 'In/Old.md': '', 'Secret.md': 'See [[Old]]' };
    const { files, proposalText } = await applyAndUndo(notes, [createMoveCommand('In/Old.md', 'In/New.md')], {
      read: ['In'],
      write: ['In'],
    });
    expect(files['Secret.md']).toBe('See [[New]]');
    expect(proposalText).toContain('@@ Secret.md, line 1\n- See [[Old]]\n+ See [[New]]');
  });

  test('reports a link in a private note that it cannot update only as a warning for the user', async () => {
    const fixture = await createMirrorFixture({ 'Old.md': '', 'Secret.md': '---\nerrand_x: "[[Old]]"\n---\n' });
    const [{ warnings }] = fixture.prepareChanges([createMoveCommand('Old.md', 'New.md')], { hidden: ['Secret'] });
    expect(warnings).toEqual([expect.stringContaining('This change cannot be applied. A link to Old.md')]);
  });

  test('is visible to later commands of the proposal', async () => {
    const { files } = await applyAndUndo({ 'A.md': 'a [[B]]', 'B.md': 'b [[A]]', 'C.md': 'c' }, [
      createMoveCommand('A.md', 'Z.md'),
      createMoveCommand('B.md', 'A.md'),
      { op: 'append_note', path: 'Z.md', text: 'more' },
      { op: 'trash_note', path: 'C.md' },
      { op: 'create_note', path: 'C.md', content: 'new' },
    ]);
    expect(files).toEqual({ 'Z.md': 'a [[A]]\nmore', 'A.md': 'b [[Z]]', 'C.md': 'new' });
  });
});

describe('trash_note', () => {
  const notes = { 'A/N.md': 'a', 'B/N.md': 'b', 'C.md': '[[A/N]]' };

  async function proposeTrash() {
    const fixture = await createMirrorFixture(notes);
    const proposalPath = await fixture.createProposal(['A/N.md', 'B/N.md'].map((path) => ({ op: 'trash_note', path })));
    return { fixture, proposalPath };
  }

  test('warns about backlinks', async () => {
    const { fixture, proposalPath } = await proposeTrash();
    expect(fixture.readNote(proposalPath)).toContain('This name is linked from 1 note.');
  });

  test('gives notes with the same name distinct paths in .trash', async () => {
    const { fixture, proposalPath } = await proposeTrash();
    await fixture.triggerControl(proposalPath, 'approve');
    expect([fixture.readNote('.trash/N.md'), fixture.readNote('.trash/N 2.md')]).toEqual(['a', 'b']);
    expect(fixture.hasFile('A/N.md')).toBe(false);
  });

  test('can be undone after .trash is deleted', async () => {
    const { fixture, proposalPath } = await proposeTrash();
    await fixture.triggerControl(proposalPath, 'approve');
    fixture.removeFile('.trash');
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readUserFiles()).toEqual(notes);
  });
});
