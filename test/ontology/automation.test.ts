import { beforeAll, describe, expect, test, vi } from 'vitest';
import { parseSchedule } from '../../companion/ontology/kernels/schedule';
import { getStatus } from '../../companion/ontology/views/status';
import { selectClaimableItems } from '../../companion/worker/queue';
import { formatLocalTime } from '../../shared/time';
import { createTestOntology } from '../harness/test-ontology';

beforeAll(() => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  return () => vi.unstubAllEnvs();
});

function createAutomatedAgent(settings, start = '2027-03-01T12:00') {
  const { ontology, clock } = createTestOntology(Date.parse(start));
  const configureAgent = (values) => ontology.upsertNode('Agent', 'helper', values);
  configureAgent(settings);
  const advanceClock = (time) => (
    (clock.now = typeof time === 'string' ? Date.parse(time) : time),
    ontology.fireDueTimers()
  );
  /** Simulates a worker that runs every claimable item. Returns the number of runs. */
  const runClaimableWork = (usage = {}) => {
    let runCount = 0;
    for (let id; ([id] = selectClaimableItems(ontology, { freeSlots: 1, isVaultSlotFree: false })).length > 0;) {
      ontology.runAction('hold-over-budget', id);
      if (ontology.requireNode(id).get('rank') === null) continue;
      ontology.runAction('claim-work', id, { owner: 'worker', until: 0 });
      ontology.runAction(
        'finish-run',
        ontology.createNode('AgentRun', { key: `r${id}`, work: id, agent: 'helper', ...usage }).id,
      );
      ontology.runAction('complete-work', id);
      runCount++;
    }
    return runCount;
  };
  const addWork = (count, values) =>
    Array.from({ length: count }, () => ontology.createNode('WorkItem', { agent: 'helper', run: true, ...values }).id);
  return {
    ontology,
    clock,
    configureAgent,
    advanceClock,
    runClaimableWork,
    addWork,
    getNextRunTime: () => ontology.findByKey('Agent', 'helper').get('due'),
  };
}

describe('schedules', () => {
  test.each([
    ['daily 07:30', '2027-03-06T07:30:00'],
    ['Every day at 7:30pm', '2027-03-05T19:30:00'],
    ['weekdays 9:00', '2027-03-08T09:00:00'],
    ['mon-fri 9:00', '2027-03-08T09:00:00'],
    ['sat-sun 9:00', '2027-03-06T09:00:00'],
    ['weekends 12am', '2027-03-06T00:00:00'],
    ['mon, thurs 18.00', '2027-03-08T18:00:00'],
    ['weekly on Sunday 17:00', '2027-03-07T17:00:00'],
    ['every 2h', '2027-03-05T14:00:00'],
    ['every 90 minutes', '2027-03-05T13:30:00'],
    ['0 8 1 * *', '2027-04-01T08:00:00'],
    ['@daily', '2027-03-06T00:00:00'],
  ])('%s gives the next run after noon on a Friday', (text, expected) => {
    expect(formatLocalTime(parseSchedule(text)(Date.parse('2027-03-05T12:00')))).toBe(expected);
  });

  test.each(['daily', 'daily 25:00', 'someday 9:00', 'every 0s', '61 * * * *', '2027-03-05T12:00', 'every 3 moons'])(
    '%s is rejected',
    (text) => {
      expect(() => parseSchedule(text)).toThrow('Invalid schedule');
    },
  );

  test.each([
    ['daily 07:30', '2027-03-26T12:00', ['03-27T07:30', '03-28T07:30', '03-29T07:30']],
    ['daily 02:30', '2027-03-26T12:00', ['03-27T02:30', '03-28T03:00', '03-29T02:30']],
    ['daily 02:30', '2027-10-29T12:00', ['10-30T02:30', '10-31T02:30', '11-01T02:30']],
  ])('%s from %s runs once a day across a daylight saving transition', (schedule, start, expected) => {
    const { advanceClock, runClaimableWork, getNextRunTime } = createAutomatedAgent({ schedule }, start);
    const runs = expected.map(() => {
      const time = getNextRunTime();
      advanceClock(time + 5);
      return `${runClaimableWork()} at ${formatLocalTime(time).slice(5, 16)}`;
    });
    expect(runs).toEqual(expected.map((time) => `1 at ${time}`));
  });

  test('missed runs are coalesced into one', () => {
    const { advanceClock, runClaimableWork, getNextRunTime } = createAutomatedAgent({ schedule: 'daily 07:30' });
    advanceClock('2027-03-09T10:00');
    expect([runClaimableWork(), formatLocalTime(getNextRunTime())]).toEqual([1, '2027-03-10T07:30:00']);
  });

  test('runs never overlap', () => {
    const { advanceClock, runClaimableWork, getNextRunTime } = createAutomatedAgent({ schedule: 'every 5m' });
    for (let iteration = 0; iteration < 3; iteration++) advanceClock(getNextRunTime());
    expect(runClaimableWork()).toBe(1);
    advanceClock(getNextRunTime());
    expect(runClaimableWork()).toBe(1);
  });

  test('a disabled agent rejects new work', () => {
    const { addWork } = createAutomatedAgent({ enabled: false });
    expect(() => addWork(1)).toThrow('is disabled');
  });

  test('a disabled agent has no next run until it is enabled', () => {
    const { configureAgent, getNextRunTime } = createAutomatedAgent({ schedule: 'every 5m', enabled: false });
    expect(getNextRunTime()).toBeNull();
    configureAgent({ enabled: true });
    expect(formatLocalTime(getNextRunTime())).toBe('2027-03-01T12:05:00');
  });
});

describe('budgets', () => {
  test('queued work is held while its agent is disabled', () => {
    const { ontology, addWork, runClaimableWork, configureAgent, advanceClock, clock } = createAutomatedAgent({});
    const [id] = addWork(1);
    configureAgent({ enabled: false });
    expect([runClaimableWork(), ontology.requireNode(id).get('held')]).toEqual([
      0,
      expect.stringContaining('is disabled'),
    ]);
    configureAgent({ enabled: true });
    advanceClock(clock.now);
    expect(runClaimableWork()).toBe(1);
  });

  test.each([
    [{ max_runs_per_day: 2 }, {}],
    [{ max_tokens_per_day: 1000 }, { tokens: 600 }],
    [{ max_cost_per_day: 0.5 }, { cost: 0.25 }],
  ])('%j holds work until local midnight', (budget, usage) => {
    const { ontology, addWork, runClaimableWork, advanceClock } = createAutomatedAgent(budget);
    const lastId = addWork(3).at(-1);
    expect(runClaimableWork(usage)).toBe(2);
    expect([ontology.requireNode(lastId).state, ontology.requireNode(lastId).get('held')]).toEqual([
      'queued',
      expect.stringContaining(Object.keys(budget)[0]),
    ]);
    expect(getStatus(ontology)).toMatchObject({ queue: { held: 1 }, today: { runs: 2 } });
    advanceClock('2027-03-01T23:59');
    expect(runClaimableWork(usage)).toBe(0);
    advanceClock('2027-03-02T00:00');
    expect([runClaimableWork(usage), ontology.requireNode(lastId).get('held')]).toEqual([1, null]);
  });

  describe('the default limit of 24 watch runs per day', () => {
    function exhaustDefaultLimit() {
      const agent = createAutomatedAgent({});
      agent.addWork(30, { kind: 'watch' });
      expect(agent.runClaimableWork()).toBe(24);
      return agent;
    }

    test('does not hold work that the user requests', () => {
      const { addWork, runClaimableWork } = exhaustDefaultLimit();
      addWork(1);
      expect(runClaimableWork()).toBe(1);
    });

    test('is overridden by max_runs_per_day', () => {
      const { runClaimableWork, configureAgent, advanceClock, clock } = exhaustDefaultLimit();
      configureAgent({ max_runs_per_day: 100 });
      advanceClock(clock.now);
      expect(runClaimableWork()).toBe(6);
    });
  });
});
