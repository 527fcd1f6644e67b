import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';
import { addFakeClaude, readRuns } from '../providers/fake-cli';

const TASK = 'Errand/Work/Tidy.md';
const AGENT_SCRIPT = `const callTool = await connectMcp(server);
  const runCount = fs.readFileSync(process.env.SIGNALS + '/runs', 'utf8').trim().split('\\n').length;
  await callTool('propose', { commands: [{ op: 'append_note', path: 'A.md', text: 'Draft ' + runCount }] });
  exitWithResult('Answer ' + runCount, { total_cost_usd: runCount * 0.1, modelUsage: { opus: { inputTokens: runCount * 10 }, haiku: { cacheReadInputTokens: runCount * 5 } } });`;

describe('a reply to finished work', () => {
  let fixture, firstRun, resumedRun, restrictedRun, proposalStates, usageByRun;
  beforeAll(async () => {
    fixture = new CliFixture({ 'A.md': '' });
    await addFakeClaude(fixture, AGENT_SCRIPT);
    await fixture.startCompanion();
    fixture.writeNote(TASK, '---\nagent: claude\nrun: true\n---\nTidy up.\n');
    await fixture.waitForState(TASK, 'done');

    fixture.editNote(TASK, (text) => `${text}\nShorter, please.\n`);
    fixture.setProperties(TASK, { run: true });
    await waitUntil(() => fixture.readNote(TASK).includes('Answer 2'));
    const store = fixture.openStore();
    proposalStates = store.queryNodes('Proposal').map(({ state }) => state);
    usageByRun = store.queryNodes('AgentRun').map((run) => ({ tokens: run.get('tokens'), cost: run.get('cost') }));

    await fixture.runJson('private', 'add', 'Journal');
    await fixture.runJson('work', 'reply', TASK, 'Once more.');
    await fixture.runJson('work', 'wait', TASK);
    [firstRun, resumedRun, restrictedRun] = readRuns(fixture);
  });
  afterAll(() => fixture.close());

  test('resumes the session in the same working directory', () => {
    expect(resumedRun.args).toContain('--resume=s1');
    expect(resumedRun.cwd).toBe(firstRun.cwd);
  });

  test('is sent to a resumed session without the original prompt', () => {
    expect(resumedRun.prompt).toMatch(/Shorter, please[^]*Its state is pending/);
    expect(resumedRun.prompt).not.toContain('Tidy up');
  });

  test('supersedes the pending proposal', () => {
    expect(proposalStates).toEqual(['superseded', 'pending']);
  });

  test("records the usage of its own run, not the session's total", () => {
    expect(usageByRun).toEqual([
      { tokens: 15, cost: 0.1 },
      { tokens: 15, cost: 0.1 },
    ]);
  });

  test('starts a new session with the conversation history if the agent has lost a permission', () => {
    expect(restrictedRun.args.join()).not.toContain('--resume');
    expect(restrictedRun.prompt).toMatch(/Tidy up[^]*Answer 1[^]*Shorter[^]*Answer 2[^]*Once more[^]*Draft 2/);
  });
});
