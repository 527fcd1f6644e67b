import { EventEmitter } from 'node:events';
import { getProperty, parseProperties, setProperties, splitNote } from '../../shared/markdown/frontmatter';
import { DEFINITION_FOLDERS, findDefinitionFolder, FOLDERS, isInFolder } from '../../shared/paths';
import { formatLocalTime } from '../../shared/time';
import { syncAgents } from '../agents/sync-agents';
import type { AppPaths } from '../config/app-paths';
import { syncRuleNotes } from '../extensions/rule-notes';
import type { Commit, Ontology } from '../ontology/ontology';
import { createThrottle } from '../process/throttle';
import { getFileAgeMs, readNote } from '../vault/files';
import type { GeneratedNoteWriter } from './storage/generated-note-writer';
import type { NoteProblemRegistry } from './storage/note-problems';
import type { ProblemWriter } from './storage/problem-writer';
import type { ReadScheduler } from './sync/read-scheduler';

/** The supertags whose changes can affect the status shown in a definition note. */
const WATCHED_TAGS = ['Agent', 'Provider', 'Extension', 'RuleSource'];

/** A note is written only after it has been unmodified for this long, because the user may be typing. */
const TYPING_DEBOUNCE_MS = 2000;
const COMMIT_THROTTLE_MS = 100;

/** Loads agent and rule notes, one folder at a time. Writes to a note only to show a problem or the next run time. */
export class DefinitionNoteSync extends EventEmitter<{ typesChanged: [] }> {
  private readonly throttledSync = createThrottle(() => this.syncIfNodesChanged(), COMMIT_THROTTLE_MS);
  private lastSignature = '';
  private ruleSourceIds = '';

  constructor(
    private readonly ontology: Ontology,
    private readonly appPaths: AppPaths,
    private readonly noteWriter: GeneratedNoteWriter,
    private readonly problemRegistry: NoteProblemRegistry,
    private readonly problemWriter: ProblemWriter,
    private readonly readScheduler: ReadScheduler,
  ) {
    super();
  }

  syncAllFolders(): void {
    for (const folder of DEFINITION_FOLDERS) this.syncFolder(folder);
  }

  syncFolder(folder: string): void {
    const { ontology, appPaths } = this;
    this.readScheduler.runWithRetry(folder, () => {
      const problems =
        folder === FOLDERS.rules ? syncRuleNotes(ontology, appPaths.vault) : syncAgents(ontology, appPaths);
      for (const [path] of this.problemRegistry.getEntries())
        if (findDefinitionFolder(path) === folder && !problems.has(path)) this.problemRegistry.set(path, null);
      for (const [path, problem] of problems)
        this.readScheduler.runWithRetry(path, () => this.writeNoteStatus(path, problem));
      if (this.ruleSourceIds !== (this.ruleSourceIds = ontology.queryIds('RuleSource').join()))
        this.emit('typesChanged');
    });
  }

  handleCommit(commit: Commit | null): void {
    if (!commit || commit.events.some(({ tag }) => WATCHED_TAGS.includes(tag))) this.throttledSync.schedule();
  }

  close(): void {
    this.throttledSync.cancel();
  }

  private syncIfNodesChanged(): void {
    const { ontology } = this;
    const signature = JSON.stringify([
      ontology.queryColumns('Agent', ['due']),
      ontology.queryIds('Provider'),
      ontology.queryColumns('Extension', ['stamp']),
      ontology.queryColumns('RuleSource', ['problem']),
    ]);
    if (this.lastSignature !== (this.lastSignature = signature)) this.syncAllFolders();
  }

  private writeNoteStatus(path: string, problem: string | null): void {
    const text = problem === null && isInFolder(path, FOLDERS.agents) ? readNote(this.appPaths.vault, path) : null;
    const updatedText = text === null ? null : this.setNextRunProperty(path, text);
    const remainingDelayMs = TYPING_DEBOUNCE_MS - getFileAgeMs(this.appPaths.vault, path);
    if (remainingDelayMs > 0 && (updatedText !== text || (problem ?? this.problemRegistry.get(path)) !== null))
      return this.readScheduler.scheduleRead(path, remainingDelayMs);
    if (updatedText !== null && updatedText !== text) this.noteWriter.replaceNote(path, text, updatedText);
    this.problemWriter.writeProblem(path, problem);
  }

  /**
   * Returns `text` with `errand_next_run` updated. Times are compared to the minute, because Obsidian's editor drops
   * the seconds.
   */
  private setNextRunProperty(path: string, text: string): string {
    const due = this.ontology.queryFirst('Agent', { where: { due: {}, path } })?.get('due');
    const expectedTime = typeof due === 'number' ? formatLocalTime(due) : undefined;
    const renderedTime = getProperty(parseProperties(splitNote(text).yaml), 'errand_next_run');
    const isUpToDate =
      typeof renderedTime === 'string'
        ? renderedTime.slice(0, 16) === expectedTime?.slice(0, 16)
        : expectedTime === undefined;
    return isUpToDate ? text : setProperties(text, { errand_next_run: expectedTime });
  }
}
