import { ErrandError } from '../../../shared/error';
import { FOLDERS, isInFolder } from '../../../shared/paths';
import { MIRROR, type Ontology } from '../../ontology/ontology';
import { readNote, statPath } from '../../vault/files';
import { parseNote } from '../codecs/parsed-note';
import type { NoteBindings } from '../reconcile/note-bindings';
import type { Reconciler } from '../reconcile/reconciler';
import { READ_DEBOUNCE_MS } from '../storage/read-debounce';
import type { ReadScheduler } from './read-scheduler';

/** The entry point of a save: applies a cancel immediately, and debounces every other edit. */
export class FileEventHandler {
  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly bindings: NoteBindings,
    private readonly reconciler: Reconciler,
    private readonly readScheduler: ReadScheduler,
  ) {}

  handleChange(path: string): void {
    this.readScheduler.runWithRetry(path, () => {
      const isTranscriptAppend =
        isInFolder(path, FOLDERS.transcripts) && this.bindings.findNodeByPath(path) && statPath(this.vault, path);
      if (isTranscriptAppend) return;
      this.checkForCancel(path);
      this.readScheduler.scheduleRead(path, READ_DEBOUNCE_MS);
    });
  }

  private checkForCancel(path: string): void {
    const node = this.ontology.queryFirst('WorkItem', { where: { [MIRROR.note]: path } });
    if (node?.state !== 'running' && node?.state !== 'queued') return;
    try {
      this.reconciler.applyCancelIfChecked(node, parseNote(readNote(this.vault, path) ?? ''));
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error; // An invalid note is reported after the debounce delay.
    }
  }
}
