import { expect, test } from 'vitest';
import { computeDailyUsage } from '../../plugin/inbox/usage-chart';
import { parseNoteSummary } from '../../plugin/state/note-summary';

const NOW = new Date(2027, 0, 14, 12).getTime();

function createWorkSummary(startTime, properties = {}) {
  return parseNoteSummary('Task.md', 0, {
    errand_kind: 'work',
    errand_started: startTime,
    errand_runs: 2,
    errand_cost: 0.25,
    ...properties,
  });
}

test('runs and cost are summed per local day', () => {
  const startTimes = ['2027-01-14T00:00:00', '2027-01-14T11:00:00', '2027-01-01T23:59:59'];
  const days = computeDailyUsage(
    startTimes.map((startTime) => createWorkSummary(startTime)),
    NOW,
  );
  expect(days.map(({ runs }) => runs)).toEqual([2, ...Array(12).fill(0), 4]);
  expect(days.at(-1).cost).toBe(0.5);
});

test.each([
  ['an ignored note', createWorkSummary('2027-01-14T11:00:00', { errand_ignored: true })],
  ['work older than 14 days', createWorkSummary('2026-12-31T23:59:59')],
])('%s is not counted', (_, summary) => {
  expect(computeDailyUsage([summary], NOW)).toMatchObject(Array(14).fill({ runs: 0, cost: 0 }));
});
