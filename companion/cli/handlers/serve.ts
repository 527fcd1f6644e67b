import { readFileSync } from 'node:fs';
import { ErrandError, formatError } from '../../../shared/error';
import { createLogger, type Logger } from '../../config/log';
import { startCompanion } from '../../service/companion';
import { startHealthMonitor } from '../../service/maintenance/health-monitor';
import { listenForStopRequest } from '../../service/stop-request';
import { printLine } from '../output';
import type { CliSession, CommandResult } from '../session';

export interface ServeOptions {
  readonly mirror: boolean;
  readonly concurrency?: number;
  readonly untilIdle?: boolean;
  readonly takeOver?: boolean;
  readonly service?: boolean;
  readonly launch?: string;
  onReady?(): void;
}

const SHUTDOWN_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const UPGRADE_MESSAGE = 'Errand was upgraded. Restarting the service.';
const IDLE_CHECK_INTERVAL_MS = 50;

export function runServeCommand(session: CliSession, options: ServeOptions): Promise<CommandResult> {
  return serveVault(session, { ...options, mirror: true });
}

export function runWorkerCommand(session: CliSession, options: ServeOptions): Promise<CommandResult> {
  return serveVault(session, { ...options, mirror: false });
}

/**
 * Runs a companion until it receives a shutdown signal, another companion takes over, or (with `options.untilIdle`) it
 * is idle.
 */
export async function serveVault(session: CliSession, options: ServeOptions): Promise<CommandResult> {
  if (options.launch) Object.assign(process.env, JSON.parse(readFileSync(options.launch, 'utf8')));
  // A service's stderr is not rotated, so its warnings go only to the log.
  const logger = createLogger(session.appPaths, (message) => options.service || printLine(message, process.stderr));
  process.on('uncaughtExceptionMonitor', (error) => logger.fatal({ stack: error.stack }, error.message));
  try {
    return await runCompanion(session, logger, options);
  } catch (error) {
    logger.error(formatError(error));
    throw error;
  }
}

async function runCompanion(session: CliSession, logger: Logger, options: ServeOptions): Promise<CommandResult> {
  const { ontology, appPaths } = session;
  session.disableEventRecording();
  const { promise: stopRequested, resolve: requestStop } = Promise.withResolvers<string>();
  const handleSignal = (): void => requestStop('Stopped.');
  for (const signal of SHUTDOWN_SIGNALS) process.on(signal, handleSignal);

  const companion = await startCompanion(ontology, appPaths, logger, {
    ...options,
    onLockLost: (reason) => requestStop(`${reason} Stopped.`),
  });
  if (options.service) listenForStopRequest(ontology, handleSignal);
  logger.info({ vault: appPaths.vault, mirror: options.mirror }, 'Ready');
  session.printMessage(`Ready: ${options.mirror ? 'serving' : 'working for'} ${appPaths.vault}`);
  options.onReady?.();
  const idleCheckTimer = options.untilIdle
    ? setInterval(() => companion.isIdle() && requestStop('Stopped: no work is pending.'), IDLE_CHECK_INTERVAL_MS)
    : undefined;
  const stopHealthMonitor = options.service
    ? startHealthMonitor(ontology, appPaths, logger, () => requestStop(UPGRADE_MESSAGE))
    : undefined;

  const reason = await stopRequested;
  clearInterval(idleCheckTimer);
  stopHealthMonitor?.();
  // With the handlers removed, a second signal terminates the process immediately, and the reaper terminates its
  // agents.
  for (const signal of SHUTDOWN_SIGNALS) process.off(signal, handleSignal);
  await companion[Symbol.asyncDispose]();
  // Exit with an error, because service managers restart a service only after a failure.
  if (reason === UPGRADE_MESSAGE) throw new ErrandError('upgraded', reason);
  logger.info(reason);
  return { data: { vault: appPaths.vault, reason }, text: reason };
}
