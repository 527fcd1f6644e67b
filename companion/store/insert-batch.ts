import type { Connection } from './connection';

/** A fixed set of batch sizes limits the number of prepared statements. */
const ROWS_PER_STATEMENT = [64, 16, 4, 1];

/** Inserts rows into one table with multi-row statements, to minimize calls into SQLite. */
export class InsertBatch {
  private readonly statements: { length: number; sql: string }[];

  constructor(
    private readonly connection: Connection,
    table: string,
    columns: readonly string[],
  ) {
    const rowPlaceholders = `(${columns.map(() => '?').join()})`;
    // OR FAIL avoids a statement journal. The caller rolls back the transaction on any error.
    this.statements = ROWS_PER_STATEMENT.map((rowCount) => ({
      length: rowCount * columns.length,
      sql: `INSERT OR FAIL INTO ${table} (${columns.join()}) VALUES ${Array<string>(rowCount).fill(rowPlaceholders).join()}`,
    }));
  }

  /** Inserts `values`, a flat array of column values in row order. */
  insertRows(values: readonly unknown[]): void {
    let start = 0;
    for (const { length, sql } of this.statements)
      while (start + length <= values.length)
        this.connection.getStatement(sql).run(...values.slice(start, (start += length)));
  }
}
