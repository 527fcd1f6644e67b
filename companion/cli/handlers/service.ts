import { existsSync } from 'node:fs';
import { ErrandError, formatError } from '../../../shared/error';
import { getStderrFilePath } from '../../config/log';
import { parseHealthCheckResults } from '../../ontology/views/status';
import { SERVICE_HEALTH_CHECK_KEY } from '../../service/maintenance/health-monitor';
import { launchd } from '../../service/platforms/launchd';
import { createServiceSpec, type ServiceManager, type ServiceSpec } from '../../service/platforms/service-manager';
import { systemd } from '../../service/platforms/systemd';
import { windows } from '../../service/platforms/windows';
import { showProgress } from '../output';
import type { CliSession, CommandResult } from '../session';
import { describeLastFailure } from './logs';
import { createHealthReport } from './maintenance';
import { getCompanionStatus } from './status';

const HEALTH_CHECK_TIMEOUT_MS = 120_000;
const START_TIMEOUT_MS = 30_000;

function getServiceManager(platformName: string = process.platform): ServiceManager {
  return { darwin: launchd, win32: windows }[platformName] ?? systemd;
}

async function requireServiceManager(
  { ontology, appPaths }: CliSession,
  mustBeInstalled: boolean,
): Promise<[ServiceManager, ServiceSpec]> {
  const [manager, service] = [getServiceManager(), createServiceSpec(ontology, appPaths)];
  await manager.checkAvailability().catch((error: unknown) => {
    const hint = `Run errand serve --vault "${appPaths.vault}" instead, from tmux, a container or a login script.`;
    throw new ErrandError(
      'no_service_manager',
      `No service manager is available for the current user (${formatError(error)}).`,
      hint,
    );
  });
  if (mustBeInstalled && !existsSync(manager.getDefinitionPath(service)))
    throw new ErrandError('not_installed', 'No service is installed for this vault.', 'Run errand service install.');
  return [manager, service];
}

export async function installService(
  session: CliSession,
  options: { print?: boolean; platform?: string },
): Promise<CommandResult> {
  if (options.platform && !options.print) throw new ErrandError('usage', '--platform requires --print.');
  if (options.print) {
    const [manager, service] = [
      getServiceManager(options.platform),
      createServiceSpec(session.ontology, session.appPaths),
    ];
    const definition = manager.formatDefinition(service);
    return { data: { file: manager.getDefinitionPath(service), definition }, text: definition.trimEnd() };
  }
  const { ontology } = session;
  const [manager, service] = await requireServiceManager(session, false);
  const { running, pid } = await getCompanionStatus(ontology);
  if (running && !existsSync(manager.getDefinitionPath(service)))
    throw new ErrandError(
      'already_running',
      `A companion is already running for this vault, as process ${pid}.`,
      'Stop it, then install the service.',
    );

  const since = ontology.now();
  await manager.install(service);
  session.printMessage(`Installed ${manager.getDefinitionPath(service)}.`);
  await waitForServiceStart(session, since);
  showProgress('Running health checks in the service');
  const healthCheck = await session.waitUntil(
    () =>
      ontology.queryFirst('Checkup', { where: { place: SERVICE_HEALTH_CHECK_KEY, at: { above: since } } }) ?? undefined,
    HEALTH_CHECK_TIMEOUT_MS,
  );
  if (!healthCheck)
    throw new ErrandError(
      'service_failed',
      `The service started, but its health checks did not finish within ${HEALTH_CHECK_TIMEOUT_MS / 1000} s.`,
      'Run errand service logs for details.',
    );
  return createHealthReport(parseHealthCheckResults(healthCheck.get('findings')));
}

async function waitForServiceStart(session: CliSession, since: number): Promise<void> {
  showProgress('Waiting for the service to start');
  if (
    await session.waitUntil(
      () => session.ontology.queryFirst('Companion', { where: { started_at: { above: since } } }) ?? undefined,
      START_TIMEOUT_MS,
    )
  )
    return;
  const diskAccessHint =
    process.platform === 'darwin'
      ? ` If the log is empty, read ${getStderrFilePath(session.appPaths)}, and grant ${process.execPath} Full Disk Access in System Settings.`
      : '';
  throw new ErrandError(
    'service_failed',
    `The service did not start within ${START_TIMEOUT_MS / 1000} s.`,
    `Run errand service logs for details.${diskAccessHint}`,
  );
}

export async function uninstallService(session: CliSession): Promise<CommandResult> {
  const [manager, service] = await requireServiceManager(session, true);
  await manager.uninstall(service);
  for (const id of session.ontology.queryIds('Checkup', { where: { place: SERVICE_HEALTH_CHECK_KEY } }))
    session.ontology.removeNode(id);
  return { data: { installed: false }, text: 'Uninstalled the service. Your notes, config and store are unchanged.' };
}

export function startService(session: CliSession): Promise<CommandResult> {
  return controlService(session, 'start');
}

export function stopService(session: CliSession): Promise<CommandResult> {
  return controlService(session, 'stop');
}

export function restartService(session: CliSession): Promise<CommandResult> {
  return controlService(session, 'restart');
}

async function controlService(session: CliSession, action: 'start' | 'stop' | 'restart'): Promise<CommandResult> {
  const [manager, service] = await requireServiceManager(session, true);
  const since = action === 'start' && (await getCompanionStatus(session.ontology)).running ? 0 : session.ontology.now();
  if (action !== 'start') await manager.stop(service);
  if (action !== 'stop') await manager.start(service).then(() => waitForServiceStart(session, since));
  return showServiceStatus(session);
}

export async function showServiceStatus({ ontology, appPaths }: CliSession): Promise<CommandResult> {
  const file = getServiceManager().getDefinitionPath(createServiceSpec(ontology, appPaths));
  const isInstalled = existsSync(file);
  const companion = await getCompanionStatus(ontology);
  const lines = [
    isInstalled
      ? `The service is installed. Definition file: ${file}.`
      : 'No service is installed for this vault. Run errand service install, or errand serve.',
    companion.running
      ? `The companion has been running since ${companion.since}, as process ${companion.pid}.`
      : `The companion is not running.${describeLastFailure(appPaths)}`,
  ];
  return { data: { installed: isInstalled, file, ...companion }, text: lines.join('\n') };
}
