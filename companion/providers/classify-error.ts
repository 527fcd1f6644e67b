import { formatLocalTime, parseDuration } from '../../shared/time';
import type { ProviderConfig } from '../config/config';
import { createFailureResult, type ExitStatus, type RunResult } from './adapter';
import { createExitFailure } from './command-protocol';
import { getLoginHint } from './login-hints';

const AUTH_ERROR_PATTERN =
  /\b401\b|unauthori[sz]ed|authentication.(?:failed|required|error)|not logged in|(?:invalid|incorrect|missing|no).{0,3}api.key|api key (?:is )?(?:missing|not valid)|(?:log|sign) in again|token.{0,20}(?:expired|revoked)/i;
const RATE_LIMIT_PATTERN =
  /\b429\b|rate.?limit|usage.limit|too many requests|hit your.{0,20} limit|resource.exhausted|quota/i;
const PERMANENT_ERROR_PATTERN =
  /credit balance|billing|model.{0,80}(?:not found|not exist|not supported)|unknown (?:model|option|feature|configuration)|unexpected argument/i;

/**
 * Classifies a CLI's error `message` as permanent, transient or a usage limit. `status` is the model API's HTTP status,
 * if the CLI reports it.
 */
export function classifyError(
  provider: ProviderConfig,
  message: string,
  status?: number | null,
  resetAt?: number,
): RunResult {
  // Remove URLs and request IDs, which may contain digits that match a status code.
  const matchText = message.replace(/https?:\/\/\S+|request id: \S+/g, '');
  const sentence = message.trim().replace(/(?<![.!?])$/, '.');
  if (status === 401 || (status !== 429 && AUTH_ERROR_PATTERN.test(matchText)))
    return createFailureResult(
      `The agent is not signed in. ${getLoginHint(provider)} Then retry. Provider error: ${sentence}`,
      'permanent',
    );
  if (status === 429 || RATE_LIMIT_PATTERN.test(matchText)) {
    const resetTime = resetAt ?? parseResetTime(message, Date.now());
    return {
      failure: {
        class: 'limit',
        message: `The provider reached a rate or usage limit: ${sentence}`,
        resetAt: resetTime,
      },
    };
  }
  return createFailureResult(sentence, PERMANENT_ERROR_PATTERN.test(matchText) ? 'permanent' : 'transient');
}

/** Returns the failure for a CLI that exited without a result. Exit code 0 is also a failure. */
export function classifyEarlyExit(provider: ProviderConfig, exit: ExitStatus): RunResult {
  const stderrTail = exit.stderr.split('\n').slice(-3).join('\n');
  const classified = classifyError(provider, stderrTail);
  if (classified.failure?.class !== 'transient') return classified;
  return exit.code === 0
    ? createFailureResult(`The agent exited with code 0 but reported no result. ${stderrTail}`.trim())
    : createExitFailure(exit);
}

export function createMcpFailure(cause: string): RunResult {
  return createFailureResult(
    `The agent is not connected to Errand's MCP server and could not access the vault: ${cause}.`,
  );
}

/**
 * Returns the reset timestamp in `message`, or undefined. Accepts "try again in 2 hours 5 minutes", "try again at 3:45
 * PM" and "try again at Jan 5th, 2027 3:45 PM".
 */
export function parseResetTime(message: string, now: number): number | undefined {
  const delayText = /(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[ ,]*)+)/i.exec(message)?.[1] ?? '';
  const delayMs = (delayText.match(/[\d.]+ ?[a-z]+/gi) ?? []).reduce(
    (sum, part) => sum + (parseDuration(part) ?? 0),
    0,
  );
  if (delayMs > 0) return now + delayMs;

  const [, day, hour, minute = '00', meridiem] =
    /(?:again at|resets(?: at)?) (?:(\w{3} \d+\w*, \d{4}) )?(\d{1,2})(?::(\d\d))? ?([ap]m)/i.exec(message) ?? [];
  const date = day?.replace(/(?<=\d)[a-z]+/i, '') ?? new Date(now).toDateString();
  const time = hour === undefined ? NaN : Date.parse(`${date} ${hour}:${minute} ${meridiem}`);
  if (Number.isNaN(time)) return undefined;
  // Add 60 s: `message` omits the seconds, so the reset may be up to one minute after `time`.
  const resetAt = time + 60_000;
  if (resetAt > now || day) return resetAt;
  // A calendar day is not 24 hours long when daylight saving time starts or ends.
  return Date.parse(Temporal.PlainDateTime.from(formatLocalTime(resetAt)).add({ days: 1 }).toString());
}
