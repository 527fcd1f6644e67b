import { formatError } from '../../../shared/error';
import type { Job, JobFailure } from '../../ontology/job';
import type { NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { containsEdit } from '../../text/edit-presence';
import type { FileChange } from '../../vault/file-change';
import { formatFileSignature, hashText, isMounted, readNote, removeFolderIfEmpty, statPath } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { writeChange } from '../../vault/write-in-place';
import { getCurrentPath } from '../propose/proposal-store';

/** Obsidian saves 2 s after the last keystroke, so a note saved within this window may have unsaved edits. */
const RECENT_EDIT_WINDOW_MS = 2000;

/** Returns the proposal that an apply or undo job concerns. The bundled rules enqueue it as the job's subject. */
export function getProposalId({ item }: Job): NodeId<'Proposal'> {
  return item.get('subject') as NodeId<'Proposal'>;
}

export function toFileChange(write: TypedNode<'Write'>): FileChange {
  return {
    path: write.get('path') ?? '',
    from: write.get('from'),
    before: write.get('before'),
    after: write.get('after'),
  };
}

export function formatWriteError(path: string, error: unknown): string {
  return `Errand could not write ${path}: ${formatError(error)}`;
}

/**
 * A write-ahead journal for user notes. Each write is first stored durably as a Write node, so that it can be completed
 * or reverted after a crash.
 */
export class WriteJournal {
  /** The file signatures that this journal's writes produced, by path. They do not indicate a user edit. */
  private readonly writtenSignatures = new Map<string, string>();

  constructor(
    private readonly ontology: Ontology,
    private readonly index: NoteIndex,
  ) {}

  /** Returns a `busy` failure with a retry time if the vault is not mounted, otherwise null. */
  checkVaultMounted(): JobFailure | null {
    if (isMounted(this.index.vault)) return null;
    return {
      class: 'busy',
      message: `Vault directory ${this.index.vault} is not mounted. Retrying in 5 s.`,
      resetAt: this.ontology.now() + 5000,
    };
  }

  /**
   * Returns a `busy` failure with a retry time if another process modified one of `paths` within
   * `RECENT_EDIT_WINDOW_MS`, otherwise null.
   */
  checkRecentEdits(paths: readonly string[]): JobFailure | null {
    for (const path of paths) {
      const stat = statPath(this.index.vault, path);
      if (
        !stat ||
        this.writtenSignatures.get(path) === formatFileSignature(stat) ||
        Math.abs(Date.now() - stat.mtimeMs) >= RECENT_EDIT_WINDOW_MS
      )
        continue;
      return {
        class: 'busy',
        message: `${path} was modified less than ${RECENT_EDIT_WINDOW_MS / 1000} s ago and may have unsaved edits.`,
        resetAt: this.ontology.now() + Math.ceil(stat.mtimeMs + RECENT_EDIT_WINDOW_MS - Date.now()),
      };
    }
    return null;
  }

  recordWrites(
    job: Job,
    proposal: NodeId<'Proposal'>,
    changes: readonly (FileChange & { reverses?: NodeId })[],
    isUndo: boolean,
  ): TypedNode<'Write'>[] {
    const createWriteNode = (change: FileChange): TypedNode<'Write'> =>
      this.ontology.createNode('Write', {
        ...change,
        work: job.item.id,
        proposal,
        undo: isUndo,
        note: change.before === null || change.from ? null : this.ontology.findByKey('Note', change.path)?.id,
        folders: change.before === null || change.from ? this.listMissingFolders(change.path) : null,
      });
    return this.ontology.runDurableTransaction(() => job.runUnderLease(() => changes.map(createWriteNode)));
  }

  /**
   * Performs `write` and records that it is concluded. Returns false if its note was modified after it was recorded.
   * `mayBePerformed` is true if a crash may have occurred between those two steps. The note may have been edited since,
   * so its text then decides.
   */
  performWrite(write: TypedNode<'Write'>, mayBePerformed: boolean): boolean {
    const change = { ...toFileChange(write), path: getCurrentPath(this.ontology, write) };
    const { path, from, before, after } = change;
    let isPerformed = false;
    try {
      isPerformed = this.applyChange(change);
      if (!isPerformed && mayBePerformed && after !== null) {
        const currentText = readNote(this.index.vault, path);
        isPerformed =
          currentText !== null &&
          (from ? this.isMoved(change) : true) &&
          (before === after || containsEdit(before ?? '', after, currentText));
      }
      return isPerformed;
    } finally {
      if (isPerformed) this.concludeWrite(write.id, change);
      // The note was moved but its text was not changed, so only the move is left to revert.
      else if (!write.get('concluded') && this.isMoved(change))
        this.concludeWrite(write.id, { ...change, after: before });
    }
  }

  /** Writes `change` to disk. Returns false if the file matches neither `change.before` nor `change.after`. */
  applyChange(change: FileChange): boolean {
    if (!writeChange(this.index.vault, change)) return false;
    const stat = statPath(this.index.vault, change.path);
    if (stat) this.writtenSignatures.set(change.path, formatFileSignature(stat));
    return true;
  }

  /** Removes the folders that were created for `writes`, if they are empty. */
  removeCreatedFolders(writes: readonly TypedNode<'Write'>[]): void {
    for (const folder of [...new Set(writes.flatMap((write) => write.getList('folders')))].sort().reverse()) {
      removeFolderIfEmpty(this.index.vault, folder);
    }
  }

  private isMoved({ path, from }: FileChange): boolean {
    return Boolean(from && !statPath(this.index.vault, from) && statPath(this.index.vault, path));
  }

  /** Indexes the written file, and links the Write to its Note node so that undo works after a rename. */
  private concludeWrite(id: NodeId<'Write'>, { path, from, after }: FileChange): void {
    this.ontology.runTransaction(() => {
      const note = this.index.updatePath(path);
      if (from) this.index.updatePath(from);
      const isSavedSince = note !== null && after !== null && note.get('hash') !== hashText(after);
      this.ontology.setFields(id, {
        after,
        concluded: true,
        note: note?.id ?? null,
        written_at: this.ontology.now(),
        unverified: isSavedSince || null,
      });
    });
  }

  private listMissingFolders(path: string): string[] {
    const segments = path.split('/').slice(0, -1);
    return segments
      .map((_, depth) => segments.slice(0, depth + 1).join('/'))
      .filter((folder) => !statPath(this.index.vault, folder));
  }
}
