import { describe, expect, test } from 'vitest';
import { selectClaimableItems } from '../../companion/worker/queue';
import { createTestOntology } from '../harness/test-ontology';

function createQueue() {
  const { ontology, clock } = createTestOntology();
  const addItem = (key, values = {}) =>
    ontology.createNode('WorkItem', { key, agent: 'helper', run: true, ...values }).id;
  const listClaimableKeys = (freeSlots = 10, isVaultSlotFree = false) =>
    selectClaimableItems(ontology, { freeSlots, isVaultSlotFree }).map((id) => ontology.requireNode(id).get('key'));
  const claimItem = (id) => ontology.runAction('claim-work', id, { owner: 'worker-1', until: clock.now + 1000 });
  const failItem = (id, failureClass, args = {}) => (
    claimItem(id),
    ontology.runAction('fail', id, { class: failureClass, error: 'simulated failure', ...args }),
    ontology.requireNode(id)
  );
  const advanceClock = (time) => ((clock.now = time), ontology.fireDueTimers());
  return { ontology, clock, addItem, listClaimableKeys, claimItem, failItem, advanceClock };
}

describe('claim order', () => {
  test('items are ordered by priority, then by age, across providers', () => {
    const { ontology, clock, addItem, listClaimableKeys } = createQueue();
    ontology.upsertNode('Agent', 'other', { name: 'other', provider: 'zeta' });
    for (const [key, priority, agent = 'helper'] of [
      ['low', -5],
      ['old', 0, 'other'],
      ['new', 0],
      ['high', 7, 'other'],
    ]) {
      addItem(key, { priority, agent });
      clock.now++;
    }
    expect(listClaimableKeys()).toEqual(['high', 'old', 'new', 'low']);
    expect(listClaimableKeys(1)).toEqual(['high']);
  });

  test('an item is not claimable before available_at', () => {
    const { clock, addItem, listClaimableKeys, advanceClock } = createQueue();
    const availableAt = clock.now + 5000;
    addItem('later', { available_at: availableAt });
    expect([advanceClock(availableAt - 1), listClaimableKeys()]).toEqual([availableAt, []]);
    expect([advanceClock(availableAt), listClaimableKeys()]).toEqual([null, ['later']]);
  });

  test("a provider's concurrency limit counts the running items of all workers", () => {
    const { ontology, addItem, listClaimableKeys, claimItem } = createQueue();
    ontology.upsertNode('Provider', 'helper', { concurrency: 2 });
    const [first] = ['a', 'b', 'c'].map((key) => addItem(key));
    claimItem(first);
    expect(listClaimableKeys()).toEqual(['b']);
  });

  test('an apply item uses the vault slot instead of an agent slot', () => {
    const { addItem, listClaimableKeys } = createQueue();
    addItem('agent');
    addItem('apply', { handler: 'apply', lane: 'vault' });
    expect([listClaimableKeys(0, true), listClaimableKeys(4, false)]).toEqual([['apply'], ['agent']]);
  });
});

describe('retries', () => {
  test('transient failures are retried with capped, jittered exponential backoff up to max_attempts', () => {
    const { clock, addItem, failItem, advanceClock } = createQueue();
    const id = addItem('flaky', { max_attempts: 9 });
    const delays = [2, 8, 32, 128, 512, 600, 600, 600].map((seconds) => {
      const delay = failItem(id, 'transient').get('due') - clock.now;
      expect(delay).toBeGreaterThanOrEqual(seconds * 500);
      expect(delay).toBeLessThanOrEqual(seconds * 1000);
      advanceClock(clock.now + delay);
      return delay;
    });
    expect(new Set(delays.slice(-3)).size).toBeGreaterThan(1);
    const failedItem = failItem(id, 'transient');
    expect([failedItem.state, failedItem.get('attempts'), failedItem.get('error')]).toEqual([
      'failed',
      9,
      'simulated failure',
    ]);
  });

  test('a permanent failure is not retried', () => {
    const { addItem, failItem, listClaimableKeys } = createQueue();
    expect(failItem(addItem('broken', { max_attempts: 2 }), 'permanent').state).toBe('failed');
    expect(listClaimableKeys()).toEqual([]);
  });

  test('a retry by the user grants max_attempts new attempts', () => {
    const { ontology, addItem, failItem, listClaimableKeys } = createQueue();
    const id = addItem('broken', { max_attempts: 2 });
    failItem(id, 'permanent');
    ontology.setUserFields(id, { retry: true });
    expect(listClaimableKeys()).toEqual(['broken']);
    expect([failItem(id, 'lost').state, failItem(id, 'lost').state]).toEqual(['queued', 'failed']);
  });

  test('a usage limit does not count as an attempt', () => {
    const { clock, addItem, failItem } = createQueue();
    expect(failItem(addItem('limited'), 'limit', { reset_at: clock.now + 60_000 }).get('attempts')).toBe(0);
  });

  test('a usage limit pauses the provider until reset_at', () => {
    const { clock, addItem, failItem, listClaimableKeys, advanceClock } = createQueue();
    const id = addItem('limited');
    addItem('behind');
    const resetAt = clock.now + 60_000;
    failItem(id, 'limit', { reset_at: resetAt });
    expect(listClaimableKeys()).toEqual([]);
    advanceClock(resetAt);
    expect(listClaimableKeys().sort()).toEqual(['behind', 'limited']);
  });

  test('of a cancellation and a result, only the first to commit takes effect', () => {
    const { ontology, addItem, claimItem } = createQueue();
    const [cancelled, finished] = [addItem('a'), addItem('b')];
    const completeItem = (id) =>
      ontology.runTransactionIf(id, { owner: 'worker-1' }, () =>
        ontology.runAction('complete-work', id, { summary: 'done' }),
      );
    [cancelled, finished].forEach(claimItem);
    ontology.setUserFields(cancelled, { cancel: true });
    expect([completeItem(cancelled), completeItem(finished)]).toEqual([false, true]);
    expect(() => ontology.setUserFields(finished, { cancel: true })).toThrow(
      'cannot transition from state "done" to "cancelled"',
    );
    expect(ontology.requireNode(finished).get('cancel')).toBeNull();
  });
});

describe('user edits to a claimed item', () => {
  test.each([
    ['disabled', (ontology) => ontology.upsertNode('Agent', 'helper', { enabled: false })],
    ['removed', (ontology) => ontology.removeNode(ontology.findByKey('Agent', 'helper').id)],
  ])('a result is recorded when a reply is pending and the agent has been %s', (_, changeAgent) => {
    const { ontology, addItem, claimItem } = createQueue();
    const id = addItem('a');
    claimItem(id);
    ontology.setUserFields(id, { reply: 'And another thing' });
    changeAgent(ontology);
    ontology.runAction('complete-work', id, { summary: 'kept' });
    expect([ontology.requireNode(id).get('summary'), ontology.requireNode(id).state]).toEqual(['kept', 'queued']);
  });

  test.each([{ retry: true }, { run: true }, { reply: 'again' }, { cancel: true }])(
    '%j is rejected on an apply item',
    (control) => {
      const { ontology, addItem, failItem } = createQueue();
      const subject = ontology.createNode('Proposal', { key: 'p', hash: 'h' }).id;
      const id = addItem('apply', { handler: 'apply', lane: 'vault', agent: null, subject });
      failItem(id, 'permanent');
      expect(() => ontology.setUserFields(id, control)).toThrow('cannot be controlled directly');
    },
  );
});
