import { ErrandError } from '../../../shared/error';

export interface SourcePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** An error in a rule. The message is prefixed with the file, line and column of `position`. */
export class RuleError extends ErrandError {
  constructor(
    readonly position: SourcePosition,
    message: string,
  ) {
    super('bad_rule', `${position.file}:${position.line}:${position.column}: ${message}`);
  }
}
