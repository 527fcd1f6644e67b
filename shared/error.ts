/** An error that the user can resolve. It is displayed without a stack trace. */
export class ErrandError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Returns the message of `error`, followed by its `hint` if it has one. */
export function formatError(error: unknown): string {
  if (error instanceof ErrandError && error.hint) return `${error.message} ${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

/** Returns the `code` of a system, SQLite or Errand error, or '' if there is none. */
export function getErrorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}
