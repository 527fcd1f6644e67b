import type { Value } from '../../store/node';

/** Returns false only for #f and nil. */
export function isTruthy(value: Value | undefined): boolean {
  return value !== false && value !== null && value !== undefined;
}
