import type { Connection } from './connection';
import type { FieldLayout, NodeId, Scalar } from './node';
import { FIELD_VALUE_SQL, toSqlValue } from './rows';

/**
 * Matches a field that equals (or, for a list, contains) `equals`, or is within the bounds. With neither, matches if
 * the field is set.
 */
export interface FieldCondition {
  readonly field: FieldLayout;
  readonly equals?: Scalar;
  readonly above?: Scalar;
  readonly atMost?: Scalar;
}

export interface NodeQuery {
  /** The supertags to match, or null if an indexed condition already implies them. */
  readonly tags: readonly string[] | null;
  readonly conditions: readonly FieldCondition[];
  /** Matches only nodes created after the node with this id. */
  readonly after?: NodeId;
  readonly descending?: boolean;
  readonly limit?: number;
}

/**
 * Returns ids in creation order, or in value order if the first indexed condition is a range.
 * That condition drives the index scan, so callers must list the most selective condition first.
 */
export function selectIds(connection: Connection, query: NodeQuery): NodeId[] {
  return selectColumns(connection, query, []).map(([id]) => id);
}

export function selectCount(connection: Connection, query: NodeQuery): number {
  const { sql, parameters } = buildQueryPlan(connection, query);
  return connection.getStatement<[number]>(`SELECT count(*) ${sql}`).get(...parameters)?.[0] ?? 0;
}

/**
 * Returns the single-valued `fields` of each matching node without loading the node. Each row starts with the node id.
 */
export function selectColumns(
  connection: Connection,
  query: NodeQuery,
  fields: readonly string[],
): [NodeId, ...(string | number | null)[]][] {
  const { sql, parameters, id, order } = buildQueryPlan(connection, query);
  const ordering = order.map((column) => (query.descending ? `${column} DESC` : column)).join(', ');
  const columns = fields.map(
    (name) =>
      `, (SELECT ${FIELD_VALUE_SQL} FROM fields f WHERE f.node = ${id} AND f.field = ${connection.getNameId(name)})`,
  );
  // Without the CAST, SQLite would re-plan the statement each time the LIMIT parameter is bound.
  return connection
    .getStatement<[NodeId, ...(string | number | null)[]]>(
      `SELECT ${id}${columns.join('')} ${sql} ORDER BY ${ordering} LIMIT CAST(? AS INTEGER)`,
    )
    .all(...parameters, query.limit ?? -1);
}

interface QueryPlan {
  sql: string;
  parameters: (string | number)[];
  id: string;
  order: string[];
}

function buildQueryPlan(connection: Connection, { tags, conditions, after }: NodeQuery): QueryPlan {
  const parameters: (string | number)[] = [];
  const buildPredicate = (alias: string, { field, equals, above, atMost }: FieldCondition): string => {
    const [name, value] = field.link ? ['kind', 'target'] : ['field', 'value'];
    let sql = `${alias}.${name} = ${connection.getNameId(field.name)}`;
    for (const [operator, bound] of [
      ['=', equals],
      ['>', above],
      ['<=', atMost],
    ] as const) {
      if (bound === undefined) continue;
      sql += ` AND ${alias}.${value} ${operator} ?`;
      parameters.push(toSqlValue(bound));
    }
    return sql;
  };

  const drivingCondition = conditions.find(({ field, equals }) => (field.link ? equals !== undefined : field.indexed));
  const id = drivingCondition ? (drivingCondition.field.link ? 'd.source' : 'd.node') : 'n.id';
  const where = tags ? [`n.tag IN (${tags.map((tag) => connection.getNameId(tag)).join(', ')})`] : [];
  let from = 'nodes n';
  if (drivingCondition) {
    from = drivingCondition.field.link ? 'links d INDEXED BY links_by_target' : 'fields d INDEXED BY fields_by_value';
    if (tags) from += ` CROSS JOIN nodes n ON n.id = ${id}`;
    where.push(buildPredicate('d', drivingCondition) + (drivingCondition.field.link ? '' : ' AND d.form & 1'));
  }
  for (const condition of conditions) {
    if (condition === drivingCondition) continue;
    const table = condition.field.link ? 'links c WHERE c.source' : 'fields c WHERE c.node';
    where.push(`EXISTS (SELECT 1 FROM ${table} = ${id} AND ${buildPredicate('c', condition)})`);
  }
  if (after !== undefined) {
    where.push(`${id} > ?`);
    parameters.push(after);
  }
  const order = drivingCondition && drivingCondition.equals === undefined ? ['d.value', id] : [id];
  return { sql: `FROM ${from} WHERE ${where.join(' AND ')}`, parameters, id, order };
}
