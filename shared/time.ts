const MILLISECONDS_PER_UNIT: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/**
 * Parses `90s`, `30 min`, `2h`, `7d` or a number of seconds into milliseconds. Returns undefined if `value` is invalid.
 */
export function parseDuration(value: unknown): number | undefined {
  const match =
    /^(\d+(?:\.\d+)?)\s*(?:(ms)|(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?)?$/i.exec(
      String(value).trim(),
    );
  const unit = match?.slice(2).find(Boolean)?.toLowerCase() ?? 's';
  return match ? Number(match[1]) * (MILLISECONDS_PER_UNIT[unit] ?? 1) : undefined;
}

/** Parses an ISO 8601 date or date-time into epoch milliseconds, or null. The default zone is local, as in Obsidian. */
export function parseTime(text: string): number | null {
  const [, day, time = '00:00', zone = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  const parsed = Date.parse(`${day}T${time}${zone}`);
  return Number.isNaN(parsed) || new Date(`${day}T00:00Z`).toISOString().slice(0, 10) !== day ? null : parsed;
}

/** Formats `time` as local `YYYY-MM-DDTHH:mm:ss`, the format of Obsidian's date-time properties. */
export function formatLocalTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
