import { resolve } from 'node:path';
import { ErrandError } from '../../../shared/error';
import { formatCount } from '../../../shared/pluralize';
import { parseDuration } from '../../../shared/time';
import { parseHealthCheckResults, type HealthCheckResult } from '../../ontology/views/status';
import { restoreStore, writeBackup } from '../../service/maintenance/backup';
import { runHealthChecks } from '../../service/maintenance/doctor';
import { SERVICE_HEALTH_CHECK_KEY } from '../../service/maintenance/health-monitor';
import { pruneWork } from '../../service/maintenance/prune';
import { showProgress } from '../output';
import type { CliSession, CommandResult } from '../session';
import { syncDefinitions } from '../sync-definitions';
import { checkPrivateEntries } from './private';
import { getCompanionStatus } from './status';

export function createHealthReport(checkResults: readonly HealthCheckResult[]): CommandResult {
  const failures = checkResults.filter(({ ok }) => !ok);
  const text = checkResults
    .map(
      ({ ok, name, detail, fix }) => `${ok ? 'ok  ' : 'FAIL'}  ${name}: ${detail}${fix ? `\n      Fix: ${fix}` : ''}`,
    )
    .join('\n');
  const error =
    failures.length > 0
      ? new ErrandError(
          'unhealthy',
          `${formatCount(failures.length, 'health check')} failed: ${failures.map(({ name }) => name).join(', ')}.`,
          failures[0]?.fix,
        )
      : undefined;
  return { data: checkResults, text, error };
}

export async function runDoctor(session: CliSession): Promise<CommandResult> {
  showProgress('Checking');
  const checkResults = await runHealthChecks(session.appPaths, true);
  if (checkResults.some(({ ok, name }) => !ok && ['node', 'sqlite', 'store', 'config'].includes(name)))
    return createHealthReport(checkResults);

  const { ontology } = session;
  ontology.upsertNode('Checkup', 'terminal', { findings: JSON.stringify(checkResults), at: ontology.now() });
  for (const [name, detail] of await syncDefinitions(session))
    if (detail !== null)
      checkResults.push({ name, ok: false, detail, fix: 'Fix the error in that file, and save it.' });
  checkResults.push(...(await checkPrivateEntries(session)));
  const serviceCheckResults = (await getCompanionStatus(ontology)).running
    ? parseHealthCheckResults(ontology.findByKey('Checkup', SERVICE_HEALTH_CHECK_KEY)?.get('findings'))
    : [];
  for (const checkResult of serviceCheckResults)
    if (!checkResult.ok)
      checkResults.push({
        ...checkResult,
        name: `${checkResult.name}, inside the service`,
        fix: `${checkResult.fix} Then run errand service restart.`,
      });
  return createHealthReport(checkResults);
}

export function createBackup({ ontology, appPaths }: CliSession, rawPath: string): CommandResult {
  const file = resolve(rawPath);
  showProgress('Backing up');
  const cursor = ontology.getCursor();
  writeBackup(appPaths, file);
  return {
    data: { file },
    cursor,
    text: `Backed up the store to ${file}. The backup excludes the config file ${appPaths.configFile}, which may contain API keys.`,
  };
}

export function restoreBackup({ appPaths }: CliSession, rawPath: string): CommandResult {
  showProgress('Restoring');
  const data = restoreStore(appPaths, resolve(rawPath));
  const lines = [
    `Restored ${resolve(rawPath)}.`,
    data.previous !== null && `The previous store was saved as ${data.previous}.`,
    data.held.length > 0 &&
      `Unfinished work is on hold, because it may have run after the backup. Confirm each item with errand work retry: ${data.held.slice(0, 20).join(', ')}`,
  ];
  return { data, text: lines.filter(Boolean).join('\n') };
}

export function pruneOldWork(
  session: CliSession,
  { olderThan, dryRun: isDryRun = false }: { olderThan: string; dryRun?: boolean },
): CommandResult {
  const ageMs = /[a-z]$/i.test(olderThan) ? parseDuration(olderThan) : undefined;
  if (ageMs === undefined)
    throw new ErrandError(
      'usage',
      `Invalid value "${olderThan}" for --older-than.`,
      'Specify a duration with a unit, such as 90d or 12h.',
    );
  session.disableEventRecording();
  const { ontology, appPaths } = session;
  const pruneResult = pruneWork(
    ontology,
    appPaths.vault,
    ontology.now() - ageMs,
    isDryRun,
    (completedCount, totalCount) => showProgress(`Pruning ${completedCount + 1} of ${totalCount}`),
  );
  const warning = `Pruning deletes undo data: ${formatCount(pruneResult.undo_ended, 'applied proposal')} can no longer be undone.`;
  const lines = [
    `${isDryRun ? 'Would remove' : 'Removed'} ${formatCount(pruneResult.work, 'finished item')} and ${formatCount(pruneResult.removed_notes.length, 'generated note')}.`,
    ...(pruneResult.work > 0 ? [warning] : []),
    ...pruneResult.spared_notes.map((path) => `Not deleted, because it contains text that you wrote: ${path}`),
  ];
  return { data: { ...pruneResult, dry_run: isDryRun, warning }, text: lines.join('\n') };
}
