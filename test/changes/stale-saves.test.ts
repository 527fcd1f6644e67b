import { describe, expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { APPEND, EDIT, NOTES } from './sample-notes';

const APPLIED_TEXT = NOTES['A.md'].replace('two', 'deux');

/** Applies `commands`, triggers `controls`, and then saves `text` to `path` after `delayMs`. */
async function saveAfterWrite({ commands = [EDIT], controls = ['approve'], path = 'A.md', text, delayMs = 0 }) {
  const fixture = await createMirrorFixture(NOTES);
  const proposalPath = await fixture.createProposal(commands);
  for (const control of controls) await fixture.triggerControl(proposalPath, control);
  await fixture.advanceTime(delayMs);
  fixture.writeNote(path, text);
  await fixture.advanceTime();
  const [conflictPath] = fixture.listNotes('Errand/Conflicts');
  return { fixture, proposalPath, conflictPath, getState: () => fixture.readProperties(proposalPath).state };
}

describe('a save that is based on the text before an apply', () => {
  const text = `${NOTES['A.md']}Typed.\n`;

  test.each([
    [EDIT, text],
    [EDIT, NOTES['A.md']],
    [APPEND, 'Bee.\nTyped.\n'],
  ])('of %j is kept and opens a Conflict', async (command, savedText) => {
    const { path } = command;
    const { fixture, conflictPath, getState } = await saveAfterWrite({ commands: [command], path, text: savedText });
    expect([fixture.readNote(path), getState()]).toEqual([savedText, 'conflicted']);
    expect(fixture.readNote(conflictPath)).toContain('Written by Errand');
  });

  test('gets the change again with take_theirs, and undo keeps the typed text', async () => {
    const { fixture, proposalPath, conflictPath, getState } = await saveAfterWrite({ text });
    await fixture.triggerControl(conflictPath, 'take_theirs');
    expect([fixture.readNote('A.md'), getState()]).toEqual([`${APPLIED_TEXT}Typed.\n`, 'applied']);
    await fixture.triggerControl(proposalPath, 'undo');
    expect([fixture.readNote('A.md'), getState()]).toEqual([text, 'undone']);
  });

  test('rejects the proposal with keep_mine if no other change remains', async () => {
    const { fixture, conflictPath, getState } = await saveAfterWrite({ text });
    await fixture.triggerControl(conflictPath, 'keep_mine');
    expect([fixture.readNote('A.md'), getState()]).toEqual([text, 'rejected']);
  });

  test('leaves the other changes applied and undoable with keep_mine', async () => {
    const { fixture, proposalPath, conflictPath } = await saveAfterWrite({ commands: [EDIT, APPEND], text });
    await fixture.triggerControl(conflictPath, 'keep_mine');
    expect(fixture.readNote(proposalPath)).toMatch(/state: applied[^]*\*\*1\.\*\*.*errand:skipped/);
    expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
    expect(fixture.readUserFiles()).toEqual({ ...NOTES, 'A.md': text });
  });

  test('opens a second Conflict for a note that is saved while the first is open', async () => {
    const { fixture, conflictPath, getState } = await saveAfterWrite({ commands: [EDIT, APPEND], text });
    fixture.writeNote('B.md', 'Bee.\nTyped.\n');
    await fixture.triggerControl(conflictPath, 'take_theirs');
    expect([fixture.listNotes('Errand/Conflicts').length, getState()]).toEqual([2, 'conflicted']);
  });

  test('is an ordinary edit after a minute', async () => {
    const { conflictPath, getState } = await saveAfterWrite({ text, delayMs: 61_000 });
    expect([conflictPath, getState()]).toEqual([undefined, 'applied']);
  });
});

test.each([
  [EDIT, `${APPLIED_TEXT}Typed.\n`],
  [EDIT, APPLIED_TEXT.replace('deux', 'zwei')],
  [APPEND, 'Bee.\nMore. And typed.\n'],
])('an edit of the text that %j wrote opens no Conflict: %j', async (command, text) => {
  const { conflictPath, getState } = await saveAfterWrite({ commands: [command], path: command.path, text });
  expect([conflictPath, getState()]).toEqual([undefined, 'applied']);
});

test.each([
  ['keep_mine', APPLIED_TEXT, 'applied'],
  ['take_theirs', NOTES['A.md'], 'undone'],
])('a save that is based on the text before an undo is resolved by %s', async (choice, expectedText, expectedState) => {
  const { fixture, conflictPath, getState } = await saveAfterWrite({
    controls: ['approve', 'undo'],
    text: `${APPLIED_TEXT}Typed.\n`,
  });
  expect(getState()).toBe('conflicted');
  await fixture.triggerControl(conflictPath, choice);
  expect([fixture.readNote('A.md'), getState()]).toEqual([`${expectedText}Typed.\n`, expectedState]);
});
