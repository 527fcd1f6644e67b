import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { SearchCache } from '../../companion/store/search-cache';
import { createTempDirectory } from '../harness/test-ontology';

test.each([
  ['the current version is kept', '', '1'],
  ['an earlier version is emptied', 'PRAGMA user_version = 0', ''],
])('a cache of %s', (_, sql, expected) => {
  const file = join(createTempDirectory(), 'search.db');
  const cache = new SearchCache(file);
  cache.setCheckpoint('position', '1');
  cache.close();
  new Sqlite(file).exec(sql).close();
  const reopenedCache = new SearchCache(file);
  expect(reopenedCache.getCheckpoint('position')).toBe(expected);
  reopenedCache.close();
});
