import type { TypedNode } from './typed-node';

/** The queue lane for work that writes to the vault. Only `serve` claims from it, one item at a time. */
export const VAULT_LANE = 'vault';

/** A claimed WorkItem, as passed to its handler. */
export interface Job {
  readonly item: TypedNode<'WorkItem'>;
  /** Aborted when the item is cancelled, its lease is lost or the worker stops. */
  readonly signal: AbortSignal;
  /** Runs `callback` in a transaction. Throws if the lease is no longer held. */
  runUnderLease<T>(callback: () => T): T;
}

/** The `fail` action determines how each failure `class` is handled. */
export interface JobFailure {
  readonly class: 'transient' | 'permanent' | 'limit' | 'busy' | 'lost';
  readonly message: string;
  readonly resetAt?: number;
}

export interface JobResult {
  readonly summary?: string;
  readonly failure?: JobFailure;
  /** Additional writes. Runs in the transaction that finishes the attempt, and only if the lease is still held. */
  readonly writeResult?: () => void;
}

export type JobHandler = (job: Job) => JobResult | Promise<JobResult>;
