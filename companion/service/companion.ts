import { resolvePrivateList } from '../access/private-list';
import { syncAgents } from '../agents/sync-agents';
import { wrapWithAutoApproval } from '../automation/auto-approval';
import { NoteWatchTrigger } from '../automation/note-watch-trigger';
import { createApplyHandler } from '../changes/apply/apply';
import { WriteJournal } from '../changes/apply/journal';
import { createUndoHandler } from '../changes/apply/undo';
import { createVerifyHandler } from '../changes/apply/verify';
import type { AppPaths } from '../config/app-paths';
import { readConfig } from '../config/config';
import type { Logger } from '../config/log';
import { discoverExtensions } from '../extensions/discover';
import { Mirror } from '../mirror/mirror';
import { VaultLock } from '../mirror/vault-lock';
import { startNotifier } from '../notifications/notifier';
import type { JobHandler } from '../ontology/job';
import type { Ontology } from '../ontology/ontology';
import { getCurrentProcessId } from '../process/process-table';
import { AgentRunner } from '../runs/runner';
import { NoteIndex } from '../vault/note-index';
import { hasPendingWork } from '../worker/queue';
import { Worker } from '../worker/worker';
import { watchConfig } from './config-watcher';
import { ensureFolders } from './setup';
import { startStateLogger } from './state-logger';

export interface CompanionOptions {
  /** False for an additional worker, which neither mirrors nor writes to the vault. */
  readonly mirror: boolean;
  readonly concurrency?: number;
  readonly takeOver?: boolean;
  /** Called when another companion has taken the vault lock. This companion must then stop. */
  onLockLost(reason: string): void;
}

export interface Companion extends AsyncDisposable {
  isIdle(): boolean;
}

/** Constructs and starts all components. Resolves after the initial synchronization. */
export async function startCompanion(
  ontology: Ontology,
  appPaths: AppPaths,
  logger: Logger,
  options: CompanionOptions,
): Promise<Companion> {
  // Components stop in reverse order of registration. If start-up throws, those already started are stopped.
  await using stack = new AsyncDisposableStack();
  let config = readConfig(appPaths);
  const processId = await getCurrentProcessId();
  const index = new NoteIndex(ontology, appPaths.vault);
  const runner = new AgentRunner(ontology, appPaths, index, logger);
  const handlers = new Map<string, JobHandler>([
    ['agent', wrapWithAutoApproval(ontology, appPaths.vault, (job) => runner.handleJob(job))],
  ]);

  const vaultLock = options.mirror
    ? new VaultLock(ontology, appPaths.vault, processId, (reason) => options.onLockLost(reason))
    : null;
  const mirror = vaultLock && new Mirror(ontology, appPaths, index, vaultLock, logger);
  if (vaultLock) {
    await vaultLock.acquireLock(options.takeOver ?? false);
    stack.defer(() => vaultLock.releaseLock());
    ensureFolders(appPaths.vault);
    const journal = new WriteJournal(ontology, index);
    handlers
      .set('apply', createApplyHandler(ontology, index, journal))
      .set('undo', createUndoHandler(ontology, index, journal))
      .set('verify', createVerifyHandler(ontology, index, journal));
  }
  await discoverExtensions(ontology, appPaths);
  // Index the private folders, so that their renames are followed even if the config was edited by hand.
  resolvePrivateList(index, config.private);
  stack.defer(startStateLogger(ontology, logger));
  stack.defer(async () => void (await Promise.all([runner.waitForCleanups(), mirror?.stop()])));
  if (mirror) stack.defer(startNotifier(ontology, () => config.notifications));
  const watchTrigger =
    mirror && stack.adopt(new NoteWatchTrigger(ontology, appPaths, logger), (trigger) => trigger.stop());
  stack.defer(
    watchConfig(appPaths, logger, async () => {
      config = readConfig(appPaths);
      await discoverExtensions(ontology, appPaths);
      syncAgents(ontology, appPaths);
      resolvePrivateList(index, config.private);
      watchTrigger?.recheckAllNotes();
    }),
  );

  // Start the mirror before the worker: a `cancel` set while no companion was running must be read before its work is
  // claimed.
  if (mirror) await mirror.start();
  else syncAgents(ontology, appPaths);
  const worker = new Worker(ontology, {
    id: processId,
    handlers,
    log: logger,
    getConcurrency: () => options.concurrency ?? config.concurrency,
    leaseMs: config.lease_seconds * 1000,
  });
  stack.defer(() => worker.stop());
  await worker.start();

  const started = stack.move();

  return {
    isIdle: () => !hasPendingWork(ontology) && (mirror?.isIdle() ?? true) && (watchTrigger?.isIdle ?? true),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
