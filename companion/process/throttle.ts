import debounce from 'debounce';

export interface ThrottledCallback {
  schedule(): void;
  cancel(): void;
}

/** Runs `callback` once, `delayMs` after the first `schedule` call. Later calls within the delay do not postpone it. */
export function createThrottle(callback: () => void, delayMs: number): ThrottledCallback {
  const debounced = debounce(callback, delayMs);
  return { schedule: () => void (debounced.isPending || debounced()), cancel: () => debounced.clear() };
}
