import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { EDIT, NOTES, createPropertyCommand } from './sample-notes';

describe('undo', () => {
  async function createAppliedProposal(commands, notes = NOTES) {
    const fixture = await createMirrorFixture(notes);
    const proposalPath = await fixture.createProposal(commands);
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
    return { fixture, proposalPath };
  }

  test.each([
    [
      'later text edits',
      [EDIT],
      (text) => `${text.replace('One', 'Un')}Four.\n`,
      '---\nid: 007\ntags: [a]\n---\nUn two three.\nFour.\n',
    ],
    ['new line endings', [EDIT], (text) => text.replaceAll('\n', '\r\n'), NOTES['A.md'].replaceAll('\n', '\r\n')],
    [
      'a reformatted list',
      [createPropertyCommand('tags', ['a', 'b'])],
      (text) => text.replace(' [a, b]', '\n  - "b"\n  - a\nseen: now'),
      '---\nid: 007\ntags: [a]\nseen: now\n---\nOne two three.\n',
    ],
    [
      'items added to a list',
      [createPropertyCommand('tags', ['b'])],
      (text) => text.replace('[b]', '[b, c]'),
      NOTES['A.md'].replace('[a]', '[a, c]'),
    ],
    [
      'reordered keys',
      [createPropertyCommand('id', 'x'), createPropertyCommand('k', 1)],
      () => '---\nk: 1\ntags: [a]\nid: "x"\n---\n',
      '---\ntags: [a]\nid: 007\n---\n',
    ],
    [
      'a renamed tag',
      [{ op: 'rename_tag', from: 'a', to: 'z' }],
      (text) => text.replace(' [z]', '\n  - z'),
      NOTES['A.md'].replace(' [a]', '\n  - a'),
    ],
  ])('preserves %s', async (_, commands, editText, expected) => {
    const { fixture, proposalPath } = await createAppliedProposal(commands);
    fixture.editNote('A.md', editText);
    await fixture.triggerControl(proposalPath, 'undo');
    expect([fixture.readNote('A.md'), fixture.listNotes('Errand/Conflicts')]).toEqual([expected, []]);
  });

  test('moves a note back with its later edits', async () => {
    const { fixture, proposalPath } = await createAppliedProposal([{ op: 'move_note', path: 'A.md', to: 'New/A.md' }]);
    fixture.writeNote('New/A.md', 'Rewritten');
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readUserFiles()).toEqual({ ...NOTES, 'A.md': 'Rewritten' });
    expect(fixture.hasFile('New')).toBe(false);
  });

  test('does not replace a new note at the original path until take_theirs is checked', async () => {
    const { fixture, proposalPath } = await createAppliedProposal([
      { op: 'move_note', path: 'A.md', to: 'New/A.md' },
      { op: 'move_note', path: 'B.md', to: 'C.md' },
    ]);
    fixture.writeNote('B.md', 'Another');
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readUserFiles()).toEqual({ ...NOTES, 'B.md': 'Another', 'C.md': 'Bee.\n' });
    await fixture.triggerControl(fixture.listNotes('Errand/Conflicts')[0], 'take_theirs');
    expect(fixture.readUserFiles()).toEqual(NOTES);
    expect(fixture.readNote('.trash/B.md')).toBe('Another');
  });

  test('moves a note back even if its text is in conflict', async () => {
    const { fixture, proposalPath } = await createAppliedProposal([
      EDIT,
      { op: 'move_note', path: 'A.md', to: 'C.md' },
    ]);
    fixture.editNote('C.md', (text) => text.replace('deux', 'dos'));
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readUserFiles()).toEqual({ ...NOTES, 'A.md': NOTES['A.md'].replace('two', 'dos') });
    await fixture.triggerControl(fixture.listNotes('Errand/Conflicts')[0], 'take_theirs');
    expect(fixture.readUserFiles()).toEqual(NOTES);
  });

  test('reports a conflict for a note that the user moved again', async () => {
    const { fixture, proposalPath } = await createAppliedProposal([{ op: 'move_note', path: 'B.md', to: 'C.md' }]);
    fixture.moveFile('C.md', 'D.md');
    await fixture.triggerControl(proposalPath, 'undo');
    expect([fixture.hasFile('D.md'), fixture.readNote(proposalPath)]).toEqual([
      true,
      expect.stringContaining('0 restored, 1 in conflict'),
    ]);
  });

  test('of 300 notes reports conflicts only for those that cannot be restored', async () => {
    const paths = Array.from({ length: 300 }, (_, index) => `N/${index}.md`);
    const notes = Object.fromEntries(paths.map((path) => [path, 'A #old note\n']));
    const { fixture, proposalPath } = await createAppliedProposal(
      [{ op: 'rename_tag', from: 'old', to: 'new' }],
      notes,
    );
    expect(fixture.readNote(proposalPath)).toContain(
      '> Operations: Rename a tag (300)\n> Targets: 300 notes, in N (300)',
    );
    fixture.writeNote(paths[0], 'A #newer note\n');
    fixture.removeFile(paths[1]);
    fs.writeFileSync(fixture.getFilePath(paths[2]), Buffer.from([0xff]));
    fixture.moveFile(paths[3], 'Renamed.md');
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readNote(proposalPath)).toContain('297 restored, 3 in conflict.');
    expect([paths[0], 'Renamed.md', paths[299]].map((path) => fixture.readNote(path))).toEqual([
      'A #newer note\n',
      'A #old note\n',
      'A #old note\n',
    ]);

    await fixture.triggerControl(fixture.listNotes('Errand/Conflicts')[0], 'take_theirs');
    expect([paths[0], paths[1], '.trash/0.md'].map((path) => fixture.readNote(path))).toEqual([
      'A #old note\n',
      'A #old note\n',
      'A #newer note\n',
    ]);
  });
});
