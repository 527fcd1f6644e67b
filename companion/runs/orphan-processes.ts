import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { getKey } from '../ontology/views/work-views';
import { killProcessTree } from '../process/kill-tree';

const KILL_GRACE_MS = 500;

/** The value of an AgentRun's `process` field until its pid is known. */
export const PROCESS_STARTING = 'starting';

/** Terminates the remaining processes of `runs`, whose worker no longer supervises them. */
export async function killOrphanProcesses(ontology: Ontology, runs: readonly TypedNode<'AgentRun'>[]): Promise<void> {
  const terminations = runs.map(async (run) => {
    const root = run.get('process');
    if (root === null) return;
    await killProcessTree({ run: getKey(run), root: root === PROCESS_STARTING ? null : root }, KILL_GRACE_MS);
    ontology.setFields(run.id, { process: null });
  });
  await Promise.all(terminations);
}
