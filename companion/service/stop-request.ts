/** Stops a service through the store, for Windows, where a process without a console cannot receive a signal. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ontology } from '../ontology/ontology';
import { COMPANION_KEY } from '../ontology/views/companion';
import { isAlive } from '../process/process-table';

const STOP_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 100;

/** Registers the companion that holds the vault lock as the service. Calls `onStopRequested` on `requestServiceStop`. */
export function listenForStopRequest(ontology: Ontology, onStopRequested: () => void): void {
  const getCompanion = () => ontology.findByKey('Companion', COMPANION_KEY);
  ontology.upsertNode('Companion', COMPANION_KEY, { service_process: getCompanion()?.get('process') });
  ontology.onCommit((commit) => {
    if (!commit && getCompanion()?.get('service_process') === null) onStopRequested();
  });
}

/** Asks the service's companion to shut down. Resolves when it has exited, or after `STOP_TIMEOUT_MS`. */
export async function requestServiceStop(ontology: Ontology): Promise<void> {
  const processId = ontology.findByKey('Companion', COMPANION_KEY)?.get('service_process');
  if (!processId) return;
  ontology.upsertNode('Companion', COMPANION_KEY, { service_process: null });
  const deadline = performance.now() + STOP_TIMEOUT_MS;
  while (performance.now() < deadline && (await isAlive(processId))) await sleep(POLL_INTERVAL_MS);
}
