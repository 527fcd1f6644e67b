import { ErrandError, formatError } from '../../shared/error';
import type { Logger } from '../config/log';
import { isStoreFailure, toErrorInfo } from '../ontology/errors';
import { VAULT_LANE, type JobHandler, type JobResult } from '../ontology/job';
import type { Commit, NodeId, Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { selectClaimableItems } from './queue';
import { formatLeaseOwner, LeaseRecovery, SWEEPS_PER_LEASE } from './recovery';

export interface WorkerOptions {
  /** The ID of this process, in the format that `isAlive` accepts. */
  readonly id: string;
  /** The allowed handlers, by name. Only a worker with an `apply` handler claims items in `VAULT_LANE`. */
  readonly handlers: ReadonlyMap<string, JobHandler>;
  readonly getConcurrency: () => number;
  readonly leaseMs: number;
  readonly log: Logger;
}

interface Claim {
  readonly id: NodeId<'WorkItem'>;
  readonly owner: string;
  readonly isVaultLane: boolean;
  readonly controller: AbortController;
}

const RETRY_MS = 1000;
const SWEEPS_PER_RENEWAL = 3;

/** Claims WorkItems under leases, runs their handlers, and commits a result only while it holds the lease. */
export class Worker {
  private readonly claims = new Map<string, Claim>();
  private finishedJobs: { claim: Claim; result: JobResult }[] = [];
  private readonly leaseRecovery: LeaseRecovery;
  private claimCount = 0;
  private sweepCount = 0;
  private isScheduled = false;
  private isStopping = false;
  private timer: NodeJS.Timeout | undefined;
  private sweepTimer: NodeJS.Timeout | undefined;
  private lastError: string | null = null;
  /** Resolves when `stop` has been called and the last claim has been released. */
  private readonly drained = Promise.withResolvers<void>();
  private unsubscribe: (() => void) | undefined;

  constructor(
    private readonly ontology: Ontology,
    private readonly options: WorkerOptions,
  ) {
    this.leaseRecovery = new LeaseRecovery(ontology, options.id);
  }

  async start(): Promise<void> {
    await this.leaseRecovery.killOrphans();
    await this.leaseRecovery.sweepLeases();
    this.unsubscribe = this.ontology.onCommit((commit) => this.handleCommit(commit));
    this.sweepTimer = setInterval(() => this.runSweep(), this.options.leaseMs / SWEEPS_PER_LEASE);
    this.runIteration();
  }

  /** Aborts the running handlers and releases their items. A result that is already complete is committed. */
  async stop(): Promise<void> {
    this.isStopping = true;
    for (const { controller } of this.claims.values()) controller.abort();
    if (this.claims.size > 0) await this.drained.promise;
    this.unsubscribe?.();
    clearInterval(this.sweepTimer);
    clearTimeout(this.timer);
  }

  private handleCommit(commit: Commit | null): void {
    if (
      commit &&
      commit.events.every(
        ({ tag, name }) => tag === 'AgentMessage' || tag === 'Note' || name === 'messages' || name === 'lease_until',
      )
    )
      return;
    if (!commit || commit.events.some(({ type, value }) => type === 'entered' && value === 'cancelled'))
      this.abortLostClaims();
    this.scheduleIteration();
  }

  private abortLostClaims(): void {
    if (this.claims.size === 0) return;
    const ownerRange = { above: `${this.options.id}#`, atMost: `${this.options.id}$` };
    const heldLeases = new Set(
      this.ontology.queryColumns('WorkItem', ['owner'], { where: { owner: ownerRange } }).map(([, owner]) => owner),
    );
    for (const { owner, controller } of this.claims.values()) if (!heldLeases.has(owner)) controller.abort();
  }

  private scheduleIteration(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => this.runIteration());
  }

  /** Commits all finished results and claims items for all free slots, in one transaction. */
  private runIteration(): void {
    this.isScheduled = false;
    if (this.isStopping && this.claims.size === 0) return;
    clearTimeout(this.timer);
    const { finishedJobs } = this;
    try {
      const nextDueAt = this.ontology.fireDueTimers();
      if (nextDueAt !== null)
        this.timer = setTimeout(
          () => this.scheduleIteration(),
          Math.min(nextDueAt - this.ontology.now(), this.options.leaseMs),
        );
      if (finishedJobs.length === 0 && this.selectClaimableIds([]).length === 0) return;
      const claimedItems = this.ontology.runTransaction(() => {
        for (const entry of finishedJobs) this.commitResultOrMarkFailed(entry);
        return this.selectClaimableIds(finishedJobs.map(({ claim }) => claim)).flatMap(
          (id) => this.claimItem(id) ?? [],
        );
      });
      this.finishedJobs = [];
      this.logStoreHealth(null);
      for (const { claim } of finishedJobs) this.claims.delete(claim.owner);
      for (const item of claimedItems) void this.runJob(item);
      if (this.isStopping && this.claims.size === 0) this.drained.resolve();
    } catch (error) {
      this.logStoreHealth(error);
      this.timer = setTimeout(() => this.scheduleIteration(), RETRY_MS);
    }
  }

  private selectClaimableIds(finishedClaims: readonly Claim[]): NodeId<'WorkItem'>[] {
    if (this.isStopping) return [];
    const vaultClaimCount =
      [...this.claims.values()].filter(({ isVaultLane }) => isVaultLane).length -
      finishedClaims.filter(({ isVaultLane }) => isVaultLane).length;
    const usedSlots = this.claims.size - finishedClaims.length - vaultClaimCount;
    return selectClaimableItems(this.ontology, {
      freeSlots: this.options.getConcurrency() - usedSlots,
      isVaultSlotFree: vaultClaimCount === 0 && this.options.handlers.has('apply'),
    });
  }

  /** Claims item `id` and returns its node, or null if a budget rule put it on hold. */
  private claimItem(id: NodeId<'WorkItem'>): TypedNode<'WorkItem'> | null {
    this.ontology.runAction('hold-over-budget', id);
    const isClaimed = this.ontology.runAction('claim-work', id, {
      owner: formatLeaseOwner(this.options.id, ++this.claimCount),
      until: this.ontology.now() + this.options.leaseMs,
    });
    return isClaimed ? this.ontology.requireNode(id) : null;
  }

  private async runJob(item: TypedNode<'WorkItem'>): Promise<void> {
    const owner = item.get('owner') ?? '';
    const claim = {
      id: item.id,
      owner,
      isVaultLane: item.get('lane') === VAULT_LANE,
      controller: new AbortController(),
    };
    this.claims.set(owner, claim);
    const writeUnderLease = <T>(callback: () => T): T =>
      this.ontology.runTransaction(() => {
        if (this.ontology.requireNode(item.id).get('owner') !== owner)
          throw new ErrandError('lease_lost', 'Lease lost: the work item was cancelled or claimed by another worker.');
        return callback();
      });

    let result: JobResult;
    try {
      // An extension's handler runs like an agent, in a supervised process.
      const handler = this.options.handlers.get(item.get('agent') === null ? (item.get('handler') ?? '') : 'agent');
      if (!handler) throw new ErrandError('unknown_handler', `Unknown handler "${item.get('handler')}".`);
      result = await handler({
        item,
        runUnderLease: writeUnderLease,
        get signal() {
          return claim.controller.signal;
        },
      });
    } catch (error) {
      const failureClass = isStoreFailure(error) ? 'busy' : error instanceof ErrandError ? 'permanent' : 'transient';
      result = {
        failure: { class: failureClass, message: formatError(error), resetAt: this.ontology.now() + RETRY_MS },
      };
    }
    this.finishedJobs.push({ claim, result });
    this.scheduleIteration();
  }

  /**
   * If the write throws a non-SQLite error, replaces `entry.result` with a permanent failure and rethrows, so that the
   * retried transaction can commit.
   */
  private commitResultOrMarkFailed(entry: { claim: Claim; result: JobResult }): void {
    try {
      this.commitResult(entry.claim, entry.result);
    } catch (error) {
      if (!isStoreFailure(error))
        entry.result = {
          failure: { class: 'permanent', message: `Failed to commit the job result: ${formatError(error)}` },
        };
      throw error;
    }
  }

  private commitResult({ id, owner, controller }: Claim, { summary, failure, writeResult }: JobResult): void {
    const { ontology } = this;
    ontology.runTransactionIf(id, { owner }, () => {
      if (failure && controller.signal.aborted) return void ontology.runAction('release-work', id);
      try {
        if (writeResult) ontology.runInSavepoint(writeResult);
      } catch (error) {
        if (isStoreFailure(error)) throw error;
        failure = { class: 'transient', message: `Failed to commit the job result: ${formatError(error)}` };
      }
      if (failure)
        ontology.runAction('fail', id, { class: failure.class, error: failure.message, reset_at: failure.resetAt });
      else ontology.runAction('complete-work', id, { summary });
    });
  }

  /**
   * Periodically renews and reclaims leases. It also schedules an iteration, to cover lost notifications and timers
   * missed during system sleep.
   */
  private runSweep(): void {
    try {
      if (++this.sweepCount % SWEEPS_PER_RENEWAL === 0 && this.claims.size > 0) this.renewLeases();
      this.abortLostClaims();
    } catch (error) {
      this.logStoreHealth(error);
    }
    if (!this.isStopping) this.leaseRecovery.sweepLeases().catch((error: unknown) => this.logStoreHealth(error));
    this.scheduleIteration();
  }

  private renewLeases(): void {
    const { ontology } = this;
    const lease = { lease_until: ontology.now() + this.options.leaseMs };
    ontology.runTransaction(() =>
      this.claims.forEach(({ id, owner }) =>
        ontology.runTransactionIf(id, { owner }, () => ontology.setFields(id, lease)),
      ),
    );
  }

  /** Logs once when the store starts failing, and once when it recovers. `error` is null on success. */
  private logStoreHealth(error: unknown): void {
    const errorInfo = error === null ? null : toErrorInfo(error);
    const errorMessage =
      errorInfo && `Worker paused after an error: ${errorInfo.message}. ${errorInfo.hint ?? ''}`.trim();
    if (errorMessage !== this.lastError)
      this.options.log.warn(errorMessage ?? 'The store recovered, and the worker resumed.');
    this.lastError = errorMessage;
  }
}
