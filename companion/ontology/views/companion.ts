import type { Ontology } from '../ontology';

/** The natural key of the store's only Companion node. */
export const COMPANION_KEY = 'companion';

export interface RunningCompanion {
  readonly processId: string;
  readonly startedAt: number;
}

/** Returns the companion of this store, or null if none is running. A killed companion leaves its process id behind. */
export async function findRunningCompanion(
  ontology: Ontology,
  isAlive: (processId: string) => Promise<boolean>,
): Promise<RunningCompanion | null> {
  const node = ontology.findByKey('Companion', COMPANION_KEY);
  const processId = node?.get('process');
  return processId && (await isAlive(processId)) ? { processId, startedAt: node?.get('started_at') ?? 0 } : null;
}
