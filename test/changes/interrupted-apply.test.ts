import { describe, expect, test, vi } from 'vitest';
import { createApplyHandler } from '../../companion/changes/apply/apply';
import { writeChange } from '../../companion/vault/write-in-place';
import { createMirrorFixture } from '../harness/mirror-fixture';

vi.mock('../../companion/changes/apply/apply', { spy: true });

const PATHS = ['A.md', 'B.md', 'C.md', 'D.md'];
const NOTES = Object.fromEntries(PATHS.map((path) => [path, `${path} has the old word.\n`]));
const COMMANDS = PATHS.map((path) => ({ op: 'edit_note', path, old: 'old', new: 'old and proposed' }));

/** Crashes an apply after it has recorded the write of A.md, and has written but not recorded that of B.md. */
async function crashDuringApply() {
  const original = await vi.importActual('../../companion/changes/apply/apply');
  vi.mocked(createApplyHandler).mockImplementationOnce((ontology, index, journal) => {
    const performWrite = journal.performWrite.bind(journal);
    journal.performWrite = (write) => {
      if (write.get('path') === 'A.md') return performWrite(write, false);
      if (write.get('path') !== 'B.md') return true;
      return writeChange(index.vault, { path: 'B.md', before: write.get('before'), after: write.get('after') });
    };
    const applyProposal = original.createApplyHandler(ontology, index, journal);
    return (job) => new Promise(() => applyProposal(job));
  });
  const fixture = await createMirrorFixture(NOTES);
  const proposalPath = await fixture.createProposal(COMMANDS);
  await fixture.triggerControl(proposalPath, 'approve');
  await fixture.simulateCrash();
  const restart = async () => {
    await fixture.start();
    await fixture.advanceTime();
    return fixture.readProperties(proposalPath).state;
  };
  const appendText = (paths) => paths.forEach((path) => fixture.editNote(path, (text) => `${text}Typed.\n`));
  return { fixture, proposalPath, restart, appendText };
}

const getEditedNotes = (paths) => ({
  ...NOTES,
  ...Object.fromEntries(paths.map((path) => [path, `${NOTES[path]}Typed.\n`])),
});

describe('after a crash during an apply', () => {
  test('edits to the written notes block neither the apply nor the undo', async () => {
    const { fixture, proposalPath, restart, appendText } = await crashDuringApply();
    appendText(['A.md', 'B.md']);
    expect(await restart()).toBe('applied');
    expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
    expect(fixture.readUserFiles()).toEqual(getEditedNotes(['A.md', 'B.md']));
  });

  test('written notes that were renamed can be undone', async () => {
    const { fixture, proposalPath, restart } = await crashDuringApply();
    fixture.moveFile('A.md', 'E.md');
    fixture.moveFile('B.md', 'F.md');
    expect(await restart()).toBe('applied');
    await fixture.triggerControl(proposalPath, 'undo');
    expect([fixture.readNote('E.md'), fixture.readNote('F.md')]).toEqual([NOTES['A.md'], NOTES['B.md']]);
  });

  test('an edit to an unwritten note rolls back the written ones and preserves their edits', async () => {
    const { fixture, restart, appendText } = await crashDuringApply();
    appendText(['A.md', 'B.md', 'D.md']);
    expect(await restart()).toBe('conflicted');
    expect(fixture.readUserFiles()).toEqual(getEditedNotes(['A.md', 'B.md', 'D.md']));
  });

  describe('a write that cannot be rolled back', () => {
    async function resolveConflict(choice) {
      const { fixture, proposalPath, restart, appendText } = await crashDuringApply();
      fixture.editNote('A.md', (text) => text.replace('proposed', 'amended'));
      appendText(['D.md']);
      await restart();
      const [conflictPath] = fixture.listNotes('Errand/Conflicts');
      await fixture.triggerControl(conflictPath, choice);
      const findUndoConflict = () => fixture.listNotes('Errand/Conflicts').find((path) => path !== conflictPath);
      return { fixture, proposalPath, findUndoConflict };
    }

    test('can be undone after keep_mine', async () => {
      const { fixture, findUndoConflict } = await resolveConflict('keep_mine');
      await fixture.triggerControl(findUndoConflict(), 'take_theirs');
      expect(fixture.readUserFiles()).toEqual(getEditedNotes(['D.md']));
    });

    test('is not repeated by take_theirs, and can then be undone', async () => {
      const { fixture, proposalPath, findUndoConflict } = await resolveConflict('take_theirs');
      expect(fixture.readNote('A.md')).toBe('A.md has the old and amended word.\n');
      await fixture.triggerControl(proposalPath, 'undo');
      await fixture.triggerControl(findUndoConflict(), 'take_theirs');
      expect(fixture.readUserFiles()).toEqual(getEditedNotes(['D.md']));
    });
  });
});
