import { ErrandError } from '../../shared/error';
import { DUE, isTimerField } from '../engine/model/definitions';
import { buildEventKey, type NodeType } from '../engine/model/schema';
import type { Commit } from '../engine/runtime/bus';
import { Engine } from '../engine/runtime/engine';
import type { LoggedEvent } from '../store/event-log';
import type { FieldValues, NodeId, StoredNode } from '../store/node';
import type { NodeQuery } from '../store/select';
import { Store } from '../store/store';
import type { BuiltInAction } from './bundled/node-types';
import { listEnabledAgents } from './kernels/enabled-agents';
import { buildManifest, type Manifest } from './rules/manifest';
import { createBundledSchema, RuleLoader } from './rules/rule-loader';
import {
  toTypedNode,
  type ColumnRow,
  type FieldName,
  type NodeByTag,
  type TypedQuery,
  type TypedValues,
} from './typed-node';

export { BODY, MIRROR, type Field, type Query } from '../engine/model/definitions';
export type { Commit } from '../engine/runtime/bus';
export type { NodeType } from '../engine/model/schema';
export type { GraphEvent, LoggedEvent } from '../store/event-log';
export { toList, isSameValue, type NodeId, type Scalar, type Value, type FieldValues } from '../store/node';
export type { GraphNode, NodeByTag, NodeState, TypedNode, TypedQuery, TypedValues } from './typed-node';

export interface OntologyOptions {
  /** The actor that is logged for writes that do not specify one. */
  readonly actor: string;
  readonly now?: () => number;
}

/** Called with each commit of this process, and with null after a commit by another process. */
export type CommitListener = (commit: Commit | null) => void;

/** The facade for all graph access. Every write runs the rules and is logged. */
export class Ontology {
  readonly now: () => number;
  readonly rules: RuleLoader;
  private readonly store: Store;
  private readonly engine: Engine;
  private readonly listeners = new Set<CommitListener>();

  constructor(
    file: string,
    private readonly options: OntologyOptions,
  ) {
    this.now = options.now ?? Date.now;
    this.store = new Store(file);
    this.engine = new Engine(this.store, createBundledSchema(), this.now);
    this.rules = new RuleLoader(this.engine, this);
    this.rules.initializeRules();
  }

  /** Runs `callback` in a transaction. If a transaction is already open, `callback` joins it. */
  runTransaction<T>(callback: () => T, actor = this.options.actor): T {
    if (this.store.inTransaction) return callback();
    const { result, commit } = this.engine.bus.runTransaction(actor, () => {
      this.rules.refreshSchema();
      return callback();
    });
    if (commit) {
      this.store.notifyCommit();
      for (const listener of this.listeners) listener(commit);
    }
    return result;
  }

  /** Runs `callback` in a transaction that is synced to disk before this method returns. */
  runDurableTransaction<T>(callback: () => T): T {
    return this.store.runWithFullSync(() => this.runTransaction(callback));
  }

  /** Runs `callback` in a savepoint: if it throws, only its writes are rolled back. Reload nodes after a rollback. */
  runInSavepoint<T>(callback: () => T): T {
    return this.runTransaction(() => this.engine.bus.runInSavepoint(callback));
  }

  /** Runs `callback` and the rules that it triggers, then rolls back. Errors from `callback` propagate. */
  dryRun(callback: () => unknown): void {
    const rollbackSignal = new Error('Dry run rollback');
    try {
      this.runInSavepoint(() => {
        callback();
        throw rollbackSignal;
      });
    } catch (error) {
      if (error !== rollbackSignal) throw error;
    }
  }

  createNode<Tag extends string>(tag: Tag, values: TypedValues<Tag>): NodeByTag<Tag> {
    return this.writeAndReload(() => this.engine.createNode(tag, values));
  }

  setFields<Tag extends string>(id: NodeId<Tag>, values: TypedValues<NoInfer<Tag>>): NodeByTag<Tag> {
    return this.writeAndReload(() => this.engine.setFields(id, values));
  }

  /** Updates the `tag` node whose natural key is `key`, or creates it. */
  upsertNode<Tag extends string>(tag: Tag, key: string, values: TypedValues<Tag>): NodeByTag<Tag> {
    return this.writeAndReload(() => {
      const node = this.engine.findByKey(tag, key);
      return node
        ? this.engine.setFields(node.id, values)
        : this.engine.createNode(tag, { ...(values as FieldValues), [this.getType(tag).naturalKey ?? '']: key });
    });
  }

  /** Sets `values` on behalf of the user. Throws `read_only` if any of them is a `system` field. */
  setUserFields<Tag extends string>(id: NodeId<Tag>, values: TypedValues<NoInfer<Tag>>): NodeByTag<Tag> {
    const { tag } = this.engine.requireNode(id);
    const readOnlyField = Object.keys(values).find((name) => this.engine.schema.getField(tag, name).owner === 'system');
    if (readOnlyField)
      throw new ErrandError('read_only', `Field "${readOnlyField}" of ${tag} is read-only: it is managed by Errand.`);
    return this.setFields(id, values);
  }

  /** Runs `callback` in a transaction only if the fields of node `id` equal `expected`. Returns true if it ran. */
  runTransactionIf<Tag extends string>(
    id: NodeId<Tag>,
    expected: TypedValues<NoInfer<Tag>>,
    callback: () => void,
  ): boolean {
    return this.runTransaction(() => this.store.mutateNodeIf(id, expected, callback));
  }

  /** Runs the built-in action `name` on node `id`. Returns true if its guard passed. */
  runAction(name: BuiltInAction, id: NodeId, args?: FieldValues): boolean {
    return this.runBatch(() => this.engine.bus.runAction(this.engine.schema.getBuiltInAction(name), id, args));
  }

  removeNode(id: NodeId): void {
    this.runBatch(() => this.engine.removeNode(id));
  }

  get<Tag extends string>(id: NodeId<Tag> | null | undefined): NodeByTag<Tag> | null {
    return toTypedNode(typeof id === 'number' ? this.store.get(id) : null);
  }

  requireNode<Tag extends string>(id: NodeId<Tag>): NodeByTag<Tag> {
    return toTypedNode(this.engine.requireNode(id));
  }

  findByKey<Tag extends string>(tag: Tag, key: string): NodeByTag<Tag> | null {
    return toTypedNode(this.engine.findByKey(tag, key));
  }

  queryIds<Tag extends string>(tag: Tag, query?: TypedQuery<Tag>): NodeId<Tag>[] {
    return this.store.queryIds(this.buildNodeQuery(tag, query)) as NodeId<Tag>[];
  }

  queryNodes<Tag extends string>(tag: Tag, query?: TypedQuery<Tag>): NodeByTag<Tag>[] {
    return this.queryIds(tag, query)
      .map((id) => this.get(id))
      .filter((node) => node !== null);
  }

  queryFirst<Tag extends string>(tag: Tag, query: TypedQuery<Tag>): NodeByTag<Tag> | null {
    return this.queryNodes(tag, { ...query, limit: 1 })[0] ?? null;
  }

  countNodes<Tag extends string>(tag: Tag, query?: TypedQuery<Tag>): number {
    return this.store.countNodes(this.buildNodeQuery(tag, query));
  }

  /** Returns the single-valued `fields` of each matching node, without loading the nodes. */
  queryColumns<Tag extends string, const Names extends readonly FieldName<Tag>[]>(
    tag: Tag,
    fields: Names,
    query?: TypedQuery<Tag>,
  ): ColumnRow<Tag, Names>[] {
    return this.store.queryColumns(this.buildNodeQuery(tag, query), fields) as unknown as ColumnRow<Tag, Names>[];
  }

  listEnabledAgents(): string[] {
    return listEnabledAgents(this.engine);
  }

  getType(tag: string): NodeType {
    return this.engine.schema.getType(tag);
  }

  getTypes(): NodeType[] {
    return [...this.engine.schema.types.values()];
  }

  getManifest(): Manifest {
    return buildManifest(this.engine.schema);
  }

  getCursor(): number {
    return this.store.log.getCursor();
  }

  readEventsAfter(cursor: number, maxTransactions = 1000): LoggedEvent[] {
    return this.store.log.readEventsAfter(cursor, maxTransactions);
  }

  deleteEventsBefore(time: number): void {
    this.store.log.deleteEventsBefore(time);
  }

  /** Fires the expired timers. Returns the due time of the next timer, or null if there is none. */
  fireDueTimers(): number | null {
    let nextDueTime: number | null = null;
    for (const { name, fields, actionsByEvent } of this.engine.schema.types.values()) {
      if (!isTimerField(fields.get(DUE)) || !actionsByEvent.has(buildEventKey('due'))) continue;
      const getEarliestDueTime = (): number | null =>
        (this.store.queryColumns(this.buildNodeQuery(name, { where: { [DUE]: {} }, limit: 1 }), [DUE])[0]?.[1] as
          number | undefined) ?? null;
      let dueTime = getEarliestDueTime();
      if (dueTime !== null && dueTime <= this.now()) {
        const expiredQuery = { where: { [DUE]: { atMost: this.now() } }, limit: 500 };
        this.runBatch(() => this.queryIds(name, expiredQuery).forEach((id) => this.engine.fireTimer(id)));
        dueTime = getEarliestDueTime();
      }
      if (dueTime !== null && (nextDueTime === null || dueTime < nextDueTime)) nextDueTime = dueTime;
    }
    return nextDueTime;
  }

  /**
   * Subscribes `listener` and returns an unsubscribe function. With `includeExternal`, a file watcher keeps this
   * process alive until `close`.
   */
  onCommit(listener: CommitListener, { includeExternal = true } = {}): () => void {
    let lastDataVersion = this.store.getDataVersion();
    if (includeExternal) {
      this.store.onCommitNotification(() => {
        if (lastDataVersion === (lastDataVersion = this.store.getDataVersion())) return;
        this.rules.refreshSchema();
        for (const subscriber of this.listeners) subscriber(null);
      });
    }
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    this.listeners.clear();
    this.store.close();
  }

  /** Runs `callback`, then reloads the node, because part of the cascade may have been rolled back. */
  private writeAndReload<Tag extends string>(callback: () => StoredNode): NodeByTag<Tag> {
    return this.runTransaction(() => toTypedNode(this.engine.requireNode(this.engine.bus.runBatch(callback).id)));
  }

  private buildNodeQuery(tag: string, query: object = {}): NodeQuery {
    return this.engine.schema.buildNodeQuery(tag, query);
  }

  private runBatch<T>(callback: () => T): T {
    return this.runTransaction(() => this.engine.bus.runBatch(callback));
  }
}
