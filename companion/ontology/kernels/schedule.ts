import { Cron } from 'croner';
import { ErrandError, formatError } from '../../../shared/error';
import { parseDuration } from '../../../shared/time';

/** Returns the first scheduled time later than `after`, or null if there is none. */
export type Schedule = (after: number) => number | null;

const MIN_INTERVAL_MS = 1000;
const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_SETS: Record<string, string> = { daily: '*', day: '*', weekday: '1-5', weekend: '0,6' };
const SCHEDULE_FORMAT_HINT =
  'Valid examples: daily 07:30, weekdays 9:00, mon,thu 18:00, every 2h, or a cron expression.';

/** Parses `input`, a cron expression or a shorthand such as `daily 07:30`, in the local time zone. */
export function parseSchedule(input: string): Schedule {
  const text = input.trim().toLowerCase().replace(/\s+/g, ' ');
  const interval = text === 'hourly' ? 'hour' : /^every (\d+(?:\.\d+)? ?[a-z]+|minute|hour)$/.exec(text)?.[1];
  if (interval !== undefined) {
    const intervalMs = parseDuration(/^\d/.test(interval) ? interval : `1 ${interval}`) ?? 0;
    if (intervalMs < MIN_INTERVAL_MS) throw createScheduleError(input, 'expected an interval of at least 1 second');
    return (after) => after + intervalMs;
  }
  try {
    const cron = new Cron(/^[\d*@]/.test(text) && !text.includes(':') ? text : convertToCron(text));
    return (after) => cron.nextRun(new Date(after))?.getTime() ?? null;
  } catch (error) {
    throw createScheduleError(input, formatError(error).replace(/^CronPattern: |\.$/g, ''));
  }
}

function convertToCron(text: string): string {
  const [, days, hours, minutes, meridiem] =
    /^(?:every |weekly (?:on )?)?([a-z, -]{1,100}?) (?:at )?(\d\d?)(?:[:.](\d\d))? ?(am|pm)?$/.exec(text) ?? [];
  if (!days || (!minutes && !meridiem)) throw new Error('expected days followed by a time');
  if (Number(hours) > (meridiem ? 12 : 23) || Number(minutes) > 59) throw new Error('the time of day is out of range');
  const parseDay = (token: string): string | number => {
    const name = token.replace(/s$/, '');
    const index = DAYS.findIndex((day) => name.length >= 3 && day.startsWith(name));
    if (index < 0 && !Object.hasOwn(DAY_SETS, name)) throw new Error(`unknown day "${token}"`);
    return DAY_SETS[name] ?? index;
  };
  // In cron, Sunday is 7 at the end of a range.
  const weekdays = days
    .split(/ and |[, ]+/)
    .map((range) => range.split('-').map(parseDay).join('-').replace(/-0$/, '-7'));
  return `${Number(minutes ?? 0)} ${meridiem ? (Number(hours) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hours)} * * ${weekdays.join()}`;
}

function createScheduleError(text: string, cause: string): ErrandError {
  return new ErrandError('bad_schedule', `Invalid schedule "${text.slice(0, 80)}": ${cause}.`, SCHEDULE_FORMAT_HINT);
}
