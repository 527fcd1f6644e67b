import { rmSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import { getErrorCode } from '../../shared/error';

export interface CachedNote {
  readonly path: string;
  readonly fileSignature: string;
  readonly tags: readonly string[];
  /** The terms that name the note. They have a higher ranking weight than those in `body`. */
  readonly names: string;
  readonly body: string;
}

export type SearchHit = Pick<CachedNote, 'path' | 'tags'>;

/** A cache of another version is emptied. Increment this when the schema or the cached values change. */
const CACHE_VERSION = 1;
const BUSY_TIMEOUT_MS = 30_000;
const FIRST_PASS_RESULT_LIMIT = 200;
const FIRST_PASS_CANDIDATE_LIMIT = 1000;

const SCORE_SQL = 'SELECT rowid, bm25(words, 8, 1) AS score FROM words WHERE words MATCH';
/**
 * Scoring dominates query time, so the first pass scores only the newest `FIRST_PASS_CANDIDATE_LIMIT` matches, and as
 * many matches in `names`.
 */
const FIRST_PASS_SQL = `
  SELECT * FROM (${SCORE_SQL} :query ORDER BY rowid DESC LIMIT ${FIRST_PASS_CANDIDATE_LIMIT}) UNION ALL
  SELECT * FROM (${SCORE_SQL} 'names: (' || :query || ')' ORDER BY rowid DESC LIMIT ${FIRST_PASS_CANDIDATE_LIMIT})
  ORDER BY score LIMIT ${FIRST_PASS_RESULT_LIMIT}`;

/** The FTS table is contentless (terms and positions only), so displayed text must be read from the note itself. */
const SCHEMA_SQL = `
  DROP TABLE IF EXISTS notes;
  DROP TABLE IF EXISTS marks;
  DROP TABLE IF EXISTS words;
  PRAGMA user_version = ${CACHE_VERSION};
  CREATE TABLE notes (id INTEGER PRIMARY KEY, path TEXT, stamp TEXT, tags TEXT);
  CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT);
  CREATE VIRTUAL TABLE words USING fts5(
    names, body, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
  )`;

/** The full-text index, keyed by Note id. The file may be deleted at any time and shared between processes. */
export class SearchCache {
  private readonly db: Database;

  constructor(file: string) {
    try {
      this.db = openDatabase(file);
    } catch (error) {
      if (!['SQLITE_NOTADB', 'SQLITE_CORRUPT'].includes(getErrorCode(error))) throw error;
      for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
      this.db = openDatabase(file);
    }
  }

  /** Returns the checkpoint stored under `name`, or '' if there is none. */
  getCheckpoint(name: string): string {
    return this.db.prepare<[string], string>('SELECT value FROM marks WHERE name = ?').pluck().get(name) ?? '';
  }

  setCheckpoint(name: string, value: string): void {
    this.db.prepare('REPLACE INTO marks VALUES (?, ?)').run(name, value);
  }

  /** Maps each note id to its path concatenated with its file signature. */
  getNoteVersions(): Map<number, string> {
    return new Map(this.db.prepare<[], [number, string]>('SELECT id, path || stamp FROM notes').raw().all());
  }

  /** Inserts or replaces `notes` in one transaction. A null `note` deletes the entry for `id`. */
  updateNotes(notes: readonly (readonly [id: number, note: CachedNote | null])[]): void {
    const deleteStatements = ['words', 'notes'].map((table) => this.db.prepare(`DELETE FROM ${table} WHERE rowid = ?`));
    const insertNote = this.db.prepare('INSERT INTO notes VALUES (?, ?, ?, ?)');
    const insertWords = this.db.prepare('INSERT INTO words (rowid, names, body) VALUES (?, ?, ?)');
    const writeNotes = this.db.transaction(() => {
      for (const [id, note] of notes) {
        for (const statement of deleteStatements) statement.run(id);
        if (!note) continue;
        insertNote.run(id, note.path, note.fileSignature, JSON.stringify(note.tags));
        insertWords.run(id, note.names, note.body);
      }
    });
    writeNotes.immediate();
  }

  /** Yields the notes that match all (`AND`) or any (`OR`) of `phrases`, in order of relevance. */
  *searchNotes(phrases: readonly string[], operator: 'AND' | 'OR'): Generator<SearchHit> {
    const query = phrases.map((phrase) => `"${phrase.replaceAll('"', '""')}"`).join(` ${operator} `);
    const selectNote = this.db.prepare<[number], [string, string]>('SELECT path, tags FROM notes WHERE id = ?').raw();
    for (const id of this.rankMatches(query)) {
      const row = selectNote.get(id);
      if (row) yield { path: row[0], tags: JSON.parse(row[1]) as string[] };
    }
  }

  close(): void {
    this.db.close();
  }

  /**
   * Yields matching ids by rank. The second query scores all matches, and runs only if the caller exhausts the first
   * pass.
   */
  private *rankMatches(query: string): Generator<number> {
    const queryIds = (sql: string): number[] => this.db.prepare<[object], number>(sql).pluck().all({ query });
    const firstPassIds = new Set(queryIds(FIRST_PASS_SQL));
    yield* firstPassIds;
    if (firstPassIds.size >= FIRST_PASS_RESULT_LIMIT / 2)
      yield* queryIds(`${SCORE_SQL} :query ORDER BY score`).filter((id) => !firstPassIds.has(id));
  }
}

function openDatabase(file: string): Database {
  const db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    db.pragma('mmap_size = 1000000000');
    const isCurrent = (): boolean => db.pragma('user_version', { simple: true }) === CACHE_VERSION;
    // Check again under the write lock: another process may have rebuilt the cache.
    if (!isCurrent()) db.transaction(() => isCurrent() || db.exec(SCHEMA_SQL)).immediate();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
