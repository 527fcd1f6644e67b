import type { Command } from 'commander';
import { findVault, initializeAppPaths, type AppPaths } from '../config/app-paths';
import { requireSupportedNode } from '../config/node-version';
import { toErrorInfo } from '../ontology/errors';
import { Ontology, type GraphEvent } from '../ontology/ontology';
import type { JsonEnvelope } from './json-envelope';
import { printError, printLine, showProgress } from './output';

/** The result of a command: `data` for --json output, `text` for text output. */
export interface CommandResult {
  readonly data: unknown;
  readonly text?: string;
  /** The event cursor to resume from. Defaults to the end of the event log. */
  readonly cursor?: number;
  /** Set if the command failed. `data` is still printed. */
  readonly error?: unknown;
}

/** One CLI invocation. The vault and the store are opened on first use. */
export class CliSession {
  private readonly events: GraphEvent[] = [];
  private cachedAppPaths: AppPaths | undefined;
  private cachedOntology: Ontology | undefined;
  private stopRecording: (() => void) | undefined;

  constructor(private readonly options: { vault?: string; json?: boolean }) {}

  get isJson(): boolean {
    return this.options.json ?? false;
  }

  get appPaths(): AppPaths {
    return (this.cachedAppPaths ??= initializeAppPaths(findVault(this.options.vault)));
  }

  get ontology(): Ontology {
    if (!this.cachedOntology) {
      this.cachedOntology = new Ontology(this.appPaths.storeFile, { actor: 'cli' });
      this.stopRecording = this.cachedOntology.onCommit(
        (commit) => commit?.events.forEach((event) => this.events.push(event)),
        { includeExternal: false },
      );
    }
    return this.cachedOntology;
  }

  /** Stops collecting events for the JSON envelope. Used by long-running commands, which produce too many. */
  disableEventRecording(): void {
    void this.ontology;
    this.stopRecording?.();
  }

  /** Prints a status message. With --json it is written to stderr, so that stdout contains only the envelope. */
  printMessage(text: string): void {
    printLine(text, this.isJson ? process.stderr : process.stdout);
  }

  /**
   * Calls `getValue` after every commit and resolves with its first defined result, or with undefined after
   * `timeoutMs`.
   */
  waitUntil<T>(getValue: () => T | undefined, timeoutMs = Infinity): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const deadline = performance.now() + timeoutMs;
      const checkCondition = (): void => {
        try {
          const value = getValue();
          if (value === undefined && performance.now() < deadline) return;
          resolve(value);
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
        }
        unsubscribe();
        clearInterval(pollTimer);
      };
      const unsubscribe = this.ontology.onCommit(checkCondition);
      const pollTimer = setInterval(checkCondition, Math.min(1000, timeoutMs));
      checkCondition();
    });
  }

  finishCommand({ data, text, error, cursor }: CommandResult): void {
    const errorInfo = error === undefined ? null : toErrorInfo(error);
    const envelope: JsonEnvelope = {
      ok: errorInfo === null,
      data,
      error: errorInfo,
      events: this.events,
      cursor: cursor ?? this.cachedOntology?.getCursor() ?? 0,
    };
    this.cachedOntology?.close();
    showProgress(null);
    if (this.isJson) process.stdout.write(`${JSON.stringify(envelope)}\n`);
    else if (text) printLine(text);
    if (errorInfo && !this.isJson) printError(errorInfo);
    process.exitCode = errorInfo ? 1 : 0;
  }
}

type CommandHandler = (session: CliSession, ...args: never[]) => CommandResult | Promise<CommandResult>;

/**
 * Returns a commander action that calls the export `handlerName` of a handler module with the session, the command's
 * arguments and its options. The module is imported on demand, because loading all of them slows every command.
 */
export function createCommandAction<Name extends string>(
  importHandlers: () => Promise<Record<NoInfer<Name>, CommandHandler>>,
  handlerName: Name,
) {
  return async function (this: Command, ...args: unknown[]): Promise<void> {
    const session = new CliSession(this.optsWithGlobals());
    let result: CommandResult;
    try {
      // `doctor` reports the Node version as one of its checks.
      if (this.name() !== 'doctor') requireSupportedNode();
      result = await (await importHandlers())[handlerName](session, ...(args as never[]));
    } catch (error) {
      result = { data: null, error };
    }
    session.finishCommand(result);
  };
}
