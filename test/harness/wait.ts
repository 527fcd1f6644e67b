import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls `condition` and returns its first truthy value. `timeoutMs` only ends a failing test; it asserts no latency. */
export async function waitUntil(condition, description = String(condition), timeoutMs = 40_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(
    `Timed out after ${timeoutMs} ms waiting for ${typeof description === 'function' ? description() : description}`,
  );
}

/** Returns false if process `pid` has exited, including if it is an unreaped zombie. */
export function isRunning(pid) {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    if (process.platform === 'darwin')
      return !execFileSync('/bin/ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

export function waitForExit(...pids) {
  return waitUntil(() => !pids.some(isRunning), `processes ${pids} to exit`);
}
