import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Ontology } from '../../companion/ontology/ontology';

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'errand-test-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Opens a real store in the test process, with one agent named `helper` and a clock that reads `clock.now`. */
export function createTestOntology(startTime = Date.parse('2027-03-01T12:00:00Z')) {
  const clock = { now: startTime };
  const file = join(createTempDirectory(), 'store.db');
  const ontology = new Ontology(file, { actor: 'test', now: () => clock.now });
  onTestFinished(() => ontology.close());
  ontology.upsertNode('Provider', 'helper', { kind: 'command' });
  ontology.upsertNode('Agent', 'helper', { name: 'helper', provider: 'helper' });
  return { ontology, clock, file };
}
