import { ROOT } from '../../../shared/paths';
import { MIRROR, type NodeId, type Ontology } from '../../ontology/ontology';
import { isMounted } from '../../vault/files';
import { getCodec } from '../codecs';
import type { NoteBindings } from '../reconcile/note-bindings';
import type { NoteSync } from './note-sync';
import type { ReadScheduler } from './read-scheduler';
import { TranscriptWriter } from './transcript-writer';

/** The time for which the mirror may block the event loop before it yields. */
export const SLICE_MS = 8;
const DRAIN_TIMEOUT_MS = 10_000;
const PAGE_SIZE = 200;

/** The entry point of a write: passes each dirty node to `NoteSync`, or to `TranscriptWriter` for a run. */
export class Flusher {
  isScheduled = false;
  private isClosed = false;
  private readonly transcriptWriter: TranscriptWriter;

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly bindings: NoteBindings,
    private readonly noteSync: NoteSync,
    private readonly readScheduler: ReadScheduler,
  ) {
    this.transcriptWriter = new TranscriptWriter(ontology, vault, bindings, () => this.scheduleFlush());
  }

  scheduleFlush(): void {
    if (this.isScheduled || this.isClosed) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      if (!this.isClosed) this.readScheduler.runWithRetry(ROOT, () => this.flushTimeSlice() && this.scheduleFlush());
    });
  }

  close(): void {
    this.isClosed = true;
    this.transcriptWriter.close();
  }

  /**
   * Synchronously flushes the remaining dirty nodes after `close`. Nodes not flushed within `DRAIN_TIMEOUT_MS` stay
   * dirty until the next start.
   */
  drainBacklog(): void {
    for (const deadline = performance.now() + DRAIN_TIMEOUT_MS; this.flushTimeSlice() && performance.now() < deadline;);
    this.transcriptWriter.close();
  }

  /** Flushes dirty nodes for about `SLICE_MS`. Returns true if any node was flushed. */
  private flushTimeSlice(): boolean {
    const deadline = performance.now() + SLICE_MS;
    const throttledRunIds = this.transcriptWriter.getThrottledRunIds();
    let hasProgress = false;
    for (const id of this.iterateDirtyIds()) {
      if (throttledRunIds.has(id)) continue;
      if (!isMounted(this.vault)) return false;
      if (this.flushNode(id)) hasProgress = true;
      if (hasProgress && performance.now() > deadline) break;
    }
    return hasProgress;
  }

  private *iterateDirtyIds(): Generator<NodeId> {
    for (const { name } of this.bindings.getMirroredTypes()) {
      for (let afterId: NodeId | undefined = 0; afterId !== undefined;) {
        const ids: NodeId[] = this.ontology.queryIds(name, {
          where: { [MIRROR.dirty]: true },
          after: afterId,
          limit: PAGE_SIZE,
        });
        yield* ids;
        afterId = ids[PAGE_SIZE - 1];
      }
    }
  }

  /** Flushes node `id`. Returns true if that wrote to the store without an error. */
  private flushNode(id: NodeId): boolean {
    const node = this.ontology.get(id);
    if (!node) return false;
    const type = this.ontology.getType(node.tag);
    const shouldRecreateNote =
      node.get(MIRROR.note) === null &&
      node.get(MIRROR.id) !== null &&
      getCodec(type).activeStates.includes(node.state);
    const path = shouldRecreateNote ? this.bindings.allocatePath(node) : this.bindings.resolveNotePath(node);
    if (path === null) return Boolean(this.ontology.setFields(id, { [MIRROR.dirty]: null }));
    if (this.readScheduler.isScheduled(path) || (this.isClosed && this.readScheduler.hasFailed(path))) return false;

    const cursor = this.ontology.getCursor();
    this.readScheduler.runWithRetry(path, () => {
      const currentNode = this.ontology.requireNode(id);
      if (currentNode.is('AgentRun')) this.transcriptWriter.writeTranscript(currentNode);
      else this.noteSync.syncNode(currentNode, path, { canDefer: !this.isClosed });
    });
    return this.ontology.getCursor() !== cursor && !this.readScheduler.hasFailed(path);
  }
}
