import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { FORMAT_VERSION, migrateStore, MIGRATIONS } from '../../companion/store/migrations';
import { Store } from '../../companion/store/store';
import { createTempDirectory } from '../harness/test-ontology';

function createCurrentStore() {
  const file = join(createTempDirectory(), 'store.db');
  const store = new Store(file);
  store.runTransaction(() => store.createNode('Thing'));
  store.close();
  const db = new Sqlite(file);
  onTestFinished(() => db.close());
  return { file, db, getVersion: (database = db) => database.pragma('user_version', { simple: true }) };
}

test('migrateStore backs up the store before it migrates', () => {
  const { file, db, getVersion } = createCurrentStore();
  migrateStore(db, [...MIGRATIONS, 'DELETE FROM nodes']);
  const backup = new Sqlite(`${file}.format-${FORMAT_VERSION}.bak`);
  expect([getVersion(), getVersion(backup), backup.prepare('SELECT count(*) FROM nodes').pluck().get()]).toEqual([
    FORMAT_VERSION + 1,
    FORMAT_VERSION,
    1,
  ]);
  backup.close();
});

test('a failed migration rolls back all pending migrations', () => {
  const { db, getVersion } = createCurrentStore();
  expect(() => migrateStore(db, [...MIGRATIONS, 'DELETE FROM nodes', 'DROP TABLE absent'])).toThrow('no such table');
  expect([getVersion(), db.prepare('SELECT count(*) FROM nodes').pluck().get()]).toEqual([FORMAT_VERSION, 1]);
});

test('opening a store of a newer format throws without modifying it', () => {
  const { file, db } = createCurrentStore();
  db.pragma('user_version = 99');
  db.close();
  const bytes = readFileSync(file);
  expect(() => new Store(file)).toThrow('has format version 99');
  expect([readFileSync(file).equals(bytes), existsSync(`${file}.format-99.bak`)]).toEqual([true, false]);
});
