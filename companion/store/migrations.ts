import { renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { ErrandError } from '../../shared/error';

/** Migration N upgrades a store from format N - 1 to format N. Released migrations must not be edited. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
   CREATE TABLE nodes (id INTEGER PRIMARY KEY AUTOINCREMENT, tag INTEGER NOT NULL);
   CREATE INDEX nodes_by_tag ON nodes (tag);
   CREATE TABLE fields (
     node INTEGER NOT NULL, field INTEGER NOT NULL, pos INTEGER NOT NULL, form INTEGER NOT NULL, value,
     PRIMARY KEY (node, field, pos)) WITHOUT ROWID;
   -- Without form among its columns, SQLite would read the table for every entry of this index.
   CREATE INDEX fields_by_value ON fields (field, value, node, form) WHERE form & 1;
   CREATE TABLE texts (id INTEGER PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE links (
     source INTEGER NOT NULL, kind INTEGER NOT NULL, pos INTEGER NOT NULL, target INTEGER NOT NULL, properties TEXT,
     PRIMARY KEY (source, kind, pos)) WITHOUT ROWID;
   CREATE INDEX links_by_target ON links (target, kind);
   CREATE TABLE identities (
     tag INTEGER NOT NULL, key TEXT NOT NULL, node INTEGER NOT NULL, PRIMARY KEY (tag, key)) WITHOUT ROWID;
   CREATE TABLE tx_log (cursor INTEGER PRIMARY KEY, at INTEGER NOT NULL, actor TEXT NOT NULL, events TEXT NOT NULL);`,

  // In `fields`, a single value has `pos` -1, and `form` is a bit set: 1 indexed, 2 stored in `texts`, 4 boolean.
  `INSERT OR IGNORE INTO names (name) VALUES ('line'), ('__dirty__');
   -- Change.line was recorded only in the first header of Change.diff.
   INSERT INTO fields
     SELECT node, (SELECT id FROM names WHERE name = 'line'), -1, 0, CAST(substr(diff, 9, 12) AS INTEGER)
     FROM (SELECT f.node, iif(f.form & 2, (SELECT value FROM texts WHERE id = f.value), f.value) AS diff
           FROM nodes n JOIN fields f ON f.node = n.id AND f.field = (SELECT id FROM names WHERE name = 'diff')
           WHERE n.tag = (SELECT id FROM names WHERE name = 'Change'))
     WHERE diff GLOB '@@ line [0-9]*';
   -- The notes of proposals with skipped changes are rendered again, to add the skipped marker.
   INSERT OR IGNORE INTO fields
     SELECT f.node, (SELECT id FROM names WHERE name = '__dirty__'), -1, 5, 1
     FROM nodes n JOIN fields f ON f.node = n.id AND f.field = (SELECT id FROM names WHERE name = 'skipped')
     WHERE n.tag = (SELECT id FROM names WHERE name = 'Proposal');
   DELETE FROM fields
     WHERE node IN (SELECT id FROM nodes WHERE tag = (SELECT id FROM names WHERE name = 'WorkItem'))
     AND field = (SELECT id FROM names WHERE name = 'source_cursor');
   -- Until a note is indexed again, its privacy tags are the tags that format 1 recorded.
   INSERT OR IGNORE INTO names (name) VALUES ('privacy_tags');
   INSERT INTO fields
     SELECT f.node, (SELECT id FROM names WHERE name = 'privacy_tags'), f.pos, 0, f.value
     FROM nodes n JOIN fields f ON f.node = n.id AND f.field = (SELECT id FROM names WHERE name = 'tags')
     WHERE n.tag = (SELECT id FROM names WHERE name = 'Note');
   -- Without a file signature, each note is indexed again with the current parser.
   DELETE FROM fields
     WHERE node IN (SELECT id FROM nodes WHERE tag = (SELECT id FROM names WHERE name = 'Note'))
     AND field = (SELECT id FROM names WHERE name = 'stamp');
   ALTER TABLE links DROP COLUMN properties;`,
];

export const FORMAT_VERSION = MIGRATIONS.length;

/** ASCII "Errd". Distinguishes a store from other SQLite files. */
const APPLICATION_ID = 0x45727264;

/**
 * Returns the format version of `db`, or 0 if it is empty. Throws if it is not a store or its version exceeds
 * `maxVersion`.
 */
export function readFormatVersion(db: Database, maxVersion = FORMAT_VERSION): number {
  const statement = db.prepare(
    'SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id',
  );
  const [version, applicationId, tableCount] = statement.raw().get() as [number, number, number];
  if (version > maxVersion) {
    throw new ErrandError(
      'store_too_new',
      `The store ${db.name} has format version ${version}; this Errand supports versions up to ${maxVersion}.`,
      'Upgrade Errand. The store was not modified.',
    );
  }
  if (applicationId !== APPLICATION_ID && tableCount > 0)
    throw new ErrandError('not_a_store', `${db.name} is not an Errand store.`);
  return version;
}

/** Backs up the store to a sibling file, then applies the pending `migrations` in one transaction. */
export function migrateStore(db: Database, migrations = MIGRATIONS): void {
  const version = readFormatVersion(db, migrations.length);
  if (version === migrations.length) return;
  if (version > 0) copyStore(db, `${db.name}.format-${version}.bak`);
  db.transaction(() => {
    // Re-read the version under the write lock: another process may have migrated the store.
    for (const sql of migrations.slice(readFormatVersion(db, migrations.length))) db.exec(sql);
    db.exec(`PRAGMA user_version = ${migrations.length}; PRAGMA application_id = ${APPLICATION_ID}`);
  }).immediate();
}

/** Atomically writes a consistent snapshot of `db` to `file` with mode 0600. Safe during concurrent writes. */
export function copyStore(db: Database, file: string): void {
  const temporaryPath = `${file}.${process.pid}.partial`;
  try {
    writeFileSync(temporaryPath, '', { mode: 0o600 });
    db.prepare('VACUUM INTO ?').run(temporaryPath);
    renameSync(temporaryPath, file);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}
