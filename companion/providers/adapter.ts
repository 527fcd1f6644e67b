import type { Writable } from 'node:stream';
import type { MessageKind } from '../../shared/notes/transcript';
import type { RunContext } from '../agents/run-context';
import type { JobFailure } from '../ontology/job';

export type StreamName = 'stdout' | 'stderr';

export interface AgentMessage {
  readonly stream: StreamName;
  readonly kind: MessageKind;
  readonly text: string;
}

/** The result of a run. The run succeeded unless `failure` is set. */
export interface RunResult {
  readonly failure?: JobFailure;
  readonly summary?: string;
  readonly commands?: readonly unknown[];
  readonly session?: string;
  /** True if the session to resume is unavailable, in which case the model did not process the prompt. */
  readonly isSessionLost?: boolean;
  readonly tokens?: number;
  readonly cost?: number;
}

export interface ExitStatus {
  readonly code: number | null;
  readonly signal: string | null;
  /** The tail of the process's stderr. */
  readonly stderr: string;
}

/** An adapter's interface to its running process. */
export interface ProcessChannel {
  readonly stdin: Writable;
  emitMessage(message: AgentMessage): void;
  /** Reports the run's result. Calls after the first are ignored. */
  reportResult(result: RunResult): void;
}

/** The command line and output handlers for one run of a provider. The supervisor manages the process. */
export interface ProcessSpec {
  readonly command: readonly string[];
  /** Variables merged over the companion's environment and the provider's `env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** True if the program is configured with the MCP server. The run then fails if the program never connects to it. */
  readonly usesTools?: boolean;
  /** For a program that does not report tool calls: matches the stderr line that reports a lost MCP connection. */
  readonly disconnectPattern?: RegExp;
  /** Delay between SIGTERM and SIGKILL. */
  readonly killGraceMs?: number;
  start(channel: ProcessChannel): void;
  /** Called for each stdout line. The supervisor records stderr lines unchanged. */
  handleLine(text: string, channel: ProcessChannel): void;
  /**
   * For programs that print one JSON document: parses all of stdout. Returns null unless `text` is a complete result.
   */
  parseDocument?(text: string): RunResult | null;
  /** Returns the result for a process that exited before reporting one. */
  handleExit(exit: ExitStatus): RunResult;
  /** Called after an aborted run's processes have exited. */
  handleAbort?(): Promise<void>;
}

export type Adapter = (runContext: RunContext) => ProcessSpec | Promise<ProcessSpec>;

export function createFailureResult(message: string, failureClass: JobFailure['class'] = 'transient'): RunResult {
  return { failure: { class: failureClass, message } };
}

export function describeExit({ code, signal, stderr }: ExitStatus): string {
  const termination = signal ? `was terminated by signal ${signal}` : `exited with code ${code}`;
  return `The agent ${termination}${stderr ? `: ${stderr}` : '. See the transcript for its output.'}`;
}
