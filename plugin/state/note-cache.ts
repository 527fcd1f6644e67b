import { Component, debounce, TFile, type App, type CachedMetadata } from 'obsidian';
import type { Properties } from '../../shared/markdown/frontmatter';
import { HOME_NOTE, normalizeName } from '../../shared/paths';
import { readCompanionStatus, type CompanionStatus } from './companion-status';
import { parseNoteSummary, toText, type NoteSummary } from './note-summary';
import { groupBySection, type Sections } from './sections';

/** Sync delivers notes in bursts. Debouncing renders each burst once. */
const NOTIFY_DEBOUNCE_MS = 30;
/** Some state depends only on time: a pending control becomes overdue, and a heartbeat becomes stale. */
const REFRESH_INTERVAL_MS = 10_000;
/** The companion replaces a note by first renaming it to a backup, which can appear as a deletion. */
const DELETE_DEBOUNCE_MS = 1000;
const DISMISSED_STORAGE_KEY = 'errand-dismissed';
const MAX_DISMISSALS = 500;

/**
 * An index of Errand notes, built from Obsidian's metadata cache. It reads no files, and is updated by events after the
 * initial scan.
 */
export class NoteCache extends Component {
  /** False until the initial scan. Until then, an empty cache does not imply that the vault has no Errand notes. */
  isReady = false;
  private readonly entriesByPath = new Map<string, NoteSummary>();
  /** Transcript files by `errand_id`. Obsidian updates a `TFile` in place when it is renamed. */
  private readonly transcriptParts = new Map<string, TFile>();
  private readonly listeners = new Set<() => void>();
  private homeProperties: Properties | null = null;
  private cachedSections: Sections | null = null;
  private readonly notifyListeners = debounce(
    () => this.listeners.forEach((listener) => listener()),
    NOTIFY_DEBOUNCE_MS,
    false,
  );

  private readonly scheduleCleanup = debounce(() => this.removeMissingEntries(), DELETE_DEBOUNCE_MS, false);

  constructor(private readonly app: App) {
    super();
  }

  /** Must be called after the layout is ready, because the vault emits an event for every file before then. */
  start(): void {
    const { metadataCache, vault } = this.app;
    this.registerEvent(metadataCache.on('changed', (file, _, cache) => this.indexFile(file, cache)));
    this.registerEvent(vault.on('delete', () => this.scheduleCleanup()));
    this.registerEvent(
      vault.on('rename', (file, oldPath) => {
        this.removeEntry(oldPath);
        if (file instanceof TFile) this.indexFile(file, metadataCache.getFileCache(file));
      }),
    );
    // Rescan once, because the metadata cache may still be loading during the initial scan.
    const resolvedEventRef = metadataCache.on('resolved', () => {
      metadataCache.offref(resolvedEventRef);
      this.scanVault();
    });
    this.registerEvent(resolvedEventRef);
    this.registerInterval(window.setInterval(() => this.invalidateSections(), REFRESH_INTERVAL_MS));
    this.register(() => [this.notifyListeners, this.scheduleCleanup].forEach((pending) => pending.cancel()));
    this.scanVault();
  }

  /** Calls `listener` after every change until `component` is unloaded. */
  addListener(component: Component, listener: () => void): void {
    this.listeners.add(listener);
    component.register(() => this.listeners.delete(listener));
  }

  get entries(): Iterable<NoteSummary> {
    return this.entriesByPath.values();
  }

  get sections(): Sections {
    return (this.cachedSections ??= groupBySection(this.entries, new Set(this.dismissedKeys), Date.now()));
  }

  get companionStatus(): CompanionStatus {
    return readCompanionStatus(this.homeProperties, Date.now());
  }

  getByPath(path: string | undefined): NoteSummary | undefined {
    return this.entriesByPath.get(path ?? '');
  }

  /** Returns the entry at `path`, or the entry with `id` if the note was moved. */
  findEntry({ path, id }: { path: string; id: string }): NoteSummary | undefined {
    const entryAtPath = this.getByPath(path);
    if (!id) return entryAtPath;
    const isExistingMatch = (entry: NoteSummary): boolean =>
      entry.id === id && this.app.vault.getFileByPath(entry.path) !== null;
    if (entryAtPath && isExistingMatch(entryAtPath)) return entryAtPath;
    return (
      [...this.entries].find((entry) => isExistingMatch(entry) && !entry.isIgnored) ??
      (entryAtPath?.id === id ? entryAtPath : undefined)
    );
  }

  resolveFile(link: string | null, sourcePath: string): TFile | null {
    return link ? this.app.metadataCache.getFirstLinkpathDest(link, sourcePath) : null;
  }

  findTranscriptPart(partId: string): TFile | null {
    return this.app.vault.getFileByPath(this.transcriptParts.get(partId)?.path ?? '');
  }

  resolveEntry(link: string | null, sourceEntry: NoteSummary): NoteSummary | undefined {
    return this.getByPath(this.resolveFile(link, sourceEntry.path)?.path);
  }

  findPendingProposals(path: string): NoteSummary[] {
    const target = normalizeName(path);
    return this.sections.waiting.filter(({ targetPaths }) => targetPaths.includes(target));
  }

  /** Hides a failure from "Needs attention" on this device until the work fails again. */
  dismissFailure({ id, finished }: NoteSummary): void {
    this.app.saveLocalStorage(
      DISMISSED_STORAGE_KEY,
      [...this.dismissedKeys, `${id} ${finished}`].slice(-MAX_DISMISSALS),
    );
    this.invalidateSections();
  }

  invalidateSections(): void {
    this.cachedSections = null;
    this.notifyListeners();
  }

  private get dismissedKeys(): string[] {
    const stored: unknown = this.app.loadLocalStorage(DISMISSED_STORAGE_KEY);
    return Array.isArray(stored) ? stored.map(String) : [];
  }

  private scanVault(): void {
    this.entriesByPath.clear();
    this.homeProperties = null;
    for (const file of this.app.vault.getMarkdownFiles())
      this.indexFile(file, this.app.metadataCache.getFileCache(file));
    this.isReady = true;
    this.invalidateSections();
  }

  private indexFile(file: TFile, cache: CachedMetadata | null): void {
    const { path, stat } = file;
    const properties = cache?.frontmatter ?? {};
    if (properties.errand_kind === 'transcript') this.transcriptParts.set(toText(properties.errand_id), file);
    const entry = parseNoteSummary(path, stat.mtime, properties);
    this.removeEntry(path);
    if (entry) this.entriesByPath.set(path, entry);
    if (path === HOME_NOTE && properties.errand_kind === 'home') this.homeProperties = properties;
    if (entry) this.invalidateSections();
    else if (properties.errand_kind) this.notifyListeners();
  }

  private removeMissingEntries(): void {
    for (const path of [HOME_NOTE, ...this.entriesByPath.keys()])
      if (!this.app.vault.getFileByPath(path)) this.removeEntry(path);
  }

  private removeEntry(path: string): void {
    if (path === HOME_NOTE) this.homeProperties = null;
    if (this.entriesByPath.delete(path) || path === HOME_NOTE) this.invalidateSections();
  }
}
