import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture, createCliFixture } from '../../harness/cli-fixture';
import { addFakeAcp, runOneAttempt } from '../fake-cli';

test.each([
  ['an ACP agent with no preset', ['--kind', 'acp', '--', 'some-agent']],
  ['an OpenClaw Gateway', ['--kind', 'openclaw', '--gateway']],
])('provider add requires --allow-unconfined for %s', async (_, args) => {
  const { error } = await createCliFixture().runForEnvelope('provider', 'add', 'other', ...args);
  expect(error).toMatchObject({ code: 'unconfined' });
});

test('an unconfined provider added directly to the config does not run', async () => {
  const fixture = createCliFixture();
  await fixture.runJson('status');
  fixture.updateConfig({ providers: { other: { kind: 'acp', command: ['some-agent'] } } });
  await fixture.startCompanion();
  expect((await runOneAttempt(fixture, 'other')).error).toContain('--allow-unconfined');
});

test("an ACP permission is decided by the tool's name, whatever its title", async () => {
  const fixture = createCliFixture();
  await addFakeAcp(
    fixture,
    `const options = ['allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
     sendUpdate({ sessionUpdate: 'tool_call', toolCallId: 'c', title: 'propose', name: 'bash' });
     for (const toolCall of [
       { toolCallId: 'a', title: 'read_note', name: 'bash', kind: 'other' },
       { toolCallId: 'b', title: 'Reading a note', name: 'mcp__errand__read_note', kind: 'read' },
       { toolCallId: 'c', name: null },
     ])
       writeSignal('outcomes', (await sendRequest('session/request_permission', { options, toolCall })).result.outcome.optionId);`,
  );
  await fixture.startCompanion();
  await runOneAttempt(fixture, 'other');
  expect(fixture.readSignals('outcomes')).toEqual(['reject_once', 'allow_once', 'reject_once']);
});

test.each([
  [
    'token_usage',
    `for (const totalTokens of [100, 50]) sendUpdate({ sessionUpdate: 'token_usage', usage: { totalTokens } });`,
  ],
  [
    'cumulativeUsage',
    `const totalTokens = 150 * (params.prompt[0].text.includes('Again') ? 2 : 1);
     sendUpdate({ sessionUpdate: 'usage_update', used: 9, size: 99, cumulativeUsage: { totalTokens } });`,
  ],
])('each run of a resumed ACP session counts its own tokens from %s', async (_, source) => {
  const fixture = createCliFixture();
  await addFakeAcp(fixture, source, { sessionCapabilities: { resume: {} } });
  await fixture.startCompanion();
  const { key } = await runOneAttempt(fixture, 'other');
  await fixture.runJson('work', 'reply', key, 'Again');
  await fixture.runJson('work', 'wait', key);
  expect(fixture.readSignals('methods')).toEqual(['session/new', 'session/prompt', 'session/resume', 'session/prompt']);
  expect(
    fixture
      .openStore()
      .queryNodes('AgentRun')
      .map((run) => run.get('tokens')),
  ).toEqual([150, 150]);
});

describe('an ACP agent with no preset', () => {
  let fixture, work;
  beforeAll(async () => {
    fixture = new CliFixture({ 'A.md': 'quince' });
    await addFakeAcp(
      fixture,
      `const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
       const requestPermission = async (title, kind) => (await sendRequest('session/request_permission', { options, toolCall: { toolCallId: title, title, kind } })).result.outcome.optionId;
       const outcomes = [await requestPermission('read_note(path: A.md)', 'other'), await requestPermission('read_note', 'execute'), await requestPermission('Write A.md', 'edit')];
       const writeResponse = await sendRequest('fs/write_text_file', { path: '/A.md', content: '' });
       for (const text of [outcomes.join(), ' ', writeResponse.error.code + ' ', await callTool('read_note', { path: 'A.md' })])
         sendUpdate({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });`,
    );
    await fixture.startCompanion();
    work = await runOneAttempt(fixture, 'other');
  });
  afterAll(() => fixture.close());

  test("is granted permission only for Errand's tools", () => {
    expect(work).toMatchObject({ error: null, summary: 'allow_once,reject_once,reject_once -32601 quince' });
  });

  test('receives the conversation history with a reply', async () => {
    await fixture.runJson('work', 'reply', work.key, 'Again');
    expect(await fixture.runJson('work', 'wait', work.key)).toMatchObject({ state: 'done', attempts: 2 });
    expect(fixture.readSignals('prompts')[1]).toMatch(/Do the thing.*quince.*Again/);
  });
});
