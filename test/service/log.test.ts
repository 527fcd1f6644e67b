import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLogger } from '../../companion/config/log';
import { createTempDirectory } from '../harness/test-ontology';

/** Logs `entryCount` entries of 1 MB each, and returns the log directory. */
function writeLogEntries(entryCount) {
  const logDir = createTempDirectory();
  const logger = createLogger({ logDir }, () => {});
  for (let index = 0; index < entryCount; index++) logger.info({ index }, 'x'.repeat(1 << 20));
  return logDir;
}

test('log rotation keeps three old files', () => {
  expect(readdirSync(writeLogEntries(27))).toEqual(['errand.log', 'errand.log.1', 'errand.log.2', 'errand.log.3']);
});

test('errand.log contains the entries since the last rotation as JSON lines', () => {
  const lines = readFileSync(join(writeLogEntries(7), 'errand.log'), 'utf8').split('\n');
  expect(JSON.parse(lines[1])).toMatchObject({ level: 'info', index: 6 });
});
