import { describe, expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { APPEND, createPropertyCommand, EDIT, NOTES } from './sample-notes';

describe('applying a proposal', () => {
  test('succeeds after an unrelated edit and a rename', async () => {
    const fixture = await createMirrorFixture(NOTES);
    const proposalPath = await fixture.createProposal([EDIT, createPropertyCommand('id', 8)]);
    fixture.editNote('A.md', (text) => text.replace('One', 'Zero, one').replace('007', '"7"'));
    fixture.isDroppingEvents = true;
    fixture.moveFile('A.md', 'C.md');
    await fixture.advanceTime(10);
    fixture.isDroppingEvents = false;
    fixture.editNote(proposalPath, (text) => text.replace('approve: false', 'approve: true'));
    await fixture.advanceTime();
    expect(fixture.readNote('C.md')).toBe('---\nid: 8\ntags: [a]\n---\nZero, one deux three.\n');
  });

  test('records the user, time, route and changes in an Approval', async () => {
    const fixture = await createMirrorFixture(NOTES);
    await fixture.triggerControl(await fixture.createProposal([EDIT, APPEND]), 'approve');
    expect(Object.fromEntries(fixture.ontology.queryFirst('Approval', {}).fields)).toMatchObject({
      by: expect.any(String),
      at: expect.any(Number),
      route: 'note',
      changes: fixture.ontology.queryIds('Change'),
    });
  });

  test('skips an unchecked change', async () => {
    const fixture = await createMirrorFixture(NOTES);
    const proposalPath = await fixture.createProposal([EDIT, APPEND]);
    fixture.editNote(proposalPath, (text) => text.replace('- [x] **1.**', '* [ ] **1.**'));
    await fixture.triggerControl(proposalPath, 'approve');
    expect(fixture.readUserFiles()).toEqual({ ...NOTES, 'B.md': 'Bee.\nMore.\n' });
    expect(fixture.readNote(proposalPath)).toContain('(excluded)');
  });

  test.each([
    [EDIT, (fixture) => fixture.editNote('A.md', (text) => text.replace('two', 'zwei')), 'One zwei three.'],
    [createPropertyCommand('id', 8), (fixture) => fixture.setProperties('A.md', { id: 9 }), 'id: 9'],
    [
      { op: 'trash_note', path: 'A.md' },
      (fixture) => fixture.editNote('A.md', (text) => `${text}New`),
      'modified after the change was proposed',
    ],
    [
      { op: 'move_note', path: 'A.md', to: 'C.md' },
      (fixture) => fixture.writeNote('C.md', 'Mine'),
      'C.md already exists',
    ],
    [{ op: 'create_note', path: 'C.md', content: 'Theirs' }, (fixture) => fixture.writeNote('C.md', 'Mine'), 'Mine'],
  ])(
    'a conflict in %j blocks the other changes until take_theirs is checked',
    async (command, makeConflictingEdit, expectedText) => {
      const fixture = await createMirrorFixture(NOTES);
      const proposalPath = await fixture.createProposal([APPEND, command]);
      makeConflictingEdit(fixture);
      const before = fixture.readUserFiles();
      expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('conflicted');
      expect(fixture.readUserFiles()).toEqual(before);
      const [conflictPath] = fixture.listNotes('Errand/Conflicts');
      expect(fixture.readNote(conflictPath)).toMatch(new RegExp(`${expectedText}[^]*Proposed:`));
      expect(await fixture.triggerControl(conflictPath, 'take_theirs')).toBe('resolved');
      expect(fixture.readUserFiles()).toEqual({ ...before, 'B.md': 'Bee.\nMore.\n' });
    },
  );

  test('defers the write to a recently modified note', async () => {
    const fixture = await createMirrorFixture(NOTES);
    const proposalPath = await fixture.createProposal([APPEND]);
    fixture.writeNote('B.md', 'Typing');
    fixture.setProperties(proposalPath, { approve: true });
    await fixture.advanceTime(1500);
    expect(fixture.readNote('B.md')).toBe('Typing');
    await fixture.advanceTime();
    expect(fixture.readNote('B.md')).toBe('Typing\nMore.\n');
  });
});

describe('an edited diff', () => {
  /** Approves a proposal, with `from` replaced by `to` in its diff. */
  async function approveWithEditedDiff(from, to) {
    const fixture = await createMirrorFixture(NOTES);
    const proposalPath = await fixture.createProposal([{ ...EDIT, new: '<img src=x>' }]);
    const approvedText = fixture.readNote(proposalPath).replace('approve: false', 'approve: true');
    fixture.writeNote(proposalPath, approvedText.replace(from, to));
    await fixture.advanceTime();
    return { fixture, proposalPath, approvedText };
  }

  test('blocks approval', async () => {
    const { fixture, proposalPath } = await approveWithEditedDiff('src=x', 'src=mine');
    expect(fixture.readProperties(proposalPath)).toMatchObject({
      state: 'pending',
      errand_problem: expect.stringContaining('the diff of change 1 was edited'),
    });
    expect(fixture.readUserFiles()).toEqual(NOTES);
  });

  test('is preserved in a code block at the end of the note', async () => {
    const { fixture, proposalPath } = await approveWithEditedDiff('src=x', 'src=mine');
    expect(fixture.readNote(proposalPath)).toMatch(/```text\n\+ One <img src=mine> three.\n```\n$/);
  });

  test('does not block a later approval of the same revision that differs only in whitespace', async () => {
    const { fixture, proposalPath, approvedText } = await approveWithEditedDiff('src=x', 'src=mine');
    fixture.writeNote(proposalPath, approvedText.replace('+ One <img', '+   One  <img'));
    await fixture.advanceTime();
    expect(fixture.readProperties(proposalPath).state).toBe('applied');
  });
});
