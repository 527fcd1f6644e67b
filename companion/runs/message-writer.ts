import type { Logger } from '../config/log';
import { toErrorInfo } from '../ontology/errors';
import type { NodeId, Ontology } from '../ontology/ontology';
import type { AgentMessage } from '../providers/adapter';

/**
 * Maximum lines per run in one commit. It blocks the event loop for a few milliseconds, so high-volume output cannot
 * delay a cancellation.
 */
const LINES_PER_COMMIT = 800;
const RETRY_DELAY_MS = 1000;

interface Backlog {
  readonly messages: AgentMessage[];
  readonly committed: PromiseWithResolvers<void>;
}

/**
 * Writes the AgentMessage nodes of all runs in this process. Runs are served round-robin, and short backlogs have
 * priority.
 */
export class MessageWriter {
  private readonly backlogs = new Map<NodeId<'AgentRun'>, Backlog>();
  private isCommitScheduled = false;

  constructor(
    private readonly ontology: Ontology,
    private readonly logger: Logger,
  ) {}

  enqueueMessage(runId: NodeId<'AgentRun'>, message: AgentMessage): void {
    this.backlogs
      .getOrInsertComputed(runId, () => ({ messages: [], committed: Promise.withResolvers() }))
      .messages.push(message);
    if (!this.isCommitScheduled) setImmediate(() => this.commitBatch());
    this.isCommitScheduled = true;
  }

  waitUntilStored(runId: NodeId<'AgentRun'>): Promise<void> {
    return this.backlogs.get(runId)?.committed.promise ?? Promise.resolve();
  }

  private commitBatch(): void {
    // Always include the oldest backlog. Also include those with at most 20 messages, so that they do not wait behind
    // large ones.
    const selectedBacklogs = [...this.backlogs]
      .filter(([, { messages }], index) => index === 0 || messages.length <= 20)
      .slice(0, 100);
    try {
      this.ontology.runTransaction(() =>
        selectedBacklogs.forEach(([runId, { messages }]) =>
          this.insertMessages(runId, messages.slice(0, LINES_PER_COMMIT)),
        ),
      );
    } catch (error) {
      this.logger.warn(
        `Failed to store agent output. It stays buffered, retrying in ${RETRY_DELAY_MS / 1000} s: ${toErrorInfo(error).message}`,
      );
      setTimeout(() => this.commitBatch(), RETRY_DELAY_MS);
      return;
    }
    for (const [runId, backlog] of selectedBacklogs) {
      backlog.messages.splice(0, LINES_PER_COMMIT);
      this.backlogs.delete(runId);
      if (backlog.messages.length > 0) this.backlogs.set(runId, backlog);
      else backlog.committed.resolve();
    }
    this.isCommitScheduled = this.backlogs.size > 0;
    if (this.isCommitScheduled) setImmediate(() => this.commitBatch());
  }

  private insertMessages(runId: NodeId<'AgentRun'>, messages: readonly AgentMessage[]): void {
    let seq = this.ontology.requireNode(runId).get('messages') ?? 0;
    for (const { stream, kind, text } of messages)
      this.ontology.createNode('AgentMessage', { run: runId, seq: ++seq, stream, kind, text });
    this.ontology.setFields(runId, { messages: seq });
  }
}
