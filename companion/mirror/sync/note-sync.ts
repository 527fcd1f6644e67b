import { findDefinitionFolder, HOME_NOTE, isInFolder, isMarkdown, ROOT } from '../../../shared/paths';
import { MIRROR, type GraphNode } from '../../ontology/ontology';
import { isConflictCopy } from '../../vault/copy-names';
import { getFileAgeMs, isMounted, readFileSignature, statPath } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { getCodec, TRANSCRIPT } from '../codecs';
import type { CopyImporter, NoteFile } from '../reconcile/copy-importer';
import type { NoteBindings } from '../reconcile/note-bindings';
import { CONFLICT_COPY_MESSAGE, type NoteClassifier } from '../reconcile/note-classifier';
import type { Reconciler } from '../reconcile/reconciler';
import type { NoteProblemRegistry } from '../storage/note-problems';
import type { ProblemWriter } from '../storage/problem-writer';
import { READ_DEBOUNCE_MS } from '../storage/read-debounce';
import type { ReadScheduler } from './read-scheduler';

/** A move is reported as a removal and an addition, so a note is treated as deleted only after this delay. */
const DELETION_DELAY_MS = 1000;
/** The delay before a conflict copy is read again, if its original has an unread save. */
const COPY_RETRY_MS = 100;

/**
 * The pipeline that brings one file and its node into agreement: index, classify, import the user's edits, write. A
 * save enters at `syncFile` and a changed node at `syncNode`. No stage calls an earlier one.
 */
export class NoteSync {
  /** The signature of each file at its last read, by path, so that unchanged files are not read again. */
  private readonly lastReads = new Map<string, { fileSignature: string; isIgnored: boolean }>();

  constructor(
    private readonly index: NoteIndex,
    private readonly bindings: NoteBindings,
    private readonly classifier: NoteClassifier,
    private readonly reconciler: Reconciler,
    private readonly copyImporter: CopyImporter,
    private readonly problemRegistry: NoteProblemRegistry,
    private readonly problemWriter: ProblemWriter,
    private readonly readScheduler: ReadScheduler,
  ) {}

  syncFile(path: string): void {
    this.readScheduler.runRead(path, () => {
      const indexedNote = this.index.updatePath(path);
      if (!isMarkdown(path)) return;
      const fileSignature = readFileSignature(this.index.vault, path);
      this.lastReads.delete(path);
      if (fileSignature === null) {
        this.problemRegistry.set(path, null);
        if (this.bindings.findNodeByPath(path)) this.readScheduler.scheduleRead(path, DELETION_DELAY_MS, 'deletionDue');
      } else if (indexedNote?.get('errand_id') || this.classifier.isManagedPath(path))
        this.syncManagedFile(path, fileSignature);
      else this.problemRegistry.set(path, null);
    });
  }

  /** Writes the note of the dirty `node`. An existing file is synced whole, because it may contain unread edits. */
  syncNode(node: GraphNode, path: string, { canDefer }: { canDefer: boolean }): void {
    const { vault } = this.index;
    if (node.get(MIRROR.stamp) === null && !statPath(vault, path)) this.reconciler.createNote(node, path);
    else if (canDefer && getFileAgeMs(vault, path) < READ_DEBOUNCE_MS)
      this.readScheduler.scheduleRead(path, READ_DEBOUNCE_MS);
    else if (!this.isIgnored(path)) this.syncFile(path);
  }

  /** Handles a note that is still missing after `DELETION_DELAY_MS`: it was moved, or it was deleted. */
  syncMissingFile(path: string): void {
    const { ontology, vault } = this.index;
    if (!isMounted(vault)) return; // The scan after the remount checks `path` again.
    const id = this.bindings.findNodeByPath(path)?.get(MIRROR.id);
    if (!id) return;
    // The note may have been moved while the companion was stopped, or copied before the original was deleted.
    const candidatePaths = new Set([
      ...ontology.queryNodes('Note', { where: { errand_id: id } }).map((note) => note.get('path') ?? ''),
      ...this.problemRegistry.getEntries().map(([problemPath]) => problemPath),
    ]);
    for (const candidate of candidatePaths)
      if (
        candidate !== path &&
        candidate !== HOME_NOTE &&
        !isConflictCopy(candidate) &&
        !findDefinitionFolder(candidate)
      )
        this.syncFile(candidate);

    const node = this.bindings.findNodeByPath(path);
    if (!node) return;
    const type = ontology.getType(node.tag);
    if (!getCodec(type).activeStates.includes(node.state) || statPath(vault, path)) this.bindings.unbindNote(node);
    else if (type.mirror?.codec !== TRANSCRIPT) this.reconciler.createNote(node, path);
  }

  /** Call after the types change, because a file may then be classified differently. */
  clearReadCache(): void {
    this.lastReads.clear();
  }

  hasRead(path: string, fileSignature: string | null): boolean {
    return this.lastReads.get(path)?.fileSignature === fileSignature;
  }

  private syncManagedFile(path: string, fileSignature: string): void {
    const file = this.classifier.classifyFile(path);
    switch (file.kind) {
      case 'deferred':
        return this.readScheduler.scheduleRead(path, file.delayMs);
      case 'unmanaged':
        if (file.hasStaleProblem) this.problemWriter.writeProblem(path, null);
        else this.problemRegistry.set(path, null);
        break;
      case 'ignored':
        if (file.isWritable) this.problemWriter.writeProblem(path, file.problem, { isIgnored: true });
        else this.problemRegistry.set(path, file.problem);
        break;
      case 'copy':
        return this.syncCopy(file.node, { path, note: file.note });
      case 'bound':
        this.problemRegistry.set(path, this.reconciler.reconcileNote(file.node, path, file.note, file.stat));
    }
    this.lastReads.set(path, { fileSignature, isIgnored: file.kind === 'ignored' });
  }

  /** Syncs the note of `node`, whose edits are the more recent ones, then imports its conflict copy. */
  private syncCopy(node: GraphNode, copy: NoteFile): void {
    const { vault } = this.index;
    const path = node.get(MIRROR.note) ?? '';
    const retryLater = (): void => this.readScheduler.scheduleRead(copy.path, COPY_RETRY_MS);
    if (!this.readScheduler.hasFailed(path)) {
      if (this.readScheduler.isScheduled(path) || getFileAgeMs(vault, path) < READ_DEBOUNCE_MS) return retryLater();
      this.syncFile(path);
    }
    const original = this.readScheduler.hasFailed(path) ? null : this.classifier.classifyFile(path);
    if (original?.kind === 'deferred') return retryLater();
    // The read is not cached, so each scan tries again.
    if (original?.kind !== 'bound' || original.node.id !== node.id)
      return this.problemRegistry.set(copy.path, `This conflict copy is not imported until ${path} is valid.`);

    const result = this.copyImporter.importCopy(node, copy, { path, note: original.note });
    if (result === 'changed') retryLater();
    else if (result === 'imported') this.syncFile(copy.path);
    else if (isInFolder(copy.path, ROOT))
      this.problemWriter.writeProblem(copy.path, CONFLICT_COPY_MESSAGE, { isIgnored: true });
    else this.problemRegistry.set(copy.path, CONFLICT_COPY_MESSAGE);
    this.syncFile(path);
  }

  /** Returns true if `path` was classified as ignored, and so must not be written, and is unchanged since. */
  private isIgnored(path: string): boolean {
    return (
      this.lastReads.get(path)?.isIgnored === true && this.hasRead(path, readFileSignature(this.index.vault, path))
    );
  }
}
