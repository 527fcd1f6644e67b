const MAX_TICK_MS = 30_000;

/**
 * Enforces the total timeout and the idle timeout. It counts timer ticks instead of reading a clock, so that system
 * suspend or a clock change does not cause a timeout.
 */
export class Watchdog {
  private readonly timer: NodeJS.Timeout;
  private idleTickCount = 0;

  constructor(
    { timeoutMs, idleTimeoutMs }: { timeoutMs: number; idleTimeoutMs: number },
    onTimeout: (reason: string) => void,
  ) {
    const tickMs = Math.max(1, Math.min(MAX_TICK_MS, timeoutMs / 10, idleTimeoutMs / 10));
    let tickCount = 0;
    this.timer = setInterval(() => {
      if (++tickCount * tickMs >= timeoutMs)
        onTimeout(
          `The agent timed out: no result after ${timeoutMs / 1000} s. Increase its "timeout" setting if it needs more time.`,
        );
      else if (this.idleTickCount++ * tickMs >= idleTimeoutMs)
        onTimeout(
          `The agent timed out: no output for ${idleTimeoutMs / 1000} s. Increase the provider's --idle-timeout if it needs more time.`,
        );
    }, tickMs);
  }

  resetIdleTimer(): void {
    this.idleTickCount = 0;
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
