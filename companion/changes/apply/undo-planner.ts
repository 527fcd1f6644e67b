import { formatError } from '../../../shared/error';
import type { ConflictEntry } from '../../../shared/notes/conflict';
import type { NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { revertEdit } from '../../text/revert-edit';
import type { FileChange } from '../../vault/file-change';
import { readNote } from '../../vault/files';
import { allocateTrashPath, assertNoSymlink, isTrashed } from '../../vault/paths';
import { diffTexts } from '../propose/compute-diff';
import { toFileChange } from './journal';
import { isUnchangedSinceImport } from './undo-records';

/**
 * Plans an undo, reverting each write on the result of the preceding ones, and collects the conflicts that the user
 * must resolve.
 */
export class UndoPlanner {
  readonly conflictEntries: ConflictEntry[] = [];
  private readonly plannedTexts = new Map<string, string | null>();

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly force: boolean,
  ) {}

  /**
   * Returns the changes that revert `write`, whose note is now at `path`. They have `reverses` set only if they revert
   * it without a conflict.
   */
  planRevert(write: TypedNode<'Write'>, path: string): (FileChange & { reverses?: NodeId })[] {
    const previousConflictCount = this.conflictEntries.length;
    let changes: FileChange[];
    try {
      changes = this.computeRevertChanges(toFileChange(write), path);
    } catch (error) {
      changes = this.recordConflict({
        path,
        reason: formatError(error),
        mine: null,
        theirs: write.get('before'),
      });
    }
    for (const { path: to, from, after } of changes) {
      if (from) this.plannedTexts.set(from, null);
      this.plannedTexts.set(to, after);
    }
    return this.conflictEntries.length > previousConflictCount
      ? changes
      : changes.map((change) => ({ ...change, reverses: write.id }));
  }

  private recordConflict(entry: ConflictEntry, partialChanges: FileChange[] = []): FileChange[] {
    this.conflictEntries.push(entry);
    return partialChanges;
  }

  private computeRevertChanges(write: FileChange, path: string): FileChange[] {
    const { before, after } = write;
    const originalPath = write.from ?? path;
    const currentText = this.readPlannedText(path);
    const textAtOriginalPath = originalPath === path ? null : this.readPlannedText(originalPath);
    if (originalPath === path ? currentText === before : currentText === null && textAtOriginalPath === before)
      return [];

    if (path !== originalPath && path !== write.path && !this.force)
      return this.recordConflict({
        path,
        reason: `This note was moved again after the proposal moved it from ${originalPath}.`,
        mine: null,
        theirs: null,
      });

    const wasTrashEmptied = currentText === null && isTrashed(path);
    const mergedText =
      before !== null && after !== null && currentText !== null ? revertEdit(before, after, currentText) : null;
    const isUneditedRecord =
      before === null &&
      after !== null &&
      currentText !== null &&
      isUnchangedSinceImport(this.ontology, path, after, currentText);
    const restoredText =
      currentText === after || wasTrashEmptied || isUneditedRecord ? before : (mergedText ?? undefined);
    const createRestoreChange = (text: string | null): FileChange => ({
      path: originalPath,
      from: originalPath === path || currentText === null ? null : path,
      before: currentText,
      after: text,
    });
    if (restoredText !== undefined && textAtOriginalPath === null) return [createRestoreChange(restoredText)];
    if (this.force) {
      const backupChanges =
        restoredText === undefined && currentText !== null ? [this.createTrashChange(path, null, currentText)] : [];
      const evictionChanges =
        textAtOriginalPath === null ? [] : [this.createTrashChange(originalPath, originalPath, textAtOriginalPath)];
      return [
        ...backupChanges,
        ...evictionChanges,
        createRestoreChange(restoredText === undefined ? before : restoredText),
      ];
    }

    if (textAtOriginalPath !== null)
      return this.recordConflict({
        path: originalPath,
        reason: 'Another note now exists at this path.',
        mine: textAtOriginalPath,
        theirs: before,
      });
    const reason =
      currentText === null
        ? 'This note was deleted after the proposal was applied.'
        : before === null
          ? 'This note was edited after the proposal created it.'
          : 'The changed text was edited again after the proposal was applied.';
    // The links to a moved note are being restored, so move it back even if its text cannot be reverted.
    return this.recordConflict(
      {
        path: originalPath,
        reason,
        mine: currentText && diffTexts(after, currentText),
        theirs: before && diffTexts(after, before),
      },
      originalPath === path || currentText === null ? [] : [createRestoreChange(currentText)],
    );
  }

  private createTrashChange(notePath: string, from: string | null, text: string): FileChange {
    const path = allocateTrashPath(this.vault, notePath, (candidatePath) => this.plannedTexts.has(candidatePath));
    this.plannedTexts.set(path, text);
    return { path, from, before: from && text, after: text };
  }

  private readPlannedText(path: string): string | null {
    assertNoSymlink(this.vault, path);
    return this.plannedTexts.has(path) ? (this.plannedTexts.get(path) ?? null) : readNote(this.vault, path);
  }
}
