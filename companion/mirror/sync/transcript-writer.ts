import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapePropertyValue } from '../../../shared/markdown/escape';
import { setProperties } from '../../../shared/markdown/frontmatter';
import {
  formatContinuationLink,
  formatMessage,
  formatRunSummary,
  formatTranscriptHeading,
  formatTruncationNotice,
  getTranscriptPartId,
} from '../../../shared/notes/transcript';
import { formatLocalTime } from '../../../shared/time';
import { MIRROR, type NodeId, type Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { getKey } from '../../ontology/views/work-views';
import { createFile, statPath } from '../../vault/files';
import { TRANSCRIPT } from '../codecs';
import type { NoteBindings } from '../reconcile/note-bindings';
import { SyncthingHint } from '../storage/syncthing-hint';

/**
 * The minimum interval between appends for a running agent, because each write triggers a vault sync. The first append
 * after a pause is immediate.
 */
const WRITE_THROTTLE_MS = 1000;
const MAX_PART_BYTES = 100_000;
const MAX_PARTS = 10;
/** Limits the size of one write, so that heavy output does not delay a cancel. */
const MESSAGES_PER_WRITE = 1000;
/** The value of the `transcribed` field after the transcript has filled `MAX_PARTS` parts. */
const TRANSCRIPT_FULL = Number.MAX_SAFE_INTEGER;

/** Appends run messages to transcript notes. It never rewrites a transcript. */
export class TranscriptWriter {
  private readonly throttleTimers = new Map<NodeId, NodeJS.Timeout>();
  private readonly syncthingHint: SyncthingHint;

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly bindings: NoteBindings,
    private readonly onThrottleEnd: () => void,
  ) {
    this.syncthingHint = new SyncthingHint(vault);
  }

  /**
   * Returns the IDs of the running runs that were written within `WRITE_THROTTLE_MS`. A finished run is not throttled.
   */
  getThrottledRunIds(): Set<NodeId> {
    const runningIds =
      this.throttleTimers.size > 0 ? this.ontology.queryIds('AgentRun', { where: { state: 'running' } }) : [];
    return new Set(runningIds.filter((id) => this.throttleTimers.has(id)));
  }

  /** Appends up to `MESSAGES_PER_WRITE` messages of `run`. Returns true if more may remain. */
  writeTranscript(run: TypedNode<'AgentRun'>): boolean {
    const firstPartPath = this.bindings.resolveNotePath(run);
    const partPaths = firstPartPath === null ? [] : [firstPartPath, ...run.getList('transcript_parts')];
    const isDeleted =
      run.get(MIRROR.stamp) !== null && run.state !== 'running' && !statPath(this.vault, partPaths.at(-1) ?? '');
    let lastMessageId = firstPartPath === null || isDeleted ? TRANSCRIPT_FULL : (run.get('transcribed') ?? 0);
    const messages = this.ontology.queryColumns('AgentMessage', ['stream', 'kind', 'text'], {
      where: { run: run.id },
      after: lastMessageId,
      limit: MESSAGES_PER_WRITE,
    });

    let text = '';
    let remainingBytes = MAX_PART_BYTES - (statPath(this.vault, partPaths.at(-1) ?? '')?.size ?? 0);
    for (const [id, stream, kind, line] of messages) {
      const block = formatMessage({ stream: String(stream), kind: String(kind), text: String(line ?? '') });
      text += block;
      lastMessageId = id;
      if ((remainingBytes -= Buffer.byteLength(block)) > 0) continue;
      const nextPartPath =
        partPaths.length < MAX_PARTS ? `${firstPartPath?.replace(/\.md$/, '')} part ${partPaths.length + 1}.md` : null;
      this.appendText(
        run,
        partPaths,
        text +
          (nextPartPath
            ? formatContinuationLink(nextPartPath, partPaths.length + 1)
            : formatTruncationNotice(getKey(run))),
      );
      text = '';
      remainingBytes = MAX_PART_BYTES;
      if (nextPartPath === null) {
        lastMessageId = TRANSCRIPT_FULL;
        break;
      }
      partPaths.push(nextPartPath);
    }
    const hasMore = messages.length === MESSAGES_PER_WRITE && lastMessageId !== TRANSCRIPT_FULL;
    if (!hasMore && run.state !== 'running' && !run.get('transcript_ended')) text += formatFooter(run);
    if (partPaths.length > 0 && !isDeleted) this.appendText(run, partPaths, text);
    if (text && !hasMore) this.throttleRun(run.id);

    this.ontology.runTransaction(() => {
      const currentRun = this.ontology.requireNode(run.id);
      const isDirty = hasMore || currentRun.get('messages') !== run.get('messages') || currentRun.state !== run.state;
      const isEnded = (!hasMore && run.state !== 'running') || run.get('transcript_ended') || null;
      this.ontology.setFields(run.id, {
        transcribed: lastMessageId,
        transcript_parts: partPaths.slice(1),
        transcript_ended: isEnded,
        [MIRROR.stamp]: TRANSCRIPT,
        [MIRROR.dirty]: isDirty || null,
      });
    });
    return hasMore;
  }

  close(): void {
    for (const timer of this.throttleTimers.values()) clearTimeout(timer);
    this.throttleTimers.clear();
  }

  private appendText(run: TypedNode<'AgentRun'>, partPaths: readonly string[], text: string): void {
    const path = partPaths.at(-1) ?? '';
    const wasCreated =
      !statPath(this.vault, path) && createFile(this.vault, path, this.formatHeader(run, partPaths.length) + text);
    if (!wasCreated && text) appendFileSync(join(this.vault, path), text);
    if (run.state === 'running' && (wasCreated || text)) this.syncthingHint.recordAppend(path);
  }

  private formatHeader(run: TypedNode<'AgentRun'>, partNumber: number): string {
    const agent = run.get('agent') ?? '';
    return setProperties(formatTranscriptHeading(agent, run.get('attempt') ?? 1, partNumber), {
      errand_kind: TRANSCRIPT,
      errand_id: getTranscriptPartId(getKey(run), partNumber),
      errand_agent: escapePropertyValue(agent),
      errand_work_id: this.ontology.get(run.get('work'))?.get(MIRROR.id) ?? undefined,
      errand_started: formatLocalTime(run.get('started_at') ?? 0),
      'disabled rules': ['all'],
    });
  }

  private throttleRun(id: NodeId): void {
    clearTimeout(this.throttleTimers.get(id));
    const endThrottle = (): void => {
      this.throttleTimers.delete(id);
      this.onThrottleEnd();
    };
    this.throttleTimers.set(id, setTimeout(endThrottle, WRITE_THROTTLE_MS));
  }
}

export function formatFooter(run: TypedNode<'AgentRun'>): string {
  const seconds = ((run.get('finished_at') ?? 0) - (run.get('started_at') ?? 0)) / 1000;
  return formatRunSummary({
    state: run.state,
    summary: run.get('summary'),
    error: run.get('error'),
    seconds,
    tokens: run.get('tokens'),
    cost: run.get('cost'),
  });
}
