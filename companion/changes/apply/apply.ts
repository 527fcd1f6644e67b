import { ErrandError, getErrorCode } from '../../../shared/error';
import type { ConflictEntry } from '../../../shared/notes/conflict';
import { formatCount } from '../../../shared/pluralize';
import { isStoreFailure } from '../../ontology/errors';
import type { JobHandler, JobResult } from '../../ontology/job';
import type { Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { assertWritable } from '../../vault/assert-writable';
import type { FileChange } from '../../vault/file-change';
import { readNote } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { getOperation } from '../operations';
import { getApprovedChanges, getCurrentPath, parseStep } from '../propose/proposal-store';
import { createOperationContext } from '../propose/run-step';
import { formatWriteError, getProposalId, type WriteJournal } from './journal';
import { planChanges } from './plan-changes';
import { rollBackWrites } from './roll-back';

/** Why an apply stopped. Without `entries`, the Conflict shows `outcome` and offers to try again. */
interface ApplyConflict {
  readonly changeNumbers?: readonly number[];
  readonly entries?: readonly ConflictEntry[];
  readonly outcome?: string;
}

/** Creates the job handler that applies an approved proposal atomically. */
export function createApplyHandler(ontology: Ontology, index: NoteIndex, journal: WriteJournal): JobHandler {
  return (job) => {
    const mountFailure = journal.checkVaultMounted();
    if (mountFailure) return { failure: mountFailure };
    const proposal = getProposalId(job);
    const { state } = ontology.requireNode(proposal);
    if (state !== 'approved')
      throw new ErrandError('not_approved', `Cannot apply the proposal: it has state "${state}", expected "approved".`);
    const changes = getApprovedChanges(ontology, proposal);
    let writes = ontology
      .queryNodes('Write', { where: { proposal, undo: false } })
      .filter((write) => !write.get('rollback_failed'));
    const interruptedWrite = writes.find((write) => !write.get('concluded'));

    const rollBackAndReport = ({ changeNumbers = [], entries = [], outcome }: ApplyConflict): JobResult => {
      const failures = rollBackWrites(index, journal, writes);
      const retainedIds = new Set(failures.map(({ write }) => write.id));
      // Take theirs must not repeat a change that is still in its note.
      const retainedNumbers = findChangeNumbers(
        ontology,
        changes,
        failures.map(({ write }) => write),
      );
      return {
        writeResult() {
          for (const { id } of writes)
            if (retainedIds.has(id)) ontology.setFields(id, { rollback_failed: true });
            else ontology.removeNode(id);
          ontology.runAction('report-apply-conflict', proposal, {
            misfits: [...new Set([...changeNumbers, ...retainedNumbers])],
            sides: JSON.stringify([...entries, ...failures.map(({ entry }) => entry)]),
            outcome: outcome ?? null,
          });
        },
      };
    };

    if (writes.length === 0) {
      const getNotePaths = (): string[] => changes.map((change) => getCurrentPath(ontology, change)).filter(Boolean);
      index.detectRenames(getNotePaths());
      const context = createOperationContext(index);
      const { failedChangeNumbers, conflictEntries } = planChanges(context, changes);
      const fileChanges = context.overlay.getChanges();
      const recentEditFailure = journal.checkRecentEdits([...getNotePaths(), ...fileChanges.map(({ path }) => path)]);
      if (recentEditFailure) return { failure: recentEditFailure };
      if (failedChangeNumbers.length > 0)
        return rollBackAndReport({ changeNumbers: failedChangeNumbers, entries: conflictEntries });
      const outcome = findUnwritableReason(index.vault, fileChanges);
      if (outcome) return rollBackAndReport({ outcome });
      writes = journal.recordWrites(job, proposal, fileChanges, false);
    } else index.detectRenames(writes.map((write) => getCurrentPath(ontology, write)));

    for (const write of writes.filter((write) => !write.get('concluded'))) {
      try {
        if (journal.performWrite(write, write === interruptedWrite)) continue;
      } catch (error) {
        if (isStoreFailure(error)) throw error; // The next attempt resumes at this write.
        return rollBackAndReport({ outcome: formatWriteError(write.get('path'), error) });
      }
      return rollBackAndReport({
        changeNumbers: findChangeNumbers(ontology, changes, [write]),
        entries: describeConcurrentSave(index, write),
      });
    }
    return {
      writeResult() {
        for (const change of changes) {
          const step = parseStep(change);
          const operation = getOperation(step.op);
          if ('applyEffect' in operation) operation.applyEffect(step, ontology, change);
        }
        const outcome = writes.length === 0 ? null : `${formatCount(writes.length, 'note')} changed.`;
        ontology.runAction('report-applied', proposal, { outcome });
      },
    };
  };
}

/** Returns why one of `fileChanges` cannot be written, or null. Throws for a locked file, so that the job is retried. */
function findUnwritableReason(vault: string, fileChanges: readonly FileChange[]): string | null {
  for (const change of fileChanges) {
    try {
      assertWritable(vault, change);
    } catch (error) {
      if (getErrorCode(error) === 'EBUSY') throw error;
      return formatWriteError(change.path, error);
    }
  }
  return null;
}

/** Returns the numbers of the `changes` whose note one of `writes` concerns. */
function findChangeNumbers(
  ontology: Ontology,
  changes: readonly TypedNode<'Change'>[],
  writes: readonly TypedNode<'Write'>[],
): number[] {
  const paths = new Set(
    writes.flatMap((write) => [write.get('from'), write.get('path'), getCurrentPath(ontology, write)]),
  );
  return changes.filter((change) => paths.has(getCurrentPath(ontology, change))).map((change) => change.get('number'));
}

function describeConcurrentSave({ ontology, vault }: NoteIndex, write: TypedNode<'Write'>): ConflictEntry[] {
  const path = getCurrentPath(ontology, write);
  return [
    {
      path,
      reason: 'This note was modified while the proposal was being applied.',
      mine: readNote(vault, path),
      theirs: write.get('after'),
    },
    {
      path: null,
      reason: 'This is the text of the note before the proposal started to be applied.',
      mine: write.get('before'),
      theirs: null,
    },
  ];
}
