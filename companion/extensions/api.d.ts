/**
 * Type declarations for an Errand extension: an ES module in the config directory's `extensions/`, whose default export
 * is an `Extension`.
 */

export type Value = string | number | boolean | readonly (string | number | boolean)[] | null;

export interface Envelope {
  key: string;
  run: string;
  attempt: number;
  prompt: string;
  instructions: string;
  /** A vault-relative path. */
  subject: string | null;
  subjects: readonly string[];
  /** The subject's graph node, such as the Book whose rule enqueued the work. */
  node: { id: number; type: string; fields: Record<string, unknown> } | null;
  vault: string;
  now: string;
  last_success: string | null;
}

/** A string is a `summary` with no `commands`. Commands become a proposal, which requires the user's approval. */
export type Result = string | { summary?: string; commands?: object[] } | undefined;

/**
 * `run` executes in a child process, so it may block and can still be cancelled. Its console output is recorded in the
 * transcript.
 */
export interface Runner {
  run(envelope: Envelope): Result | Promise<Result>;
}

export interface Kernel {
  /**
   * Set to true only if the kernel starts no process and uses no network. Rules in the vault can call only pure
   * kernels.
   */
  pure?: boolean;
  /** If true, the timeout is 30 s instead of 2 s, and only manual actions may call the kernel. */
  slow?: boolean;
  run(...args: Value[]): Value | undefined | Promise<Value | undefined>;
}

export interface Extension {
  kernels?: Record<string, Kernel>;
  /** Handlers by name, for `(enqueue! (handler "name"))`. */
  handlers?: Record<string, Runner>;
  /** Providers by name. Each is also available as an agent of the same name. */
  providers?: Record<string, Runner>;
}
