const MINUTE_MS = 60_000;
const TIME_UNITS = [
  ['d', 1440 * MINUTE_MS],
  ['h', 60 * MINUTE_MS],
  ['min', MINUTE_MS],
] as const;

export function capitalizeText(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function formatRelativeTime(time: number, now = Date.now()): string {
  const unit = TIME_UNITS.find(([, unitMs]) => now - time >= unitMs);
  return unit ? `${Math.floor((now - time) / unit[1])} ${unit[0]} ago` : 'just now';
}

/** Formats the time since `startTime` as `m:ss` or `h:mm:ss`. Clamped to zero, because device clocks can differ. */
export function formatElapsedTime(startTime: number, now = Date.now()): string {
  const seconds = Math.max(0, Math.floor((now - startTime) / 1000));
  const formatTwoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  const prefix =
    seconds >= 3600 ? `${Math.floor(seconds / 3600)}:${formatTwoDigits(seconds / 60)}` : Math.floor(seconds / 60);
  return `${prefix}:${formatTwoDigits(seconds)}`;
}

export function formatCost(cost: number): string {
  return cost > 0 && cost < 0.005 ? '<$0.01' : `$${cost.toFixed(2)}`;
}
