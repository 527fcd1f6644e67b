import type { Connection } from './connection';
import { InsertBatch } from './insert-batch';
import { isSameValue, type FieldLayout, type NodeId, type Value } from './node';
import { addField, deleteField, type PendingRows } from './rows';

interface PendingChange {
  /** The layout and value currently in the database. */
  readonly storedLayout: FieldLayout;
  readonly storedValue: Value;
  layout: FieldLayout;
  value: Value;
}

/**
 * Buffers the writes of the current transaction. Rules set and clear many fields during a cascade, and only the final
 * values are written to SQLite.
 */
export class WriteBuffer {
  private nodes: number[] = [];
  private changes = new Map<NodeId, Map<string, PendingChange>>();
  private lastId: NodeId | null = null;
  private readonly inserts: Record<'nodes' | keyof PendingRows, InsertBatch>;

  constructor(private readonly connection: Connection) {
    this.inserts = {
      nodes: new InsertBatch(connection, 'nodes', ['id', 'tag']),
      fields: new InsertBatch(connection, 'fields', ['node', 'field', 'pos', 'form', 'value']),
      links: new InsertBatch(connection, 'links', ['source', 'kind', 'pos', 'target']),
    };
  }

  /** Allocates a node id. The transaction holds the write lock, so no other connection can allocate the same id. */
  createNode(tag: string): NodeId {
    this.lastId ??=
      this.connection.getStatement<[NodeId]>("SELECT seq FROM sqlite_sequence WHERE name = 'nodes'").get()?.[0] ?? 0;
    this.nodes.push(++this.lastId, this.connection.internName(tag));
    return this.lastId;
  }

  setField(id: NodeId, layout: FieldLayout, value: Value, previousValue: Value): void {
    const changes = this.changes.getOrInsertComputed(id, () => new Map());
    const change = changes.get(layout.name);
    if (change) {
      change.layout = layout;
      change.value = value;
    } else changes.set(layout.name, { storedLayout: layout, storedValue: previousValue, layout, value });
  }

  flushWrites(): void {
    if (this.isEmpty) return;
    const rows: PendingRows = { fields: [], links: [] };
    for (const [id, changes] of this.changes) {
      for (const { storedLayout, storedValue, layout, value } of changes.values()) {
        if (storedLayout === layout && isSameValue(storedValue, value)) continue;
        if (storedValue !== null) deleteField(this.connection, id, storedLayout, storedValue);
        if (value !== null) addField(this.connection, rows, id, layout, value);
      }
    }
    this.inserts.nodes.insertRows(this.nodes);
    this.inserts.fields.insertRows(rows.fields);
    this.inserts.links.insertRows(rows.links);
    this.discardWrites();
  }

  discardWrites(): void {
    this.nodes = [];
    this.changes = new Map();
    this.lastId = null;
  }

  private get isEmpty(): boolean {
    return this.nodes.length === 0 && this.changes.size === 0;
  }
}
