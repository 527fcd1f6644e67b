import { setImmediate as yieldEventLoop } from 'node:timers/promises';
import { formatError } from '../../shared/error';
import { createPathMatcher } from '../access/path-matcher';
import { createDefaultAccessPolicy } from '../access/private-list';
import { ReadFilter } from '../access/read-filter';
import type { AppPaths } from '../config/app-paths';
import { readConfig } from '../config/config';
import type { Logger } from '../config/log';
import type { GraphEvent, NodeId, Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { isRecordId } from '../ontology/views/work-views';
import { hashText, statPath } from '../vault/files';
import { getSourceHash } from '../vault/mirror-writes';
import { NoteIndex } from '../vault/note-index';

const NOTES_PER_BATCH = 100;
const RETRY_INTERVAL_MS = 5000;
const WATCHED_FIELDS = ['hash', 'path', 'missing'];

interface AgentWatch {
  readonly agent: TypedNode<'Agent'>;
  isWatched(note: TypedNode<'Note'>): boolean;
}

/** Reports changes of watched notes to the rules, which decide whether and when an agent runs. */
export class NoteWatchTrigger {
  private readonly pendingNoteIds = new Set<NodeId<'Note'>>();
  private cursor: number;
  private drainPromise: Promise<void> | null = null;
  private isStopped = false;
  private readonly unsubscribe: () => void;
  private readonly retryTimer: NodeJS.Timeout;

  constructor(
    private readonly ontology: Ontology,
    private readonly appPaths: AppPaths,
    private readonly logger: Logger,
  ) {
    this.cursor = ontology.getCursor();
    this.unsubscribe = ontology.onCommit((commit) => this.handleEvents(commit?.events ?? this.readExternalEvents()));
    this.retryTimer = setInterval(() => this.handleEvents([]), RETRY_INTERVAL_MS).unref();
    this.recheckAllNotes();
  }

  /**
   * Rechecks every note. Called at startup, because another process may have indexed a change, and when the private
   * list changes.
   */
  recheckAllNotes(): void {
    this.enqueueAllNotes();
    this.handleEvents([]);
  }

  get isIdle(): boolean {
    return this.drainPromise === null;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.unsubscribe();
    clearInterval(this.retryTimer);
    await this.drainPromise;
  }

  private readExternalEvents(): GraphEvent[] {
    const previousCursor = this.cursor;
    this.cursor = this.ontology.getCursor();
    return this.hasWatchingAgents() ? this.ontology.readEventsAfter(previousCursor, this.cursor - previousCursor) : [];
  }

  private hasWatchingAgents(): boolean {
    return this.ontology.queryIds('Agent', { where: { watching_since: {} }, limit: 1 }).length > 0;
  }

  private handleEvents(events: readonly GraphEvent[]): void {
    if (events.some(({ name }) => name === 'watching_since')) this.enqueueAllNotes();
    const noteEvents = events.filter(
      ({ tag, name }) => tag === 'Note' && (name === undefined || WATCHED_FIELDS.includes(name)),
    );
    if (noteEvents.length > 0 && this.hasWatchingAgents())
      for (const { node } of noteEvents) this.pendingNoteIds.add(node as NodeId<'Note'>);
    if (this.pendingNoteIds.size > 0) this.drainPromise ??= this.drainPendingNotes();
  }

  private enqueueAllNotes(): void {
    const noteIds = this.hasWatchingAgents()
      ? this.ontology.queryIds('Note')
      : this.ontology.queryNodes('Sighting').map((watchState) => watchState.get('note') ?? 0);
    for (const id of noteIds) this.pendingNoteIds.add(id);
  }

  private async drainPendingNotes(): Promise<void> {
    try {
      for (await yieldEventLoop(); this.pendingNoteIds.size > 0 && !this.isStopped; await yieldEventLoop()) {
        const agentWatches = this.loadAgentWatches();
        const batch: NodeId<'Note'>[] = [];
        for (const id of this.pendingNoteIds) if (batch.push(id) === NOTES_PER_BATCH) break;
        this.ontology.runTransaction(() => batch.forEach((id) => this.updateWatchState(id, agentWatches)), 'watch');
        for (const id of batch) this.pendingNoteIds.delete(id);
      }
    } catch (error) {
      this.logger.warn(
        `Failed to check watched notes. Retrying within ${RETRY_INTERVAL_MS / 1000} s: ${formatError(error)}`,
      );
    }
    this.drainPromise = null;
  }

  private loadAgentWatches(): AgentWatch[] {
    const index = new NoteIndex(this.ontology, this.appPaths.vault);
    const readFilter = new ReadFilter(
      this.ontology,
      index,
      createDefaultAccessPolicy(index, readConfig(this.appPaths).private),
    );
    return this.ontology.queryNodes('Agent', { where: { watching_since: {} } }).map((agent) => {
      const matchesWatch = createPathMatcher(agent.getList('watch'));
      const isWatched = (note: TypedNode<'Note'>): boolean => {
        const [path, tags, errandId] = [note.get('path'), note.getList('tags'), note.get('errand_id')];
        return (
          note.get('kind') === 'note' &&
          !note.get('missing') &&
          (errandId === null || isRecordId(errandId)) &&
          matchesWatch(path, tags, note.getList('privacy_tags')) &&
          !readFilter.isPrivateFile(note)
        );
      };
      return { agent, isWatched };
    });
  }

  private updateWatchState(noteId: NodeId<'Note'>, agentWatches: readonly AgentWatch[]): void {
    const { ontology } = this;
    const note = ontology.get(noteId);
    if (!note) return;
    const watchingAgents = agentWatches.filter((agentWatch) => agentWatch.isWatched(note)).map(({ agent }) => agent);
    for (const watchState of ontology.queryNodes('Sighting', { where: { note: noteId } })) {
      if (!watchingAgents.some((agent) => agent.id === watchState.get('agent')))
        ontology.setFields(watchState.id, { due: null, ready_for: null, hash: null });
    }
    const sourceHash = getSourceHash(ontology, note.get('hash') ?? '');
    const hash = sourceHash ?? note.get('hash');
    for (const agent of watchingAgents) {
      const watchState = ontology.upsertNode('Sighting', `${agent.id} ${noteId}`, { agent: agent.id, note: noteId });
      if (watchState.get('hash') === hash) continue;
      // Use ctime, because sync tools preserve a file's original mtime.
      const changedAt = statPath(this.appPaths.vault, note.get('path'))?.ctimeMs ?? 0;
      ontology.runAction('record-note-change', watchState.id, {
        hash,
        is_external_change:
          changedAt >= (agent.get('watching_since') ?? 0) && !this.isWrittenByErrand(note, sourceHash),
      });
    }
  }

  private isWrittenByErrand(note: TypedNode<'Note'>, sourceHash: string | null): boolean {
    const writtenText =
      this.ontology.queryFirst('Write', { where: { path: note.get('path') }, descending: true })?.get('after') ?? null;
    return sourceHash === null || (writtenText !== null && hashText(writtenText) === sourceHash);
  }
}
