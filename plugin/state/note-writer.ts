import { MarkdownView, Notice, type App, type TFile } from 'obsidian';
import PQueue from 'p-queue';
import { ErrandError, formatError } from '../../shared/error';
import { assertChangesMatch, setControl } from '../../shared/notes/control-edits';
import type { ControlName } from '../../shared/notes/controls';
import type { NewNote } from '../../shared/notes/new-note';
import type { ParsedChange } from '../../shared/notes/proposal';
import type { NoteCache } from './note-cache';
import type { NoteSummary } from './note-summary';

/** Serializes all vault writes of the plugin, so that unchecking a change is written before a subsequent approval. */
export class NoteWriter {
  private readonly writeQueue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly app: App,
    private readonly noteCache: NoteCache,
  ) {}

  /**
   * Checks `control` in the note. If `expectedChanges` is provided, the write fails unless the note's changes equal it.
   */
  submitDecision(
    entry: NoteSummary,
    control: ControlName,
    expectedChanges?: readonly ParsedChange[],
  ): Promise<boolean> {
    return this.editNote(entry, (text) => {
      if (expectedChanges) assertChangesMatch(text, expectedChanges);
      return entry.kind ? setControl(text, entry.kind, control) : text;
    });
  }

  /** Applies `transformText` to the note. Returns true on success; on failure, displays a notice and returns false. */
  editNote(entry: NoteSummary, transformText: (text: string) => string): Promise<boolean> {
    return this.enqueueWrite(async () => {
      const file = this.requireFile(entry);
      await this.saveEditors(file);
      await this.app.vault.process(file, transformText);
    });
  }

  createNote({ path, text }: NewNote): Promise<boolean> {
    return this.enqueueWrite(async () => {
      const { vault } = this.app;
      const folder = path.slice(0, path.lastIndexOf('/'));
      if (vault.getAbstractFileByPath(path))
        throw new ErrandError('exists', `Cannot create ${path}: the file already exists.`);
      if (!vault.getFolderByPath(folder)) await vault.createFolder(folder);
      await vault.create(path, text);
    });
  }

  /**
   * Reads a note after the pending writes finish. Returns null if the file is missing, as it is during a replacement.
   */
  async readNote({ path }: NoteSummary): Promise<string | null> {
    await this.writeQueue.onIdle();
    const file = this.app.vault.getFileByPath(path);
    return file && this.app.vault.cachedRead(file).catch(() => null);
  }

  /**
   * Saves the open editors of `file`. Obsidian debounces saves by two seconds, so an unchecked change may be unsaved.
   */
  async saveEditors(file: TFile): Promise<void> {
    for (const { view } of this.app.workspace.getLeavesOfType('markdown'))
      if (view instanceof MarkdownView && view.file === file) await view.save();
  }

  private requireFile(entry: NoteSummary): TFile {
    const file = this.app.vault.getFileByPath(this.noteCache.findEntry(entry)?.path ?? '');
    if (!file) throw new ErrandError('gone', `Cannot write ${entry.path}: the file no longer exists.`);
    return file;
  }

  private enqueueWrite(performWrite: () => Promise<void>): Promise<boolean> {
    return this.writeQueue.add(async () => {
      try {
        if (this.noteCache.companionStatus.status === 'newer')
          throw new ErrandError(
            'newer',
            'Cannot write the note: this plugin is older than the companion.',
            'Update the plugin, or use the checkbox in the note.',
          );
        await performWrite();
        return true;
      } catch (error) {
        new Notice(formatError(error));
        return false;
      }
    });
  }
}
