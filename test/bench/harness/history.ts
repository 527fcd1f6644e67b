import { createHash } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MIRROR, Ontology } from '../../../companion/ontology/ontology';
import { MIGRATIONS } from '../../../companion/store/migrations';

const BATCH_SIZE = 1000;

/**
 * Returns the path of a store with work for the agent `helper`. It is cached until the store format changes.
 * Finished items have no notes, and queued items are dirty.
 */
export function buildHistoryStore(workItemType, finishedCount, queuedCount) {
  const formatHash = createHash('sha256').update(JSON.stringify([MIGRATIONS, [...workItemType.fields.values()]]));
  const file = join(
    import.meta.dirname,
    `../../../.cache/history-${finishedCount}-${formatHash.digest('hex').slice(0, 8)}.db`,
  );
  if (existsSync(file)) return file;

  const partialFile = `${file}.partial`;
  for (const suffix of ['', '-wal', '-shm']) rmSync(partialFile + suffix, { force: true });
  const ontology = new Ontology(partialFile, { actor: 'bench' });
  ontology.upsertNode('Provider', 'helper', { kind: 'command' });
  ontology.upsertNode('Agent', 'helper', { name: 'helper', provider: 'helper' });
  const addWorkItem = (index) => {
    const { id } = ontology.createNode('WorkItem', { agent: 'helper', prompt: `Task ${index}`, run: true });
    if (index >= finishedCount) return;
    ontology.runAction('claim-work', id, { owner: 'bench', until: 0 });
    ontology.runAction('complete-work', id, { summary: 'Nothing to change.' });
    ontology.setFields(id, { [MIRROR.id]: ontology.requireNode(id).get('key'), [MIRROR.dirty]: null });
  };
  for (let index = 0; index < finishedCount + queuedCount;) {
    const end = Math.min(index + BATCH_SIZE, finishedCount + queuedCount);
    ontology.runTransaction(() => {
      while (index < end) addWorkItem(index++);
    });
  }
  ontology.close();
  renameSync(partialFile, file);
  rmSync(`${partialFile}.bell`);
  return file;
}
