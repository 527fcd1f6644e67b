import type { ConflictEntry } from '../../../shared/notes/conflict';
import type { TypedNode } from '../../ontology/typed-node';
import type { NoteIndex } from '../../vault/note-index';
import { getCurrentPath } from '../propose/proposal-store';
import { formatWriteError, type WriteJournal } from './journal';
import { UndoPlanner } from './undo-planner';

/** A write that is still in its note after a rollback. */
export interface RollbackFailure {
  readonly write: TypedNode<'Write'>;
  readonly entry: ConflictEntry;
}

/** Reverts those of `writes` that were performed, last first, and preserves the edits that were made since. */
export function rollBackWrites(
  index: NoteIndex,
  journal: WriteJournal,
  writes: readonly TypedNode<'Write'>[],
): RollbackFailure[] {
  const { ontology } = index;
  const failures = writes.toReversed().flatMap(({ id }) => {
    const write = ontology.requireNode(id);
    if (!write.get('concluded')) return [];
    // If the companion is killed during the revert, the resumed apply must examine this note again.
    ontology.setFields(id, { concluded: null, written_at: null });
    const entry = revertWrite(index, journal, write);
    if (!entry) return [];
    ontology.setFields(id, { concluded: true });
    return { write, entry: { ...entry, reason: `This note keeps the proposal's change for now. ${entry.reason}` } };
  });
  journal.removeCreatedFolders(writes);
  return failures;
}

/** Returns the reason that `write` could not be reverted, or undefined on success. */
function revertWrite(index: NoteIndex, journal: WriteJournal, write: TypedNode<'Write'>): ConflictEntry | undefined {
  const planner = new UndoPlanner(index.ontology, index.vault, false);
  for (const change of planner.planRevert(write, getCurrentPath(index.ontology, write))) {
    const { path, from } = change;
    try {
      if (!journal.applyChange(change))
        return { path, reason: 'It was modified while it was being restored.', mine: null, theirs: null };
    } catch (error) {
      return { path, reason: formatWriteError(path, error), mine: null, theirs: null };
    }
    index.updatePath(path);
    if (from) index.updatePath(from);
  }
  return planner.conflictEntries[0];
}
