import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import debounce from 'debounce';
import { execa } from 'execa';
import { formatError, getErrorCode } from '../../shared/error';
import { LIMITS } from '../../shared/limits';
import { killProcessTree, type ProcessTree } from '../process/kill-tree';
import { LineSplitter } from '../process/line-splitter';
import { processTable, RUN_ENV_VARIABLE, type ProcessId } from '../process/process-table';
import { ReaperClient } from '../process/reaper-client';
import { Watchdog } from '../process/watchdog';
import {
  createFailureResult,
  type AgentMessage,
  type ProcessChannel,
  type ProcessSpec,
  type RunResult,
  type StreamName,
} from '../providers/adapter';

export interface SupervisorOptions {
  readonly runKey: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly idleTimeoutMs: number;
  onStart(root: ProcessId): void;
  onMessage(message: AgentMessage): void;
  /**
   * Resolves when all messages so far are stored. Reading pauses until then (backpressure), which bounds memory use.
   */
  waitUntilStored(): Promise<void>;
}

export interface SupervisedProcess {
  /** Resolves when the result is reported, which may be long before the process exits. */
  readonly result: Promise<RunResult>;
  /** Resolves when every process in the tree has exited. */
  readonly treeExited: Promise<void>;
}

const DEFAULT_KILL_GRACE_MS = 1000;
/** Time allowed for a process to exit after its result, before it is terminated. */
const EXIT_TIMEOUT_MS = 1000;
/** Time without output after which a complete document on stdout is accepted as the result. */
const DOCUMENT_DEBOUNCE_MS = 2000;
/**
 * A descendant may keep the pipes open after the process exits. Reading stops after `DRAIN_TIMEOUT_MS` or
 * `MAX_DRAIN_BYTES`.
 */
const DRAIN_TIMEOUT_MS = 200;
const MAX_DRAIN_BYTES = 4 << 20;
const STDERR_TAIL_LENGTH = 2000;

const reaper = new ReaperClient();

/** Spawns and supervises the agent process described by `spec`. Used for every provider kind. */
export function superviseProcess(spec: ProcessSpec, options: SupervisorOptions): SupervisedProcess {
  const [file = '', ...args] = spec.command;
  const { runKey, signal } = options;
  reaper.registerTree({ run: runKey, root: null });
  const env = { ...options.env, ...spec.env, [RUN_ENV_VARIABLE]: runKey };
  const startedAt = Date.now();
  const child = execa(file, args, {
    cwd: options.cwd,
    env,
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
    detached: process.platform !== 'win32',
  });
  const exited = new Promise<void>((resolve) => child.nodeChildProcess.once('exit', () => resolve()));
  const getProcessTree = trackProcessTree(runKey, child.pid, startedAt, exited, options);

  const { promise: result, resolve: resolveResult } = Promise.withResolvers<RunResult>();
  let isFinished = false;
  let isListening = true;
  let isAborted = false;
  let stderr = '';
  let drainedBytes = 0;
  let pendingWriteCount = 0;
  const documentChunks: Buffer[] = [];
  let documentBytes = 0;
  const checkDocument = debounce(() => {
    const documentResult = child.stdout.readableLength === 0 ? readDocument() : null;
    if (documentResult) reportResult(documentResult);
  }, DOCUMENT_DEBOUNCE_MS);

  const reportResult = (result: RunResult): void => {
    if (isFinished) return;
    isFinished = true;
    watchdog.stop();
    checkDocument.clear();
    signal.removeEventListener('abort', handleAbortSignal);
    // Unless aborted, defer by one event loop iteration, to include output that is pending on the other stream.
    const finalizeOutput = (): void => {
      flushPartialLines();
      isListening = false;
      resolveResult(result);
    };
    if (isAborted) finalizeOutput();
    else setImmediate(finalizeOutput);
  };
  const readDocument = (): RunResult | null =>
    (documentBytes <= LIMITS.lineBytes && spec.parseDocument?.(Buffer.concat(documentChunks).toString())) || null;
  const abortRun = (reason: string): void => {
    // A complete document is a valid result even if `DOCUMENT_DEBOUNCE_MS` has not elapsed.
    const documentResult = readDocument();
    isAborted = true;
    reportResult(documentResult ?? createFailureResult(reason));
  };
  const handleAbortSignal = (): void => abortRun('The run was aborted.');
  const watchdog = new Watchdog(options, abortRun);
  const channel: ProcessChannel = {
    stdin: child.stdin,
    emitMessage: (message) => options.onMessage(message),
    reportResult,
  };

  const handleLines = (stream: StreamName, lines: readonly string[]): void => {
    for (const text of lines) {
      if (stream === 'stderr') stderr = `${stderr}\n${text.slice(-STDERR_TAIL_LENGTH)}`.slice(-STDERR_TAIL_LENGTH);
      if (stream === 'stderr' || isFinished) channel.emitMessage({ stream, kind: 'text', text });
      else runOrAbort(() => spec.handleLine(text, channel));
    }
  };
  const runOrAbort = (callback: () => void): void => {
    try {
      callback();
    } catch (error) {
      abortRun(`Failed to process the agent's output: ${formatError(error)}`);
    }
  };
  const splitters = { stdout: new LineSplitter(), stderr: new LineSplitter() };
  const flushPartialLines = (): void =>
    (['stderr', 'stdout'] as const).forEach((stream) => handleLines(stream, splitters[stream].flushRemainder()));

  const consumeStream = (stream: StreamName, source: Readable): Promise<void> => {
    source.on('data', (chunk: Buffer) => {
      if (!isListening) return; // Discard the chunk but keep reading: a child blocked on a full pipe never exits.
      watchdog.resetIdleTimer();
      drainedBytes += chunk.length;
      if (stream === 'stdout' && spec.parseDocument && !isFinished) {
        if ((documentBytes += chunk.length) <= LIMITS.lineBytes) documentChunks.push(chunk);
        checkDocument();
      }
      handleLines(stream, splitters[stream].pushChunk(chunk));
      source.pause();
      pendingWriteCount++;
      void options.waitUntilStored().then(() => {
        pendingWriteCount--;
        source.resume();
      });
    });
    return new Promise((resolve) => source.once('close', () => resolve()));
  };

  if (child.pid === undefined) {
    void child.then((result) => reportResult(createSpawnFailure(file, result)));
  } else {
    const closed = Promise.all([consumeStream('stdout', child.stdout), consumeStream('stderr', child.stderr)]).then(
      () => true,
    );
    child.stdin.on('error', () => undefined); // Ignore EPIPE: an agent is not required to read stdin.
    void exited.then(async () => {
      drainedBytes = 0;
      // `elapsedMs` excludes time spent waiting for the store, so that a slow disk does not truncate the output.
      for (
        let elapsedMs = 0;
        elapsedMs < DRAIN_TIMEOUT_MS && drainedBytes < MAX_DRAIN_BYTES && !isFinished;
        elapsedMs += pendingWriteCount > 0 ? 0 : 20
      ) {
        if (await Promise.race([closed, sleep(20, false)])) break;
      }
      flushPartialLines();
      if (!isFinished)
        runOrAbort(() =>
          reportResult(
            readDocument() ??
              spec.handleExit({
                code: child.nodeChildProcess.exitCode,
                signal: child.nodeChildProcess.signalCode,
                stderr: stderr.trim().toWellFormed(),
              }),
          ),
        );
    });
    signal.addEventListener('abort', handleAbortSignal);
    if (signal.aborted) handleAbortSignal();
    else runOrAbort(() => spec.start(channel));
  }

  const treeExited = result.then(async () => {
    if (child.pid !== undefined) {
      if (!isAborted) await Promise.race([exited, sleep(EXIT_TIMEOUT_MS, undefined, { ref: false })]);
      await killProcessTree(await getProcessTree(), spec.killGraceMs ?? DEFAULT_KILL_GRACE_MS);
      // Close the pipes last: an orphan process that writes to a closed pipe can busy-loop.
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    }
    reaper.unregisterTree(runKey);
    if (isAborted) await spec.handleAbort?.();
  });
  return { result, treeExited };
}

/** Registers the tree of process `pid` with the reaper. Returns a function that resolves to the tree's current state. */
function trackProcessTree(
  runKey: string,
  pid: number | undefined,
  startedAt: number,
  exited: Promise<void>,
  options: SupervisorOptions,
): () => Promise<ProcessTree> {
  let tree: ProcessTree = { run: runKey, root: null };
  if (pid === undefined) return () => Promise.resolve(tree);
  const updateTree = (changes: Partial<ProcessTree>): void => reaper.updateTree((tree = { ...tree, ...changes }));
  updateTree({ group: { id: pid, startedAt } });
  void exited.then(() => updateTree({ group: { id: pid, startedAt, exitedAt: Date.now() } }));
  const rootLookup = processTable.get(pid).then((entry) => {
    // If the process has exited during the lookup, `entry` may be a later process with the same pid.
    if (!entry || (entry.startedAt ?? 0) > (tree.group?.exitedAt ?? Infinity)) return;
    updateTree({ root: entry.id });
    options.onStart(entry.id);
  });
  return () => rootLookup.then(() => tree);
}

function createSpawnFailure(file: string, error: unknown): RunResult {
  const cause = { ENOENT: 'was not found', EACCES: 'is not executable' }[getErrorCode(error)];
  if (!cause) return createFailureResult(`Failed to start the program "${file}" (${getErrorCode(error)}).`);
  return createFailureResult(
    `The program "${file}" ${cause}. Install it, or add the provider again with its absolute path.`,
    'permanent',
  );
}
