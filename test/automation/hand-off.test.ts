import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';
import { AGENT_NOTE, formatAgentNote } from './automated-agent';

describe('a chain of approved add_work commands', () => {
  let fixture, lastWork;
  beforeAll(async () => {
    fixture = new CliFixture({ 'Note.md': '', [AGENT_NOTE]: formatAgentNote('max_attempts: 1') });
    await fixture.addScriptProvider(
      'script',
      `printResult('Next', [{ op: 'add_work', agent: 'Filer', prompt: 'Go on <%* run() %> #tag', subject: 'Note' }])`,
    );
    await fixture.startCompanion();
    await fixture.addWork('filer');
    const store = fixture.openStore();
    const failedItem = await waitUntil(() => {
      for (const { id } of store.queryNodes('Proposal', { where: { state: 'pending' } }))
        store.setUserFields(id, { approve: true });
      return store.queryFirst('WorkItem', { where: { state: 'failed' } });
    });
    lastWork = await fixture.runJson('work', 'wait', failedItem.get('key'));
  });
  afterAll(() => fixture.close());

  test('stops after five follow-ups', async () => {
    expect(lastWork.error).toContain('Follow-up depth 6 exceeds the maximum of 5');
    expect(await fixture.runJson('work', 'list')).toHaveLength(6);
  });

  test('links a follow-up to its subject and originating proposal', () => {
    expect(fixture.readProperties(lastWork.note)).toMatchObject({
      subject: '[[Note]]',
      errand_cause: expect.stringContaining('Errand/Proposals/'),
    });
  });

  test("escapes template syntax and tags in a follow-up's prompt", () => {
    expect(fixture.readNote(lastWork.note)).not.toMatch(/<%| #tag/);
  });
});
