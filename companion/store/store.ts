import { CommitNotifier } from './commit-notifier';
import { Connection } from './connection';
import { EventLog } from './event-log';
import { isSameValue, StoredNode, type FieldLayout, type FieldValues, type NodeId, type Value } from './node';
import { deleteNode, readNode } from './rows';
import { selectColumns, selectCount, selectIds, type NodeQuery } from './select';
import { WriteBuffer } from './write-buffer';

/** Schema-agnostic graph storage: nodes, fields, links and natural keys. */
export class Store {
  readonly log: EventLog;
  private readonly connection: Connection;
  private readonly commitNotifier: CommitNotifier;
  private readonly buffer: WriteBuffer;
  /** The nodes that the current transaction has read or created. */
  private readonly nodeCache = new Map<NodeId, StoredNode>();

  constructor(file: string) {
    this.connection = new Connection(file);
    this.log = new EventLog(this.connection);
    this.buffer = new WriteBuffer(this.connection);
    this.commitNotifier = new CommitNotifier(`${file}.bell`);
  }

  get inTransaction(): boolean {
    return this.connection.db.inTransaction;
  }

  /** Runs `callback` in a transaction, or in a savepoint if a transaction is already open. */
  runTransaction<T>(callback: () => T): T {
    const isNested = this.inTransaction;
    this.flushAndGetConnection()
      .getStatement(isNested ? 'SAVEPOINT nested' : 'BEGIN IMMEDIATE')
      .run();
    try {
      const result = callback();
      this.flushAndGetConnection()
        .getStatement(isNested ? 'RELEASE nested' : 'COMMIT')
        .run();
      return result;
    } catch (error) {
      this.buffer.discardWrites();
      // SQLite rolls back automatically after some errors, such as a full disk.
      if (this.inTransaction) this.connection.db.exec(isNested ? 'ROLLBACK TO nested; RELEASE nested' : 'ROLLBACK');
      this.connection.clearNameCache();
      this.nodeCache.clear();
      throw error;
    } finally {
      if (!isNested) this.nodeCache.clear();
    }
  }

  /** Runs `callback` with `synchronous = FULL`, so that its commits are synced to disk and survive a power failure. */
  runWithFullSync<T>(callback: () => T): T {
    this.connection.db.pragma('synchronous = FULL');
    try {
      return callback();
    } finally {
      this.connection.db.pragma('synchronous = NORMAL');
    }
  }

  get(id: NodeId): StoredNode | null {
    const cachedNode = this.nodeCache.get(id);
    if (cachedNode) return cachedNode;
    const node = readNode(this.connection, id);
    if (node && this.inTransaction) this.nodeCache.set(id, node);
    return node;
  }

  createNode(tag: string): StoredNode {
    const node = new StoredNode(this.buffer.createNode(tag), tag);
    this.nodeCache.set(node.id, node);
    return node;
  }

  /** Sets `field` of `node`, which must have been read in this transaction. Returns true if the value changed. */
  setField(node: StoredNode, field: FieldLayout, value: Value): boolean {
    const previous = node.get(field.name);
    if (isSameValue(previous, value)) return false;
    this.buffer.setField(node.id, field, value, previous);
    if (value === null) node.fields.delete(field.name);
    else node.fields.set(field.name, value);
    return true;
  }

  /** Calls `mutateNode` only if the fields of node `id` equal `expected`. Returns true if it was called. */
  mutateNodeIf(id: NodeId, expected: FieldValues, mutateNode: (node: StoredNode) => void): boolean {
    const node = this.get(id);
    if (!node || !Object.entries(expected).every(([name, value]) => isSameValue(node.get(name), value ?? null)))
      return false;
    mutateNode(node);
    return true;
  }

  removeNode(id: NodeId): void {
    deleteNode(this.flushAndGetConnection(), id);
    this.nodeCache.delete(id);
  }

  /** Returns the source and kind of each link that targets node `id`. */
  getIncomingLinks(id: NodeId): [NodeId, string][] {
    return this.flushAndGetConnection()
      .getStatement<[NodeId, number]>('SELECT DISTINCT source, kind FROM links WHERE target = ?')
      .all(id)
      .map(([source, kind]) => [source, this.connection.getName(kind)]);
  }

  findIdByKey(tag: string, key: string): NodeId | null {
    return (
      this.connection
        .getStatement<[NodeId]>('SELECT node FROM identities WHERE tag = ? AND key = ?')
        .get(this.connection.getNameId(tag), key)?.[0] ?? null
    );
  }

  /** Assigns the natural key `key` to `node`, or releases the key if `node` is null. */
  setIdentity(tag: string, key: string, node: NodeId | null): void {
    const id = this.connection.internName(tag);
    if (node === null) this.connection.getStatement('DELETE FROM identities WHERE tag = ? AND key = ?').run(id, key);
    else this.connection.getStatement('INSERT INTO identities VALUES (?, ?, ?)').run(id, key, node);
  }

  queryIds(query: NodeQuery): NodeId[] {
    return selectIds(this.flushAndGetConnection(), query);
  }

  countNodes(query: NodeQuery): number {
    return selectCount(this.flushAndGetConnection(), query);
  }

  queryColumns(query: NodeQuery, fields: readonly string[]): ReturnType<typeof selectColumns> {
    return selectColumns(this.flushAndGetConnection(), query, fields);
  }

  /** Notifies other processes of a new commit. */
  notifyCommit(): void {
    this.commitNotifier.notifyListeners();
  }

  onCommitNotification(listener: () => void): void {
    this.commitNotifier.watchCommits(listener);
  }

  /** Returns SQLite's `data_version`, which changes whenever another connection commits. */
  getDataVersion(): number {
    return this.connection.getStatement<[number]>('PRAGMA data_version').get()?.[0] ?? 0;
  }

  close(): void {
    this.commitNotifier.close();
    this.connection.db.close();
  }

  /** Flushes the write buffer and returns the connection, for SQL that must observe all pending writes. */
  private flushAndGetConnection(): Connection {
    this.buffer.flushWrites();
    return this.connection;
  }
}
