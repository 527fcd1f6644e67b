import { expect, test } from 'vitest';
import { classifyError, parseResetTime } from '../../companion/providers/classify-error';

test.each([
  ['Not logged in · Please run /login', 'permanent'],
  ['Your refresh token has expired. Please log out and sign in again.', 'permanent'],
  ['Credit balance is too low', 'permanent'],
  ["You've hit your usage limit.", 'limit'],
  ['unexpected status 503, url: http://127.0.0.1:401/v1, request id: req-429', 'transient'],
])('classifyError classifies "%s" as %s', (message, expectedClass) =>
  expect(classifyError({ kind: 'codex' }, message).failure.class).toBe(expectedClass),
);

test.each([
  ['Try again in 2 hours 5 minutes.', '2027-03-01T14:05'],
  ['Please retry in 30.5s', '2027-03-01T12:00:30.500'],
  ['or try again at 3:45 PM.', '2027-03-01T15:46'],
  ['resets 9am', '2027-03-02T09:01'],
  ['try again at Mar 5th, 2027 8:00 AM.', '2027-03-05T08:01'],
])('parseResetTime parses "%s" as %s', (message, expectedTime) =>
  expect(parseResetTime(message, Date.parse('2027-03-01T12:00'))).toBe(Date.parse(expectedTime)),
);
