import { ErrandError } from '../../shared/error';

export function createUsageError(message: string, hint: string): ErrandError {
  return new ErrandError('usage', message, hint);
}
