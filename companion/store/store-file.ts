import { existsSync, renameSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { ErrandError, formatError, getErrorCode } from '../../shared/error';
import { copyStore, readFormatVersion } from './migrations';

function useDatabase<T>(file: string, callback: (db: Database) => T, options: Sqlite.Options = {}): T {
  const db = new Sqlite(file, { fileMustExist: true, ...options });
  try {
    return callback(db);
  } finally {
    db.close();
  }
}

/** Returns the SQLite library version. Throws if the native module cannot be loaded. */
export function getSqliteVersion(): string {
  return useDatabase(':memory:', (db) => String(db.prepare('SELECT sqlite_version()').pluck().get()));
}

export function backUpStore(file: string, backupPath: string): void {
  useDatabase(file, (db) => copyStore(db, backupPath));
}

/** Returns the format version of `file`. Throws unless it is an intact store that this version can open. */
export function verifyStore(file: string): number {
  try {
    return useDatabase(file, (db) => {
      const formatVersion = readFormatVersion(db);
      if (formatVersion === 0)
        throw new ErrandError('not_a_store', `${file} is not an Errand store: the database is empty.`);
      const integrityResult = String(db.pragma('integrity_check(1)', { simple: true }));
      if (integrityResult !== 'ok') throw new Error(integrityResult);
      return formatVersion;
    });
  } catch (error) {
    throw error instanceof ErrandError
      ? error
      : new ErrandError('store_damaged', `${file} is corrupt or is not an Errand store: ${formatError(error)}.`);
  }
}

/** Replaces the store `file` with `replacementPath`. The previous store, even if corrupt, is moved to `backupPath`. */
export function replaceStore(file: string, replacementPath: string, backupPath: string): void {
  try {
    // In WAL mode every open connection holds a shared lock, so an exclusive lock fails if the store is in use.
    if (existsSync(file))
      useDatabase(file, (db) => db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT'), { timeout: 0 });
  } catch (error) {
    if (getErrorCode(error).startsWith('SQLITE_BUSY'))
      throw new ErrandError(
        'store_in_use',
        `The store ${file} is in use by a running companion, worker or client.`,
        'Stop that process (errand service stop), then retry.',
      );
  }
  for (const suffix of ['', '-wal', '-shm'])
    if (existsSync(file + suffix)) renameSync(file + suffix, backupPath + suffix);
  renameSync(replacementPath, file);
}
