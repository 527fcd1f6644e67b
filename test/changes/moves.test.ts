import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

test.each([
  ['[r]: R1.md\n[s]: <R1.md> "Title"\n[^1]: R1.md\n', '[r]: Bob%27s.md\n[s]: <Bob\'s.md> "Title"\n[^1]: R1.md\n'],
  ['%% [[R1|the [2019] edition]] %%\n', "%% [[Bob's|the [2019] edition]] %%\n"],
  ['[^1]: One\n\n    [[R1]]\n', "[^1]: One\n\n    [[Bob's]]\n"],
  ["---\nrel: '[a](R1.md)'\n---\n", "---\nrel: '[a](Bob%27s.md)'\n---\n"],
  ['I paid $5 for [[R1]] (US$)\n', "I paid $5 for [[Bob's]] (US$)\n"],
  [
    "---\nrel: '[[Zed]] and [[R1]]'\nb: \"'[[R1]]'\"\n---\n",
    "---\nrel: '[[Zed]] and [[Bob''s]]'\nb: \"'[[Bob's]]'\"\n---\n",
  ],
])('a move updates %j', async (before, after) => {
  const fixture = await createMirrorFixture({ 'R1.md': 'One', 'A.md': before });
  await fixture.triggerControl(
    await fixture.createProposal([{ op: 'move_note', path: 'R1.md', to: "Bob's.md" }]),
    'approve',
  );
  expect(fixture.readNote('A.md')).toBe(after);
});

async function moveNote(notes, path, to) {
  const fixture = await createMirrorFixture(notes);
  await fixture.triggerControl(await fixture.createProposal([{ op: 'move_note', path, to }]), 'approve');
  return fixture;
}

test.each([
  ['shortest', '[[New]]'],
  ['relative', '[[../Shelf/New]]'],
  ['absolute', '[[Shelf/New]]'],
])('a move writes the link format %s', async (newLinkFormat, expected) => {
  const notes = { '.obsidian/app.json': JSON.stringify({ newLinkFormat }), 'Old.md': '', 'Desk/A.md': '[[Old]]' };
  expect((await moveNote(notes, 'Old.md', 'Shelf/New.md')).readNote('Desk/A.md')).toBe(expected);
});

test('a move keeps a link that resolves to a nearer note with the same name', async () => {
  const notes = { 'Projects/Home.md': '[[Plan]]', 'Projects/Docs/Plan.md': 'New', 'Archive/Plan.md': 'Old' };
  expect((await moveNote(notes, 'Archive/Plan.md', 'Archive/Old.md')).readNote('Projects/Home.md')).toBe('[[Plan]]');
});

test('a note whose name has a zero-width non-joiner can be moved', async () => {
  const name = 'یادداشت\u200cها.md';
  expect((await moveNote({ [name]: 'Text' }, name, `Archive/${name}`)).readNote(`Archive/${name}`)).toBe('Text');
});

test('undoing a move rewrites only the links that the move changed or that were added after it', async () => {
  const notes = { 'Old.md': 'One\n', 'A.md': '[[Old]]\n', 'Unresolved.md': '[[New]]\n' };
  const fixture = await createMirrorFixture(notes);
  const proposalPath = await fixture.createProposal([{ op: 'move_note', path: 'Old.md', to: 'Deep/New.md' }]);
  await fixture.triggerControl(proposalPath, 'approve');
  fixture.editNote('A.md', (text) => `${text}\nAgain [[New|it]]\n`);
  fixture.editNote('Deep/New.md', (text) => `${text}[a](../A.md)\n`);
  fixture.writeNote('Later.md', 'See [[New#Top]]\n');
  await fixture.triggerControl(proposalPath, 'undo');
  expect(fixture.readUserFiles()).toEqual({
    'Old.md': 'One\n[a](./A.md)\n',
    'A.md': '[[Old]]\n\nAgain [[Old|it]]\n',
    'Later.md': 'See [[Old#Top]]\n',
    'Unresolved.md': '[[New]]\n',
  });
  expect(fixture.readNote(proposalPath)).toContain('3 restored.');
});
