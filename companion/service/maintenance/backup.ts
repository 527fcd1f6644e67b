import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { ErrandError } from '../../../shared/error';
import type { AppPaths } from '../../config/app-paths';
import { Ontology } from '../../ontology/ontology';
import { getKey } from '../../ontology/views/work-views';
import { backUpStore, replaceStore, verifyStore } from '../../store/store-file';

export function writeBackup({ storeFile }: AppPaths, file: string): void {
  if (existsSync(file))
    throw new ErrandError(
      'exists',
      `The backup file ${file} already exists.`,
      'Choose another file name. Existing backups are never overwritten.',
    );
  mkdirSync(dirname(file), { recursive: true });
  backUpStore(storeFile, file);
}

/** Verifies the backup `file`, prepares a temporary copy of it, and then replaces `storeFile` with that copy. */
export function restoreStore({ storeFile }: AppPaths, file: string): { held: string[]; previous: string | null } {
  if (!existsSync(file)) throw new ErrandError('not_found', `Backup file not found: ${file}.`);
  verifyStore(file);
  const temporaryFile = `${storeFile}.restoring`;
  const previousStoreFile = existsSync(storeFile)
    ? `${storeFile}.before-restore-${new Date().toISOString().replace(/\W/g, '')}`
    : null;
  try {
    copyFileSync(file, temporaryFile);
    chmodSync(temporaryFile, 0o600);
    const heldKeys = holdUnfinishedWork(temporaryFile);
    replaceStore(storeFile, temporaryFile, previousStoreFile ?? '');
    return { held: heldKeys, previous: previousStoreFile };
  } finally {
    for (const suffix of ['', '.bell', '-wal', '-shm']) rmSync(temporaryFile + suffix, { force: true });
  }
}

function holdUnfinishedWork(file: string): string[] {
  const ontology = new Ontology(file, { actor: 'restore' });
  try {
    return ontology.runTransaction(() => {
      for (const id of ontology.queryIds('Companion')) ontology.setFields(id, { process: null });
      for (const id of ontology.queryIds('Agent')) ontology.runAction('restart-watch', id);
      const unfinishedItems = (['queued', 'running'] as const).flatMap((state) =>
        ontology.queryNodes('WorkItem', { where: { state } }),
      );
      for (const { id } of unfinishedItems) ontology.runAction('hold-restored-work', id);
      return unfinishedItems.filter((item) => item.get('agent') !== null).map(getKey);
    });
  } finally {
    ontology.close();
  }
}
