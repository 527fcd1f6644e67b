import { EventEmitter } from 'node:events';
import { formatError } from '../../../shared/error';
import type { Logger } from '../../config/log';
import { readFileSignature } from '../../vault/files';
import type { NoteProblemRegistry } from '../storage/note-problems';

const RETRY_MS = 5000;

interface ReadSchedulerEvents {
  /** The file was unmodified for the whole delay, or the retry of a failed read is due. */
  readDue: [path: string];
  /** The file was still missing after the delay. */
  deletionDue: [path: string];
  /** The file changed again during the delay. */
  changed: [path: string];
  /** Follows each of the other events, whether or not its listener threw. */
  timerFired: [];
}

/** Keeps one timer per path, for a debounced read or a retry. It only emits events, and reads no note itself. */
export class ReadScheduler extends EventEmitter<ReadSchedulerEvents> {
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly failedPaths = new Set<string>();
  private isClosed = false;

  constructor(
    private readonly vault: string,
    private readonly problemRegistry: NoteProblemRegistry,
    private readonly log: Logger,
  ) {
    super();
  }

  /** Returns true if a read of `path` is scheduled. The file must not be written before that read. */
  isScheduled(path: string): boolean {
    return this.timers.has(path);
  }

  hasFailed(path: string): boolean {
    return this.failedPaths.has(path);
  }

  /** Returns the paths that have a scheduled read, excluding retries. */
  getPendingPaths(): string[] {
    return [...this.timers.keys()].filter((path) => !this.failedPaths.has(path));
  }

  /** Emits `event` after `delayMs`, or `changed` if the file is modified meanwhile. */
  scheduleRead(path: string, delayMs: number, event: 'readDue' | 'deletionDue' = 'readDue'): void {
    const fileSignature = readFileSignature(this.vault, path);
    // The watcher throttles repeated events, so compare file signatures to detect a change during the delay.
    this.startTimer(path, delayMs, () =>
      this.emit(readFileSignature(this.vault, path) === fileSignature ? event : 'changed', path),
    );
  }

  /** Runs `step`. If it throws, records the error for `path` and retries the read after `RETRY_MS`. */
  runWithRetry(path: string, step: () => unknown): void {
    try {
      step();
    } catch (error) {
      this.recordFailure(path, error);
    }
  }

  /** Like `runWithRetry`, for a complete read of `path`: if it succeeds, the recorded failure is cleared. */
  runRead(path: string, readFile: () => void): void {
    const previousError = this.failedPaths.has(path) ? this.problemRegistry.get(path) : null;
    this.runWithRetry(path, () => {
      readFile();
      if (this.failedPaths.delete(path) && this.problemRegistry.get(path) === previousError)
        this.problemRegistry.set(path, null);
    });
  }

  recordFailure(path: string, error: unknown): void {
    if (!this.failedPaths.has(path)) this.log.warn(`Failed to sync ${path}: ${formatError(error)}`);
    this.failedPaths.add(path);
    this.problemRegistry.set(path, formatError(error));
    this.startTimer(path, RETRY_MS, () => this.emit('readDue', path));
  }

  close(): void {
    this.isClosed = true;
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
  }

  private startTimer(path: string, delayMs: number, emitEvent: () => void): void {
    clearTimeout(this.timers.get(path));
    if (this.isClosed) return;
    const handleTimeout = (): void => {
      this.timers.delete(path);
      this.runWithRetry(path, emitEvent);
      this.emit('timerFired');
    };
    this.timers.set(path, setTimeout(handleTimeout, delayMs));
  }
}
