import type { Connection } from './connection';
import { StoredNode, toList, type FieldLayout, type NodeId, type Scalar, type Value } from './node';

/** Bit flags of the `fields.form` column. */
const INDEXED = 1;
const SPILLED = 2;
const BOOLEAN = 4;

/** The `pos` column value of a scalar. List items are indexed from 0. */
const SCALAR_POSITION = -1;

/**
 * A WITHOUT ROWID row over about 1 KB allocates a full overflow page, so longer text is stored in the `texts` table.
 */
const MAX_INLINE_BYTES = 800;

/** SQL expression for the value of the `fields` row `f`, whether it is inline or in `texts`. */
export const FIELD_VALUE_SQL = `iif(f.form & ${SPILLED}, (SELECT t.value FROM texts t WHERE t.id = f.value), f.value)`;

const READ_NODE_SQL = `
  SELECT 0, 0, 0, tag FROM nodes WHERE id = @id
  UNION ALL SELECT field, pos, form, ${FIELD_VALUE_SQL} FROM fields f WHERE node = @id
  UNION ALL SELECT kind, pos, 0, target FROM links WHERE source = @id`;

const DELETE_TEXTS_SQL = `DELETE FROM texts WHERE id IN (SELECT value FROM fields WHERE node = ? AND field = ? AND form & ${SPILLED})`;

export function readNode(connection: Connection, id: NodeId): StoredNode | null {
  let node: StoredNode | null = null;
  for (const [fieldId, position, flags, storedValue] of connection
    .getStatement<[number, number, number, string | number]>(READ_NODE_SQL)
    .all({ id })) {
    if (!node) {
      node = new StoredNode(id, connection.getName(Number(storedValue)));
      continue;
    }
    const name = connection.getName(fieldId);
    const value = flags & BOOLEAN ? storedValue === 1 : storedValue;
    if (position === SCALAR_POSITION) node.fields.set(name, value);
    else if (position === 0) node.fields.set(name, [value]);
    else (node.fields.get(name) as Scalar[]).push(value);
  }
  return node;
}

/** Rows pending insertion, as flat arrays of column values. */
export interface PendingRows {
  readonly fields: unknown[];
  readonly links: unknown[];
}

export function addField(
  connection: Connection,
  rows: PendingRows,
  node: NodeId,
  layout: FieldLayout,
  value: Value,
): void {
  const fieldId = connection.internName(layout.name);
  let position = typeof value === 'object' ? 0 : SCALAR_POSITION;
  for (const item of toList(value)) {
    if (layout.link) {
      rows.links.push(node, fieldId, position++, item);
      continue;
    }
    const isSpilled = shouldSpill(layout, item);
    const flags =
      (layout.indexed ? INDEXED : 0) | (isSpilled ? SPILLED : 0) | (typeof item === 'boolean' ? BOOLEAN : 0);
    const storedValue = isSpilled
      ? connection.getStatement('INSERT INTO texts (value) VALUES (?)').run(item).lastInsertRowid
      : toSqlValue(item);
    rows.fields.push(node, fieldId, position++, flags, storedValue);
  }
}

export function deleteField(connection: Connection, node: NodeId, layout: FieldLayout, storedValue: Value): void {
  const fieldId = connection.getNameId(layout.name);
  if (toList(storedValue).some((item) => shouldSpill(layout, item)))
    connection.getStatement(DELETE_TEXTS_SQL).run(node, fieldId);
  connection
    .getStatement(
      layout.link
        ? 'DELETE FROM links WHERE source = ? AND kind = ?'
        : 'DELETE FROM fields WHERE node = ? AND field = ?',
    )
    .run(node, fieldId);
}

function shouldSpill({ indexed }: FieldLayout, item: Scalar): boolean {
  return (
    !indexed &&
    typeof item === 'string' &&
    item.length * 3 > MAX_INLINE_BYTES &&
    Buffer.byteLength(item) > MAX_INLINE_BYTES
  );
}

export function deleteNode(connection: Connection, id: NodeId): void {
  connection
    .getStatement(`DELETE FROM texts WHERE id IN (SELECT value FROM fields WHERE node = ? AND form & ${SPILLED})`)
    .run(id);
  connection.getStatement('DELETE FROM fields WHERE node = ?').run(id);
  connection.getStatement('DELETE FROM links WHERE source = ?').run(id);
  connection.getStatement('DELETE FROM nodes WHERE id = ?').run(id);
}

export function toSqlValue(value: Scalar): string | number {
  return typeof value === 'boolean' ? Number(value) : value;
}
