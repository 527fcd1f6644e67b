import { setImmediate as yieldEventLoop } from 'node:timers/promises';
import PQueue from 'p-queue';
import { ErrandError, formatError } from '../../shared/error';
import { createMessageRedactor, listSecretWarnings } from '../agents/redact';
import { getStagedCommands, loadRunContext, type RunContext } from '../agents/run-context';
import { getWorkingDirectory, removeRunDirectory, resetWorkingDirectory } from '../agents/working-directory';
import { prepareChanges, type PreparedChange } from '../changes/propose/prepare-changes';
import { createProposal } from '../changes/propose/proposal-store';
import type { AppPaths } from '../config/app-paths';
import type { Logger } from '../config/log';
import { isStoreFailure } from '../ontology/errors';
import type { Job, JobResult } from '../ontology/job';
import { generateKey } from '../ontology/kernels/keys';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { listRuns } from '../ontology/views/work-views';
import { loadAdapter } from '../providers';
import { createFailureResult, type RunResult } from '../providers/adapter';
import type { Environment } from '../providers/auth-config';
import { createMcpFailure } from '../providers/classify-error';
import type { NoteIndex } from '../vault/note-index';
import { MessageWriter } from './message-writer';
import { killOrphanProcesses, PROCESS_STARTING } from './orphan-processes';
import { superviseProcess, type SupervisedProcess } from './supervisor';
import { validateRun } from './validate-run';

const NEW_SESSION_MESSAGE =
  'The previous session cannot be resumed. Starting a new session with the conversation history.';

/** Job handler for agent work. Each attempt creates one AgentRun. */
export class AgentRunner {
  private readonly messageWriter: MessageWriter;
  private readonly pendingCleanups = new Set<Promise<void>>();
  /**
   * Spawning blocks the event loop, so spawns are chained one per iteration, which lets cancellations run between them.
   */
  private readonly spawnQueue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly ontology: Ontology,
    private readonly appPaths: AppPaths,
    private readonly index: NoteIndex,
    private readonly logger: Logger,
  ) {
    this.messageWriter = new MessageWriter(ontology, logger);
  }

  async handleJob(job: Job): Promise<JobResult> {
    const { ontology } = this;
    const { item } = job;
    await killOrphanProcesses(ontology, listRuns(ontology, item.id));
    const fields = {
      work: item.id,
      agent: item.get('agent'),
      provider: item.get('lane'),
      attempt: item.get('attempts'),
    };
    const run = job.runUnderLease(() =>
      ontology.createNode('AgentRun', {
        ...fields,
        key: generateKey('r'),
        process: PROCESS_STARTING,
        started_at: ontology.now(),
      }),
    );
    resetWorkingDirectory(getWorkingDirectory(this.appPaths, run));

    let treeExited = Promise.resolve();
    try {
      let runContext = loadRunContext(ontology, this.appPaths, run);
      validateRun(this.index, runContext, item);
      ontology.setFields(run.id, { private_access: runContext.hasPrivateAccess });
      for (;;) {
        const agentProcess = await this.launchProcess(run, runContext, job.signal);
        treeExited = agentProcess.treeExited;
        const result = await agentProcess.result;
        await this.messageWriter.waitUntilStored(run.id);
        // A success releases the worker slot immediately. A failure may be retried, so wait until its processes have
        // exited.
        if (result.failure) await treeExited;
        if (!result.isSessionLost || !runContext.resumeState)
          return this.buildJobResult(run, runContext, result, agentProcess.env);
        this.messageWriter.enqueueMessage(run.id, { stream: 'stdout', kind: 'text', text: NEW_SESSION_MESSAGE });
        ontology.setFields(run.id, { staged: null, connected: null });
        runContext = { ...runContext, resumeState: null };
      }
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return this.buildJobResult(run, null, createFailureResult(formatError(error), 'permanent'), {});
    } finally {
      this.scheduleCleanup(run, treeExited);
    }
  }

  /** Resolves when the processes of all finished runs have exited and been cleaned up. */
  async waitForCleanups(): Promise<void> {
    await Promise.all(this.pendingCleanups);
  }

  private async launchProcess(
    run: TypedNode<'AgentRun'>,
    runContext: RunContext,
    signal: AbortSignal,
  ): Promise<SupervisedProcess & { env: Environment }> {
    const spec = await (await loadAdapter(runContext.provider.kind))(runContext);
    const env = { ...process.env, ...runContext.provider.env, ...spec.env };
    const redact = createMessageRedactor(env);
    let isDisconnected = false;
    await this.spawnQueue.add(() => yieldEventLoop());
    signal.throwIfAborted();
    const { result, treeExited } = superviseProcess(spec, {
      ...{ runKey: runContext.run, cwd: runContext.workingDirectory, env, signal },
      timeoutMs:
        runContext.agent.get('timeout') ??
        (runContext.provider.timeout_seconds ?? runContext.config.timeout_seconds) * 1000,
      idleTimeoutMs: (runContext.provider.idle_timeout_seconds ?? runContext.config.idle_timeout_seconds) * 1000,
      onStart: (processId) => this.recordProcessId(run, processId),
      onMessage: (message) => {
        isDisconnected ||= message.stream === 'stderr' && (spec.disconnectPattern?.test(message.text) ?? false);
        this.messageWriter.enqueueMessage(run.id, { ...message, text: redact(message.text) });
      },
      waitUntilStored: () => this.messageWriter.waitUntilStored(run.id),
    });
    const checkToolConnection = (runResult: RunResult): RunResult =>
      isDisconnected
        ? { ...runResult, ...createMcpFailure('the connection closed during the run') }
        : this.attachStagedCommands(run, runResult);
    return { env, treeExited, result: spec.usesTools ? result.then(checkToolConnection) : result };
  }

  /**
   * Adds the run's staged commands to `result`. Fails the run if it never connected to the MCP server, because it would
   * otherwise look like a success with no changes.
   */
  private attachStagedCommands({ id }: TypedNode<'AgentRun'>, result: RunResult): RunResult {
    const run = this.ontology.requireNode(id);
    if (result.failure) return result;
    return {
      ...result,
      ...(run.get('connected')
        ? { commands: getStagedCommands(run) }
        : createMcpFailure('no connection was established')),
    };
  }

  private buildJobResult(
    run: TypedNode<'AgentRun'>,
    runContext: RunContext | null,
    result: RunResult,
    env: Environment,
  ): JobResult {
    const { ontology } = this;
    const redact = createMessageRedactor(env);
    let failure = result.failure && { ...result.failure, message: redact(result.failure.message) };
    let changes: PreparedChange[] = [];
    if (runContext && !failure) {
      try {
        const commands = result.commands ?? [];
        // The private list, or the files that it names, may have changed during the run.
        const { access } =
          commands.length > 0 ? loadRunContext(ontology, this.appPaths, ontology.requireNode(run.id)) : runContext;
        changes = prepareChanges(
          commands,
          access,
          this.index,
          ontology.get(run.get('work')),
          run.get('started_at'),
        ).map((change) => addSecretWarnings(change, env));
      } catch (error) {
        failure = {
          class: 'transient',
          message: `The agent's result failed validation, and no changes were made. ${formatError(error)}`,
        };
      }
    }
    const exactSummary = (result.summary ?? '').toWellFormed();
    const summary = redact(exactSummary);
    const writeResult = (): void => {
      ontology.setFields(run.id, {
        summary,
        exact_summary: exactSummary === summary ? null : exactSummary,
        error: failure?.message,
        session: result.session,
        grant: result.session && runContext?.permissionsHash,
        tokens: result.tokens,
        cost: result.cost,
      });
      ontology.runAction('finish-run', run.id);
      if (changes.length > 0)
        createProposal(ontology, this.index, changes, {
          agent: run.get('agent') ?? '',
          summary,
          work: run.get('work') ?? 0,
          run: run.id,
        });
    };
    return { summary, failure, writeResult };
  }

  /**
   * Stores `processId` on `run`. Store failures (locked or full) are ignored, because the processes can also be found
   * by the run key.
   */
  private recordProcessId(run: TypedNode<'AgentRun'>, processId: string | null): void {
    try {
      this.ontology.setFields(run.id, { process: processId });
    } catch (error) {
      if (!isStoreFailure(error)) throw error;
    }
  }

  private scheduleCleanup(run: TypedNode<'AgentRun'>, treeExited: Promise<void>): void {
    const cleanup: Promise<void> = treeExited
      .then(() => this.recordProcessId(run, null))
      .then(() => {
        const latestRun = this.ontology.queryFirst('AgentRun', {
          where: { work: run.get('work') },
          descending: true,
        });
        if (latestRun?.id === run.id) removeRunDirectory(getWorkingDirectory(this.appPaths, run));
      })
      .catch((error: unknown) => this.logger.warn(`Cleanup of run ${run.get('key')} failed: ${formatError(error)}`))
      .finally(() => this.pendingCleanups.delete(cleanup));
    this.pendingCleanups.add(cleanup);
  }
}

/** A change that contains a secret is also marked `active`, which excludes it from automatic approval. */
function addSecretWarnings(change: PreparedChange, env: Environment): PreparedChange {
  const texts = Object.values(change.step)
    .flat()
    .filter((value) => typeof value === 'string');
  const warnings = listSecretWarnings(env, texts);
  return { ...change, active: change.active || warnings.length > 0, warnings: [...change.warnings, ...warnings] };
}
