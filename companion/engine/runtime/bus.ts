import { ErrandError } from '../../../shared/error';
import type { GraphEvent } from '../../store/event-log';
import type { FieldValues, NodeId, Value } from '../../store/node';
import type { Store } from '../../store/store';
import type { Action, Expression, TransactionState } from '../model/definitions';
import { buildEventKey, Schema } from '../model/schema';

export const MAX_CASCADE_DEPTH = 32;
export const MAX_STEPS = 2_000_000;
const STEPS_PER_WRITE = 10;

export interface RuleFailure {
  readonly action: Action;
  readonly node: NodeId;
  readonly error: ErrandError;
}

export interface TraceStep {
  readonly action: string;
  readonly node: NodeId;
  readonly depth: number;
  /** False if the action's guard evaluated to false. */
  readonly ran: boolean;
  /** The number of events that the transaction had emitted before this step. */
  readonly eventCount: number;
}

/** The log cursor and events of one committed transaction. */
export interface Commit {
  readonly cursor: number;
  readonly events: readonly GraphEvent[];
}

/** The services that `EventBus` needs to run actions. */
export interface BusHost {
  readonly store: Store;
  readonly schema: Schema;
  evaluateGuard(guard: Expression | null, id: NodeId, args?: FieldValues): boolean;
  evaluateExpression(expression: Expression, id: NodeId, args?: FieldValues): Value;
}

/** Dispatches the actions that a write triggers: synchronously, in FIFO order, in the transaction of that write. */
export class EventBus {
  /** Called inside the transaction for each user action that failed and was rolled back to its savepoint. */
  onFailure: (failure: RuleFailure) => void = () => undefined;
  /** Called for each triggered action, after its guard is evaluated and before its effect. */
  onAction: ((step: TraceStep) => void) | null = null;
  /** The state of the current transaction. */
  transaction: TransactionState = { actor: '', hasFiredTimer: false };
  private events: GraphEvent[] = [];
  private queue: { event: GraphEvent; depth: number }[] = [];
  private depth = 0;
  private stepCount = 0;
  private isBatching = false;
  private isIsolated = false;

  constructor(private readonly host: BusHost) {}

  /** Runs `callback` and logs its events atomically. `commit` is null if no event was emitted. */
  runTransaction<T>(actor: string, callback: () => T): { result: T; commit: Commit | null } {
    const { store } = this.host;
    this.transaction = { actor, hasFiredTimer: false };
    const events: GraphEvent[] = (this.events = []);
    return store.runTransaction(() => {
      const result = callback();
      return { result, commit: events.length > 0 ? { cursor: store.log.appendEvents(actor, events), events } : null };
    });
  }

  /** Runs `callback`, then the cascade of actions that it triggers. */
  runBatch<T>(callback: () => T): T {
    if (this.isBatching) return callback();
    this.isBatching = true;
    this.depth = this.stepCount = 0;
    try {
      const result = callback();
      this.drainQueue();
      return result;
    } finally {
      this.queue = [];
      this.isBatching = false;
    }
  }

  /**
   * Runs `callback` in a savepoint. If it throws, its writes and events are rolled back and the transaction stays open.
   */
  runInSavepoint<T>(callback: () => T): T {
    const eventCount = this.events.length;
    try {
      return this.host.store.runTransaction(callback);
    } catch (error) {
      this.events.length = eventCount;
      throw error;
    }
  }

  emitEvent(event: GraphEvent): void {
    if (this.depth >= MAX_CASCADE_DEPTH)
      throw new ErrandError(
        'cascade_too_deep',
        `Rule cascade exceeds the maximum depth of ${MAX_CASCADE_DEPTH}.`,
        "Check for actions that revert each other's writes.",
      );
    this.countSteps(STEPS_PER_WRITE);
    this.events.push(event);
    this.queue.push({ event, depth: this.depth + 1 });
  }

  /** The events that the current transaction has emitted. */
  get emittedEvents(): readonly GraphEvent[] {
    return this.events;
  }

  countSteps(count: number): void {
    this.stepCount += count;
    if (this.stepCount > MAX_STEPS)
      throw new ErrandError('too_many_steps', `Rule evaluation exceeds the maximum of ${MAX_STEPS} steps per write.`);
  }

  /** Runs `action` on `node` if its guard passes. Returns true if the effect ran. */
  runAction(action: Action, node: NodeId, args?: FieldValues): boolean {
    this.countSteps(1);
    const ran = this.host.evaluateGuard(action.guard, node, args);
    this.onAction?.({ action: action.name, node, depth: this.depth, ran, eventCount: this.events.length });
    if (ran) this.host.evaluateExpression(action.effect, node, args);
    return ran;
  }

  /** Runs all built-in actions first, so that user actions observe their results and cannot block them. */
  private drainQueue(): void {
    const deferred: { action: Action; node: NodeId; depth: number }[] = [];
    for (const { event, depth } of this.queue) {
      this.depth = depth;
      for (const action of this.getTriggeredActions(event)) {
        if (action.isBuiltIn) this.runAction(action, event.node);
        else deferred.push({ action, node: event.node, depth });
      }
    }
    for (const { action, node, depth } of deferred) this.runIsolatedAction(action, node, depth);
  }

  /** Runs a user action and its cascade atomically. A failure does not roll back the triggering write. */
  private runIsolatedAction(action: Action, node: NodeId, depth: number): void {
    const runCascade = (): void => {
      this.queue = [];
      this.depth = depth;
      this.runAction(action, node);
      this.drainQueue();
    };
    if (this.isIsolated) return runCascade();
    this.isIsolated = true;
    try {
      this.runInSavepoint(runCascade);
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      this.depth = this.stepCount = 0;
      this.queue = [];
      this.onFailure({ action, node, error });
    } finally {
      this.isIsolated = false;
    }
  }

  private getTriggeredActions({ type, node, tag, name, value }: GraphEvent): readonly Action[] {
    const { actionsByEvent, machines } = this.host.schema.getType(tag);
    if (actionsByEvent.size === 0) return [];
    const actions = actionsByEvent.get(buildEventKey(type, name, value)) ?? [];
    if (type !== 'created') return actions;

    // Creation also counts as entering each initial state and as changing each field that is set.
    const keys = machines.map((machine) => buildEventKey('entered', machine.name, machine.initial));
    for (const field of this.host.store.get(node)?.fields.keys() ?? []) keys.push(buildEventKey('changed', field));
    return [...new Set([...actions, ...keys.flatMap((key) => actionsByEvent.get(key) ?? [])])];
  }
}
