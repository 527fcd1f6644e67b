import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Returns milliseconds on a monotonic clock that all processes share. */
export const getMonotonicMs = () => Number(process.hrtime.bigint()) / 1e6;

export function computePercentile(samples, percent) {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1];
}

export const computeMedian = (samples) => computePercentile(samples, 50);

export async function measureDuration(callback) {
  const start = getMonotonicMs();
  await callback();
  return getMonotonicMs() - start;
}

/** Returns the ms from calling `trigger` until `isDone` returns true, with a resolution of about 1 ms. */
export async function measureLatency(trigger, isDone) {
  const start = getMonotonicMs();
  for (trigger(); !isDone(); await sleep(1))
    if (getMonotonicMs() - start > 120_000) throw new Error(`Timed out after 120 s waiting for ${isDone}`);
  return getMonotonicMs() - start;
}

/** Returns the median of each of `measurements`. They are interleaved, so that noise affects all equally. */
export async function measureInterleaved(roundCount, ...measurements) {
  const samples = measurements.map(() => []);
  for (let round = 0; round < roundCount; round++)
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  return samples.map(computeMedian);
}

/** Returns the CPU usage of all threads of process `pid` over `ms`, as a percentage of one core. */
export async function measureCpuPercent(pid, ms) {
  const readCpuMs = () =>
    readdirSync(`/proc/${pid}/task`)
      .map((task) => parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8')) / 1e6)
      .reduce((sum, taskMs) => sum + taskMs);
  const before = readCpuMs();
  await sleep(ms);
  return ((readCpuMs() - before) / ms) * 100;
}

function readStatusMb(pid, name) {
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

export const readResidentMb = (pid) => readStatusMb(pid, 'VmRSS');
export const readPeakMb = (pid) => readStatusMb(pid, 'VmHWM');
