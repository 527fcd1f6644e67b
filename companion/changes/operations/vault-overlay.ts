import { getLinkKey, resolveLink } from '../../../shared/markdown/wikilinks';
import { extractAllLinks } from '../../formats/markdown';
import type { FileChange } from '../../vault/file-change';
import { readNote } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { readObsidianSettings, type ObsidianSettings } from '../../vault/obsidian-settings';

/** An in-memory copy-on-write view of the vault. It writes nothing to disk, and reads each file once. */
export class VaultOverlay {
  private readonly originalTexts = new Map<string, string | null>();
  private readonly writtenTexts = new Map<string, string | null>();
  /** Maps the destination of each move to the file's path on disk, in move order. */
  private readonly moveSources = new Map<string, string>();
  private readonly vacatedPaths = new Set<string>();
  /** The written paths, by link name. */
  private readonly writtenPathsByName = new Map<string, Set<string>>();
  private readonly linkNames = new Map<string, Set<string>>();
  private trackedChanges = new Map<string, FileChange>();
  private isIndexRefreshed = false;
  private unreadablePaths?: Set<string>;
  private settings?: ObsidianSettings;

  /** Files for which `isConcealed` returns true are treated as nonexistent. */
  constructor(
    private readonly index: NoteIndex,
    private readonly isConcealed: (path: string) => boolean = () => false,
  ) {}

  getSettings(): ObsidianSettings {
    return (this.settings ??= readObsidianSettings(this.index.vault));
  }

  readFile(path: string): string | null {
    return this.writtenTexts.has(path) ? (this.writtenTexts.get(path) ?? null) : this.readOriginal(path);
  }

  writeFile(path: string, text: string | null): void {
    const { from, before } = this.trackedChanges.get(path) ?? { from: null, before: this.readFile(path) };
    this.trackedChanges.set(path, { path, from, before, after: text });
    this.storeText(path, text);
  }

  /** Moves `from` to `to`. `to` must not exist, and a file may be moved only once. */
  moveFile(from: string, to: string): void {
    const text = this.readFile(from);
    if (this.readOriginal(from) !== null && !this.vacatedPaths.has(from)) this.moveSources.set(to, from);
    this.vacatedPaths.add(from);
    this.storeText(from, null);
    this.storeText(to, text);
    this.trackedChanges.set(to, { path: to, from, before: text, after: text });
  }

  isMoveDestination(path: string): boolean {
    return this.moveSources.has(path);
  }

  /** Runs `step`, and returns only the changes that it made. */
  trackChanges(step: () => void): FileChange[] {
    this.trackedChanges = new Map();
    step();
    return [...this.trackedChanges.values()].filter(({ from, before, after }) => from || before !== after);
  }

  /**
   * Returns all changes. Moves come first and in order, so that each destination is unused when its move is applied.
   */
  getChanges(): FileChange[] {
    const moves = [...this.moveSources].map(([path, from]) => ({
      ...{ path, from },
      ...{ before: this.readOriginal(from), after: this.readFile(path) },
    }));
    const otherChanges = [...this.writtenTexts]
      .filter(([path]) => !this.moveSources.has(path))
      .map(([path, after]) => ({ path, before: this.vacatedPaths.has(path) ? null : this.readOriginal(path), after }));
    return [...moves, ...otherChanges.filter(({ before, after }) => before !== after)];
  }

  /** Returns the readable indexed files that match `where`, plus every note written to the overlay. */
  findCandidatePaths(where: Parameters<NoteIndex['queryPaths']>[0]): string[] {
    const writtenPaths = [...this.writtenTexts.keys()].filter((path) => !path.startsWith('.'));
    const readablePaths = this.queryIndexedPaths(where).filter((path) => !this.getUnreadablePaths().has(path));
    return [...new Set([...readablePaths, ...writtenPaths])].filter((path) => this.writtenTexts.get(path) !== null);
  }

  /**
   * Returns the unreadable notes, which vault-wide changes skip. Show these paths only to the user, never to an agent.
   */
  getUnreadablePaths(): ReadonlySet<string> {
    return (this.unreadablePaths ??= new Set(this.queryIndexedPaths({ kind: 'unreadable' })));
  }

  /** Returns the notes that contain a link with the link name `name`, regardless of which file it resolves to. */
  findNotesLinkingTo(name: string): string[] {
    return this.findCandidatePaths({ link_names: name }).filter((path) => {
      const text = this.writtenTexts.get(path);
      if (typeof text !== 'string') return true;
      const names = this.linkNames.getOrInsertComputed(
        path,
        () => new Set(extractAllLinks(text).map(({ target }) => getLinkKey(target))),
      );
      return names.has(name);
    });
  }

  /** Returns the files that the link `target` in the note `from` can resolve to, best match first. */
  resolveTarget(target: string, from: string): string[] {
    const name = getLinkKey(target);
    const sameNamePaths = new Set([...this.queryIndexedPaths({ name }), ...(this.writtenPathsByName.get(name) ?? [])]);
    return resolveLink(
      target,
      from,
      [...sameNamePaths].filter((path) => this.writtenTexts.get(path) !== null),
    );
  }

  private storeText(path: string, text: string | null): void {
    this.writtenTexts.set(path, text);
    this.linkNames.delete(path);
    if (!path.startsWith('.')) this.writtenPathsByName.getOrInsertComputed(getLinkKey(path), () => new Set()).add(path);
  }

  private queryIndexedPaths(where: Parameters<NoteIndex['queryPaths']>[0]): string[] {
    if (!this.isIndexRefreshed) this.index.refreshSync();
    this.isIndexRefreshed = true;
    return this.index.queryPaths(where).filter((path) => !this.isConcealed(path));
  }

  private readOriginal(path: string): string | null {
    return this.originalTexts.getOrInsertComputed(path, () =>
      this.isConcealed(path) ? null : readNote(this.index.vault, path),
    );
  }
}
