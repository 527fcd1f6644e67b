import { setImmediate as yieldEventLoop, setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { formatError } from '../../../shared/error';
import { findDefinitionFolder, FOLDERS, HOME_NOTE, ROOT } from '../../../shared/paths';
import type { Logger } from '../../config/log';
import { MIRROR, type Ontology, type Query } from '../../ontology/ontology';
import { getFileAgeMs, readFileSignature, walkFiles } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { getCodec, TRANSCRIPT } from '../codecs';
import type { NoteBindings } from '../reconcile/note-bindings';
import type { RecordImporter } from '../reconcile/record-import';
import { READ_DEBOUNCE_MS } from '../storage/read-debounce';
import type { FileEventHandler } from './file-event-handler';
import { SLICE_MS } from './flusher';
import type { NoteSync } from './note-sync';
import type { ReadScheduler } from './read-scheduler';

/**
 * The number of newest notes of each type that a quick scan covers. Users mostly check Undo and Retry in recent notes.
 */
const RECENT_NOTE_LIMIT = 100;

/** Detects changes that the watcher did not report: lost events, and edits made while the companion was stopped. */
export class Scanner {
  private readonly abortController = new AbortController();
  private readonly indexQueue = new PQueue({ concurrency: 1 });
  private workNotePaths = new Set<string>();

  constructor(
    private readonly ontology: Ontology,
    private readonly index: NoteIndex,
    private readonly bindings: NoteBindings,
    private readonly recordImporter: RecordImporter,
    private readonly fileEventHandler: FileEventHandler,
    private readonly noteSync: NoteSync,
    private readonly readScheduler: ReadScheduler,
    private readonly log: Logger,
  ) {}

  /** Scans new work notes, and notes that are active or recent. The cost is nearly independent of the history size. */
  runQuickScan(): void {
    const types = this.bindings.getMirroredTypes().filter(({ mirror }) => mirror?.codec !== TRANSCRIPT);
    const storedSignatures = new Map(
      types.flatMap((type) => [
        ...this.queryFileSignatures(type.name, { descending: true, limit: RECENT_NOTE_LIMIT }),
        ...getCodec(type).activeStates.flatMap((state) => this.queryFileSignatures(type.name, { where: { state } })),
      ]),
    );
    const listedPaths = this.listNotes(FOLDERS.work);
    for (const path of listedPaths)
      if (!this.workNotePaths.has(path))
        storedSignatures.set(path, this.bindings.findNodeByPath(path)?.get(MIRROR.stamp));
    this.workNotePaths = new Set(
      listedPaths.filter((path) => this.workNotePaths.has(path) || storedSignatures.get(path)),
    );
    for (const [path, fileSignature] of storedSignatures)
      this.readScheduler.runWithRetry(
        path,
        () => this.hasChanged(path, fileSignature) && this.fileEventHandler.handleChange(path),
      );
  }

  /**
   * Reads every changed Errand note. The vault is indexed in the background, unless a missing note must be located
   * first.
   */
  async runFullScan(): Promise<void> {
    const storedSignatures = new Map(
      this.bindings
        .getMirroredTypes()
        .flatMap(({ name }) => this.queryFileSignatures(name, { where: { [MIRROR.note]: {} } })),
    );
    let indexRefresh: Promise<void> | undefined;
    let deadline = performance.now() + SLICE_MS;
    for (const path of new Set([
      ...[ROOT, ...this.recordImporter.getRecordFolders()].flatMap((folder) => this.listNotes(folder)),
      ...storedSignatures.keys(),
    ])) {
      try {
        if (!this.hasChanged(path, storedSignatures.get(path))) continue;
        if (readFileSignature(this.index.vault, path) === null) await (indexRefresh ??= this.queueIndexRefresh());
        if (getFileAgeMs(this.index.vault, path) < READ_DEBOUNCE_MS) await sleep(READ_DEBOUNCE_MS);
        if (this.abortController.signal.aborted) return;
        this.noteSync.syncFile(path);
      } catch (error) {
        this.readScheduler.recordFailure(path, error);
      }
      if (performance.now() > deadline) deadline = (await yieldEventLoop(performance.now())) + SLICE_MS;
    }
    void (indexRefresh ?? this.queueIndexRefresh());
  }

  async close(): Promise<void> {
    this.abortController.abort();
    await this.indexQueue.onIdle();
  }

  private queueIndexRefresh(): Promise<void> {
    const { signal } = this.abortController;
    return this.indexQueue.add(async () => {
      try {
        if (!signal.aborted) await this.index.refreshAsync(signal);
      } catch (error) {
        if (!signal.aborted)
          this.log.warn(`Failed to index the vault; retrying at the next full scan: ${formatError(error)}`);
      }
    });
  }

  /**
   * `storedSignature` is the file signature in the store: null if the note is not written yet, undefined if no node is
   * bound to `path`.
   */
  private hasChanged(path: string, storedSignature: unknown): boolean {
    if (this.readScheduler.isScheduled(path)) return false;
    const fileSignature = readFileSignature(this.index.vault, path);
    if (fileSignature === null) return storedSignature !== null;
    return (
      fileSignature !== storedSignature && storedSignature !== TRANSCRIPT && !this.noteSync.hasRead(path, fileSignature)
    );
  }

  private queryFileSignatures(tag: string, query: Query = {}): [path: string, fileSignature: unknown][] {
    return this.ontology
      .queryColumns(tag, [MIRROR.note, MIRROR.stamp], query)
      .flatMap(([, path, fileSignature]) => (path === null ? [] : [[String(path), fileSignature]]));
  }

  private listNotes(folder: string): string[] {
    const files = walkFiles(
      this.index.vault,
      folder,
      (subfolder) => !findDefinitionFolder(subfolder),
      () => undefined,
    );
    return [...files].filter((path) => path !== HOME_NOTE);
  }
}
