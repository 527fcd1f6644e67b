import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { formatError } from '../../shared/error';
import { findDefinitionFolder, HOME_NOTE, isInFolder, ROOT } from '../../shared/paths';
import type { AppPaths } from '../config/app-paths';
import type { Logger } from '../config/log';
import type { Commit, Ontology } from '../ontology/ontology';
import { isMounted, statPath } from '../vault/files';
import type { NoteIndex } from '../vault/note-index';
import { DefinitionNoteSync } from './definition-notes';
import { HomeNote } from './home-note';
import { CopyImporter } from './reconcile/copy-importer';
import { NoteBindings } from './reconcile/note-bindings';
import { NoteClassifier } from './reconcile/note-classifier';
import { Reconciler } from './reconcile/reconciler';
import { RecordImporter } from './reconcile/record-import';
import type { GeneratedNoteWriter } from './storage/generated-note-writer';
import { NoteProblemRegistry } from './storage/note-problems';
import { ProblemWriter } from './storage/problem-writer';
import { READ_DEBOUNCE_MS } from './storage/read-debounce';
import { UserNoteWriter } from './storage/user-note-writer';
import { FileEventHandler } from './sync/file-event-handler';
import { Flusher } from './sync/flusher';
import { NoteSync } from './sync/note-sync';
import { ReadScheduler } from './sync/read-scheduler';
import { Scanner } from './sync/scanner';
import { watchVault, type Watcher, type WatcherFactory } from './sync/watcher';
import type { VaultLock } from './vault-lock';

const QUICK_SCAN_INTERVAL_MS = 10_000;
const QUICK_SCANS_PER_FULL = 60;

/**
 * Synchronizes nodes and notes in both directions. This class only connects, starts and stops the components.
 *
 * A save:  watcher or `Scanner` → `FileEventHandler` → `ReadScheduler` → `NoteSync` → `Reconciler` → store
 * A write: commit → `Flusher` → `NoteSync` → `Reconciler` → note writer
 */
export class Mirror {
  private readonly vault: string;
  private readonly noteWriter: GeneratedNoteWriter;
  private readonly readScheduler: ReadScheduler;
  private readonly fileEventHandler: FileEventHandler;
  private readonly noteSync: NoteSync;
  private readonly flusher: Flusher;
  private readonly scanner: Scanner;
  private readonly definitionSync: DefinitionNoteSync;
  private readonly homeNote: HomeNote;
  private readonly watcherQueue = new PQueue({ concurrency: 1 });
  private watcher: Watcher | undefined;
  /** The device and inode of the vault directory when the watcher started. A remounted disk needs a new watcher. */
  private watchedDirectoryId: string | null = null;
  private scanTimer: NodeJS.Timeout | undefined;
  private unsubscribe: (() => void) | undefined;

  constructor(
    private readonly ontology: Ontology,
    appPaths: AppPaths,
    index: NoteIndex,
    private readonly vaultLock: VaultLock,
    private readonly log: Logger,
    private readonly createWatcher: WatcherFactory = watchVault,
  ) {
    // Each component depends only on those constructed before it.
    const vault = (this.vault = appPaths.vault);
    const problems = new NoteProblemRegistry();
    const scheduler = (this.readScheduler = new ReadScheduler(vault, problems, log));
    const bindings = new NoteBindings(ontology, vault);
    const records = new RecordImporter(ontology, index, bindings);
    const noteWriter = (this.noteWriter = new UserNoteWriter(
      ontology,
      vault,
      (path) => findDefinitionFolder(path) !== undefined || records.isRecord(path),
      (path, error) => scheduler.recordFailure(path, error),
    ));
    const problemWriter = new ProblemWriter(vault, noteWriter, problems);
    const reconciler = new Reconciler(ontology, index, bindings, records, noteWriter);
    const classifier = new NoteClassifier(ontology, vault, bindings, records);
    const copies = new CopyImporter(ontology, vault, records, noteWriter);
    this.noteSync = new NoteSync(index, bindings, classifier, reconciler, copies, problems, problemWriter, scheduler);
    this.fileEventHandler = new FileEventHandler(ontology, vault, bindings, reconciler, scheduler);
    this.flusher = new Flusher(ontology, vault, bindings, this.noteSync, scheduler);
    this.scanner = new Scanner(
      ontology,
      index,
      bindings,
      records,
      this.fileEventHandler,
      this.noteSync,
      scheduler,
      log,
    );
    this.definitionSync = new DefinitionNoteSync(ontology, appPaths, noteWriter, problems, problemWriter, scheduler);
    this.homeNote = new HomeNote(ontology, vault, noteWriter, problems, vaultLock, log);

    scheduler.on('changed', (path) => this.fileEventHandler.handleChange(path));
    scheduler.on('readDue', (path) => this.dispatchRead(path));
    scheduler.on('deletionDue', (path) => this.noteSync.syncMissingFile(path));
    // A dirty node is skipped while a read of its note is scheduled.
    scheduler.on('timerFired', () => this.flusher.scheduleFlush());
    problems.on('changed', () => this.homeNote.scheduleWrite());
    this.definitionSync.on('typesChanged', () => this.handleTypesChanged());
  }

  /**
   * Resolves when the edits made while the companion was stopped have been imported. Indexing continues in the
   * background.
   */
  async start(): Promise<void> {
    this.readScheduler.runWithRetry(ROOT, () => this.noteWriter.recoverInterruptedWrites());
    await this.restartWatcher();
    this.definitionSync.syncAllFolders();
    await this.scanner.runFullScan();
    this.unsubscribe = this.ontology.onCommit((commit) => this.handleCommit(commit));
    this.flusher.scheduleFlush();
    this.homeNote.writeNote(true);
    let scanCount = 0;
    this.scanTimer = setInterval(
      () =>
        void this.scanVault(++scanCount % QUICK_SCANS_PER_FULL === 0).catch((error: unknown) =>
          this.readScheduler.recordFailure(ROOT, error),
        ),
      QUICK_SCAN_INTERVAL_MS,
    );
  }

  /** True while dirty nodes are being written. */
  get isFlushing(): boolean {
    return this.flusher.isScheduled;
  }

  /** Returns true if no flush is scheduled and no note under `ROOT` has a pending read, excluding retries. */
  isIdle(): boolean {
    return !this.isFlushing && !this.readScheduler.getPendingPaths().some((path) => isInFolder(path, ROOT));
  }

  /** Stops the mirror. Flushes dirty nodes first, unless another companion has taken the vault lock. */
  async stop(): Promise<void> {
    this.unsubscribe?.();
    clearInterval(this.scanTimer);
    const hasPendingReads = this.readScheduler.getPendingPaths().length > 0;
    this.definitionSync.close();
    this.readScheduler.close();
    this.flusher.close();
    await Promise.all([this.watcherQueue.add(async () => this.watcher?.close()), this.scanner.close()]);
    if (this.vaultLock.isHeld) {
      if (hasPendingReads) await sleep(READ_DEBOUNCE_MS);
      this.flusher.drainBacklog();
      this.homeNote.writeNote(false);
    }
    this.noteWriter.close();
    this.homeNote.close();
  }

  private dispatchRead(path: string): void {
    const folder = findDefinitionFolder(path);
    if (path === HOME_NOTE) this.readScheduler.runRead(path, () => this.homeNote.handleEdit());
    else if (folder) this.readScheduler.runRead(path, () => this.definitionSync.syncFolder(folder));
    else this.noteSync.syncFile(path);
  }

  private handleTypesChanged(): void {
    this.noteSync.clearReadCache();
    if (this.scanTimer)
      this.scanner.runFullScan().catch((error: unknown) => this.readScheduler.recordFailure(ROOT, error));
  }

  private handleCommit(commit: Commit | null): void {
    this.definitionSync.handleCommit(commit);
    if (!commit || commit.events.some(({ tag }) => tag !== 'Note' && tag !== 'Revision')) this.flusher.scheduleFlush();
    this.homeNote.handleCommit(commit);
  }

  private async scanVault(isFullScan: boolean): Promise<void> {
    if (!isMounted(this.vault)) return void (this.watchedDirectoryId = null);
    const wasRemounted = this.watchedDirectoryId !== this.getVaultDirectoryId();
    if (wasRemounted) await this.restartWatcher();
    if (isFullScan || wasRemounted) {
      this.definitionSync.syncAllFolders();
      this.homeNote.scheduleWrite();
      await this.scanner.runFullScan();
    } else this.scanner.runQuickScan();
    this.flusher.scheduleFlush();
  }

  private async restartWatcher(): Promise<void> {
    this.watchedDirectoryId = this.getVaultDirectoryId();
    const listener = {
      onChange: (path: string) => this.fileEventHandler.handleChange(path),
      onError: (error: unknown) =>
        this.log.warn(`Vault watcher failed, so edits may not be detected until the next scan: ${formatError(error)}`),
    };
    await this.watcherQueue.add(async () => {
      await this.watcher?.close();
      this.watcher = await this.createWatcher(this.vault, listener);
    });
  }

  private getVaultDirectoryId(): string | null {
    const stat = statPath(this.vault, '.');
    return stat ? `${stat.dev}-${stat.ino}` : null;
  }
}
