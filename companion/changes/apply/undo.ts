import type { ConflictEntry } from '../../../shared/notes/conflict';
import { extractAllLinks } from '../../formats/markdown';
import { isStoreFailure } from '../../ontology/errors';
import type { JobHandler } from '../../ontology/job';
import type { NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import type { FileChange } from '../../vault/file-change';
import { statPath } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { isTrashed } from '../../vault/paths';
import { getOperation } from '../operations';
import { getApprovedChanges, getCurrentPath, parseStep } from '../propose/proposal-store';
import { formatWriteError, getProposalId, type WriteJournal } from './journal';
import { rewriteLinksAfterUndo } from './undo-links';
import { UndoPlanner } from './undo-planner';
import { removeImportedRecord } from './undo-records';

/**
 * Creates the job handler that reverts a proposal note by note, preserving later edits. A job of kind `force` also
 * restores the notes that had conflicts.
 */
export function createUndoHandler(ontology: Ontology, index: NoteIndex, journal: WriteJournal): JobHandler {
  return (job) => {
    const mountFailure = journal.checkVaultMounted();
    if (mountFailure) return { failure: mountFailure };
    const proposal = getProposalId(job);
    const appliedWrites = ontology.queryNodes('Write', { where: { proposal, undo: false } });
    const previousUndoWrites = ontology.queryNodes('Write', { where: { proposal, undo: true } });
    const revertedWriteIds = new Set(previousUndoWrites.map((write) => write.get('reverses')));
    const remainingWrites = appliedWrites.filter(({ id }) => !revertedWriteIds.has(id)).reverse();
    index.detectRenames(
      [...remainingWrites, ...previousUndoWrites.filter((write) => !write.get('concluded'))]
        .map((write) => getCurrentPath(ontology, write))
        .filter((path) => !isTrashed(path)),
    );

    const recentEditFailure = journal.checkRecentEdits(remainingWrites.map((write) => getCurrentPath(ontology, write)));
    if (recentEditFailure) return { failure: recentEditFailure };

    const planner = new UndoPlanner(ontology, index.vault, job.item.get('kind') === 'force');
    const revertChanges = remainingWrites.flatMap((write) =>
      planner.planRevert(write, getCurrentPath(ontology, write)),
    );
    const conflictPaths = new Set(planner.conflictEntries.map(({ path }) => path));
    const linkChanges = rewriteLinksAfterUndo(
      index,
      revertChanges,
      createAddedLinkPredicate(index, proposal, appliedWrites),
    ).filter(({ path }) => !conflictPaths.has(path));
    const linkOnlyChanges = linkChanges.filter(({ path }) => !revertChanges.some((change) => change.path === path));
    const linkEditFailure = journal.checkRecentEdits(linkOnlyChanges.map(({ path }) => path));
    if (linkEditFailure) return { failure: linkEditFailure };

    const changes = [...mergeLinkChanges(revertChanges, linkChanges), ...linkOnlyChanges];
    const resumedWrites = previousUndoWrites.filter(
      (write) => !write.get('concluded') || write.get('work') === job.item.id,
    );
    const interruptedWrite = resumedWrites.find((write) => !write.get('concluded'));
    const writes = [...resumedWrites, ...journal.recordWrites(job, proposal, changes, true)];
    const { conflictEntries } = planner;
    const failedWrites = writes.filter((write) => {
      const reason = write.get('concluded') ? null : tryPerformWrite(journal, write, write === interruptedWrite);
      return (
        reason !== null &&
        conflictEntries.push({ path: write.get('path'), reason, mine: null, theirs: write.get('after') })
      );
    });
    journal.removeCreatedFolders(appliedWrites);
    return {
      writeResult() {
        for (const write of writes) if (!failedWrites.includes(write)) removeImportedRecord(ontology, write);
        for (const write of failedWrites) ontology.removeNode(write.id);
        finalizeUndo(
          ontology,
          proposal,
          appliedWrites.length + linkOnlyChanges.length - conflictEntries.length,
          conflictEntries,
        );
      },
    };
  };
}

/** Returns a predicate that is true if the link `target` in `notePath` was added after `proposal` was applied. */
function createAddedLinkPredicate(
  { ontology, vault }: NoteIndex,
  proposal: NodeId<'Proposal'>,
  appliedWrites: readonly TypedNode<'Write'>[],
): (notePath: string, target: string) => boolean {
  const approvedAt = ontology.queryFirst('Approval', { where: { proposal }, descending: true })?.get('at') ?? 0;
  const writesByPath = new Map(
    appliedWrites.map((write) => [write.get('from') ?? getCurrentPath(ontology, write), write]),
  );
  const targetsByNote = new Map<string, Set<string>>();
  return (notePath, target) => {
    const write = writesByPath.get(notePath);
    if (!write) return (statPath(vault, notePath)?.mtimeMs ?? 0) > approvedAt;
    const originalTargets = targetsByNote.getOrInsertComputed(
      notePath,
      () => new Set(extractAllLinks(write.get('before') ?? '').map((link) => link.target)),
    );
    return !originalTargets.has(target);
  };
}

/** Merges `linkChanges` into `changes`, so that each note is written once and an undo can be resumed after a crash. */
function mergeLinkChanges<C extends FileChange>(changes: readonly C[], linkChanges: readonly FileChange[]): C[] {
  return changes.map((change) => {
    const linkChange = linkChanges.find(({ path, before }) => path === change.path && before === change.after);
    return linkChange ? { ...change, after: linkChange.after } : change;
  });
}

/** Returns the failure reason instead of throwing, so that the other notes are still restored, or null on success. */
function tryPerformWrite(journal: WriteJournal, write: TypedNode<'Write'>, mayBePerformed: boolean): string | null {
  try {
    return journal.performWrite(write, mayBePerformed) ? null : 'This note was modified while it was being restored.';
  } catch (error) {
    if (isStoreFailure(error)) throw error;
    return formatWriteError(write.get('path'), error);
  }
}

function finalizeUndo(
  ontology: Ontology,
  proposal: NodeId<'Proposal'>,
  noteCount: number,
  conflictEntries: readonly ConflictEntry[],
): void {
  const revertGraphChange = (change: TypedNode<'Change'>): boolean => {
    const step = parseStep(change);
    const operation = getOperation(step.op);
    if (!('applyEffect' in operation) || !operation.revertEffect) return false;
    operation.revertEffect(step, ontology, change);
    return true;
  };
  const graphChanges =
    ontology.requireNode(proposal).state === 'applied' ? getApprovedChanges(ontology, proposal).reverse() : [];
  const restoredCount = noteCount + graphChanges.filter(revertGraphChange).length;
  const outcome = `${restoredCount} restored${conflictEntries.length > 0 ? `, ${conflictEntries.length} in conflict` : ''}.`;
  ontology.runAction('report-undone', proposal, {
    outcome,
    sides: conflictEntries.length > 0 ? JSON.stringify(conflictEntries) : null,
  });
}
