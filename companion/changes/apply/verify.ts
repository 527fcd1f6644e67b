import type { ConflictEntry } from '../../../shared/notes/conflict';
import { formatCount } from '../../../shared/pluralize';
import { isStoreFailure } from '../../ontology/errors';
import type { JobHandler, JobResult } from '../../ontology/job';
import type { NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { containsEdit, lacksEdit, reapplyEdit } from '../../text/edit-presence';
import { readNote } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { getOperation } from '../operations';
import { diffTexts } from '../propose/compute-diff';
import { getApprovedChanges, getCurrentPath } from '../propose/proposal-store';
import { getProposalId, type WriteJournal } from './journal';

type Write = TypedNode<'Write'>;

/**
 * Creates the job handler that detects saves from stale editor buffers, which remove what an apply or an undo has just
 * written. A job whose `kind` is `keep_mine` or `take_theirs` resolves the resulting Conflict.
 */
export function createVerifyHandler(ontology: Ontology, index: NoteIndex, journal: WriteJournal): JobHandler {
  return (job) => {
    const mountFailure = journal.checkVaultMounted();
    if (mountFailure) return { failure: mountFailure };
    const proposal = getProposalId(job);
    const choice = job.item.get('kind');
    return choice === null
      ? { writeResult: () => verifyWrites(index, ontology.requireNode(proposal)) }
      : resolveOverwrites(index, journal, proposal, choice === 'take_theirs');
  };
}

function verifyWrites(index: NoteIndex, proposal: TypedNode<'Proposal'>): void {
  const { ontology } = index;
  const isSettled = proposal.state === 'applied' || proposal.state === 'undone';
  const isUndone = proposal.state === 'undone';
  const writes = isSettled ? ontology.queryNodes('Write', { where: { proposal: proposal.id, unverified: true } }) : [];
  const entries = writes.flatMap((write) => {
    const entry = write.get('undo') === isUndone && !proposal.get('undoing') ? findOverwrite(index, write) : null;
    ontology.setFields(write.id, { unverified: null, overwritten: entry ? true : null });
    return entry ?? [];
  });
  ontology.setFields(proposal.id, { verifying: null });
  if (entries.length === 0) return;
  ontology.runAction('report-overwritten', proposal.id, {
    outcome: `A save from an earlier version reverted ${isUndone ? 'the undo' : 'the change'} in ${formatCount(entries.length, 'note')}.`,
    sides: JSON.stringify(entries),
  });
}

function findOverwrite(index: NoteIndex, write: Write): ConflictEntry | null {
  const { ontology } = index;
  const path = getCurrentPath(ontology, write);
  const [before, after, currentText] = [write.get('before'), write.get('after'), readTextOrNull(index, path)];
  if (before === null || after === null || currentText === null || !lacksEdit(before, after, currentText)) return null;
  // Another proposal may have reverted this one on purpose.
  const latestWrite = ontology.queryFirst('Write', { where: { note: write.get('note') }, descending: true });
  if (lacksEdit(before, after, latestWrite?.get('after') ?? after)) return null;
  return {
    path,
    reason: 'This note was saved without the text that Errand had just written.',
    mine: before === currentText ? null : diffTexts(before, currentText),
    theirs: diffTexts(before, after),
  };
}

function resolveOverwrites(
  index: NoteIndex,
  journal: WriteJournal,
  proposal: NodeId<'Proposal'>,
  shouldRepeat: boolean,
): JobResult {
  const { ontology } = index;
  const writes = ontology.queryNodes('Write', { where: { proposal, overwritten: true } });
  const recentEditFailure =
    shouldRepeat && journal.checkRecentEdits(writes.map((write) => getCurrentPath(ontology, write)));
  if (recentEditFailure) return { failure: recentEditFailure };
  const droppedWrites = writes.filter(
    (write) => !isPresent(index, write) && !(shouldRepeat && repeatWrite(index, journal, write)),
  );
  const isUndo = writes.some((write) => write.get('undo'));
  return {
    writeResult() {
      const droppedPaths = new Set(droppedWrites.map((write) => getCurrentPath(ontology, write)));
      for (const { id } of writes) ontology.setFields(id, { overwritten: null, concluded: true });
      for (const write of droppedWrites)
        if (write.get('from') && !isUndo)
          ontology.setFields(write.id, { after: write.get('before') }); // The move remains.
        else ontology.removeNode(write.id);
      const changes = getApprovedChanges(ontology, proposal);
      const hasEffect =
        ontology.countNodes('Write', { where: { proposal, undo: isUndo } }) > 0 ||
        changes.some((change) => 'applyEffect' in getOperation(change.get('op')));
      const droppedChanges = changes.filter(
        (change) => !isUndo && change.get('op') !== 'move_note' && droppedPaths.has(getCurrentPath(ontology, change)),
      );
      ontology.runAction('report-overwrite-resolved', proposal, {
        state: isUndo ? (hasEffect ? 'undone' : 'applied') : hasEffect ? 'applied' : 'rejected',
        misfits: droppedChanges.map((change) => change.get('number')),
        outcome:
          droppedWrites.length === 0
            ? null
            : `${formatCount(droppedWrites.length, 'note')} kept as you saved, ${isUndo ? 'with' : 'without'} the change.`,
      });
    },
  };
}

function isPresent(index: NoteIndex, write: Write): boolean {
  const currentText = readTextOrNull(index, getCurrentPath(index.ontology, write));
  return currentText !== null && containsEdit(write.get('before') ?? '', write.get('after') ?? '', currentText);
}

/** Repeats `write` on the note's current text. Returns false if that text has modified the same words, or is deleted. */
function repeatWrite(index: NoteIndex, journal: WriteJournal, write: Write): boolean {
  const { ontology } = index;
  const before = readTextOrNull(index, getCurrentPath(ontology, write));
  const after = before === null ? null : reapplyEdit(write.get('before') ?? '', write.get('after') ?? '', before);
  if (after === null) return false;
  // If the write fails, `unverified` opens the Conflict again.
  const values = { before, after, written_at: null, unverified: true };
  const rebasedWrite = ontology.runDurableTransaction(() => ontology.setFields(write.id, values));
  try {
    journal.performWrite(rebasedWrite, false);
  } catch (error) {
    if (isStoreFailure(error)) throw error;
  }
  return true;
}

/** Returns null for a note that is missing or unreadable, because nothing can be concluded from it. */
function readTextOrNull({ vault }: NoteIndex, path: string): string | null {
  try {
    return readNote(vault, path);
  } catch {
    return null;
  }
}
