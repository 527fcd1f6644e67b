import { existsSync, writeFileSync } from 'node:fs';
import Sqlite, { type Database, type Statement } from 'better-sqlite3';
import { migrateStore } from './migrations';

const BUSY_TIMEOUT_MS = 5000;

/** A SQLite connection, with caches of prepared statements and of the integer ids of tag, field and link names. */
export class Connection {
  readonly db: Database;
  private readonly statements = new Map<string, Statement>();
  private readonly idsByName = new Map<string, number>();
  private readonly namesById = new Map<number, string>();

  constructor(file: string) {
    // Create the file with mode 0600, which SQLite copies to its journal files. Skip an existing file: closing a
    // descriptor would release this process's locks on it.
    if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
    this.db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    migrateStore(this.db);
    this.db.pragma('journal_mode = WAL');
    this.db.pragma('synchronous = NORMAL');
  }

  /** Returns the cached prepared statement for `sql`. Statements that return data yield each row as an array. */
  getStatement<Row extends unknown[] = never>(sql: string): Statement<unknown[], Row> {
    return this.statements.getOrInsertComputed(sql, () => {
      const statement = this.db.prepare(sql);
      return statement.reader ? statement.raw() : statement;
    }) as Statement<unknown[], Row>;
  }

  /** Returns the id of `name`, or 0 (which matches no row) if it has not been interned. */
  getNameId(name: string): number {
    if (!this.idsByName.has(name))
      this.cacheName(this.getStatement<[number, string]>('SELECT id, name FROM names WHERE name = ?').get(name));
    return this.idsByName.get(name) ?? 0;
  }

  getName(id: number): string {
    if (!this.namesById.has(id))
      this.cacheName(this.getStatement<[number, string]>('SELECT id, name FROM names WHERE id = ?').get(id));
    return this.namesById.get(id) ?? '';
  }

  internName(name: string): number {
    return (
      this.getNameId(name) || Number(this.getStatement('INSERT INTO names (name) VALUES (?)').run(name).lastInsertRowid)
    );
  }

  /** Must be called after a rollback, which may have removed interned names. */
  clearNameCache(): void {
    this.idsByName.clear();
    this.namesById.clear();
  }

  private cacheName(row: [number, string] | undefined): void {
    if (!row) return;
    this.idsByName.set(row[1], row[0]);
    this.namesById.set(row[0], row[1]);
  }
}
