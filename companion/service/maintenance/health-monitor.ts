import { statSync } from 'node:fs';
import { formatError } from '../../../shared/error';
import type { AppPaths } from '../../config/app-paths';
import { getDistPath } from '../../config/dist-path';
import type { Logger } from '../../config/log';
import type { Ontology } from '../../ontology/ontology';
import { runHealthChecks } from './doctor';

export const SERVICE_HEALTH_CHECK_KEY = 'service';

const UPGRADE_CHECK_INTERVAL_MS = 15_000;
const RECHECK_DELAY_MS = 30 * 60_000;

/**
 * Runs the health checks inside the service, whose credentials and directory permissions differ from a terminal's.
 * Calls `onUpgrade` when the installed program has changed and no work is running. Returns a function that stops the
 * monitor.
 */
export function startHealthMonitor(
  ontology: Ontology,
  appPaths: AppPaths,
  logger: Logger,
  onUpgrade: () => void,
): () => void {
  let recheckTimer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const recordHealthChecks = async (): Promise<void> => {
    const checkResults = await runHealthChecks(appPaths, false);
    if (isStopped) return;
    ontology.upsertNode('Checkup', SERVICE_HEALTH_CHECK_KEY, {
      findings: JSON.stringify(checkResults),
      at: ontology.now(),
    });
    if (checkResults.some(({ ok }) => !ok)) recheckTimer = setTimeout(startHealthChecks, RECHECK_DELAY_MS);
  };
  const startHealthChecks = (): void =>
    void recordHealthChecks().catch((error: unknown) =>
      logger.warn(`Failed to run the health checks: ${formatError(error)}`),
    );
  startHealthChecks();

  // Use ctime, because npm sets the same fixed mtime on every file that it unpacks.
  const upgradeTimer = setInterval(() => {
    const installedAt = statSync(getDistPath('errand.js'), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    const isUpgraded = installedAt > performance.timeOrigin && Date.now() - installedAt > UPGRADE_CHECK_INTERVAL_MS / 3;
    if (isUpgraded && ontology.countNodes('WorkItem', { where: { state: 'running' } }) === 0) onUpgrade();
  }, UPGRADE_CHECK_INTERVAL_MS);

  return () => {
    isStopped = true;
    clearTimeout(recheckTimer);
    clearInterval(upgradeTimer);
  };
}
