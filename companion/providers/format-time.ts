export function formatIsoWithOffset(time: number): string {
  // The offset, such as "+0900", comes from Date: Temporal.Now reports UTC for a POSIX value such as TZ=JST-9.
  const timeZone = new Date(time).toTimeString().slice(12, 17);
  return Temporal.Instant.fromEpochMilliseconds(time).toString({ timeZone, smallestUnit: 'second' });
}
