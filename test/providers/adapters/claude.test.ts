import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture, createCliFixture } from '../../harness/cli-fixture';
import { waitUntil } from '../../harness/wait';
import { addFakeClaude, readRuns, runOneAttempt } from '../fake-cli';

describe('a run of an agent with restricted read access', () => {
  let fixture, firstWork, secondWork, firstRun, secondRun;
  beforeAll(async () => {
    fixture = new CliFixture({
      'Errand/Agents/clerk.md':
        '---\nprovider: claude\nread: [Inbox, Templates]\ncontext: ["[[Style]]", Journal/*]\n---\nBe brief.',
      '.obsidian/templates.json': '{"folder":"Templates"}',
      '.obsidian/app.json': '{"useMarkdownLinks":true,"attachmentFolderPath":"Inbox/Files"}',
      '.obsidian/daily-notes.json': '{"folder":"Journal"}',
      'Guides/Style.md': 'Use short titles.',
      'Journal/Monday.md': 'marzipan',
      'Inbox/Idea.md': 'quince',
      'Other.md': 'quince',
    });
    await addFakeClaude(
      fixture,
      `const callTool = await connectMcp(server);
       exitWithResult([await callTool('search_notes', { query: 'quince' }), await callTool('query_graph', { type: 'WorkItem' })].join());`,
    );
    await fixture.runJson('private', 'add', 'Journal');
    await fixture.startCompanion();
    firstWork = await runOneAttempt(fixture, 'clerk', '--subject', 'Inbox/Idea.md');
    secondWork = await runOneAttempt(fixture, 'clerk');
    [firstRun, secondRun] = readRuns(fixture);
  });
  afterAll(() => fixture.close());

  test('finds only readable notes with search_notes', () => {
    expect(secondWork.summary).toContain('{"results":[{"path":"Inbox/Idea.md","snippet":"quince"}]}');
  });

  test('finds only its own work item with query_graph', () => {
    expect(secondWork.summary).toContain(secondWork.key);
    expect(secondWork.summary).not.toContain(firstWork.key);
  });

  test('starts in an empty working directory', () => {
    expect(firstRun.files).toEqual([]);
  });

  test('has its working directory deleted afterwards', async () => {
    await waitUntil(() => !existsSync(firstRun.cwd));
  });

  test('receives only the vault settings that it may read', () => {
    expect(firstRun.prompt).toContain(
      '{"link_syntax":"[text](path.md)","attachment_folder":"Inbox/Files","daily_note_name":"YYYY-MM-DD"}',
    );
  });

  test('receives the prompt sections in order', () => {
    expect(firstRun.prompt).toMatch(
      /local time is \w+ \d{4}-[^]*not run before[^]*\["Templates"][^]*Use short titles[^]*Be brief[^]*- Inbox\/Idea\.md[^]*Do the thing/,
    );
  });

  test('receives no private context note', () => {
    expect(firstRun.prompt).not.toContain('marzipan');
  });

  test('receives the start time of the last successful run', () => {
    expect(secondRun.prompt).toContain('Your last successful run began at');
  });
});

describe('a provider with --allow-private', () => {
  let fixture;
  beforeAll(async () => {
    fixture = new CliFixture({
      'Errand/Agents/scout.md': '---\nprovider: claude\nweb: true\nread: ["**"]\n---\n',
      'Journal/Monday.md': 'marzipan',
    });
    await addFakeClaude(
      fixture,
      `const callTool = await connectMcp(server); exitWithResult(await callTool('read_note', { path: 'Monday' }))`,
      '--allow-private',
    );
    await fixture.runJson('private', 'add', 'Journal');
    await fixture.startCompanion();
  });
  afterAll(() => fixture.close());

  test('can read private notes', async () => {
    expect((await runOneAttempt(fixture, 'claude')).summary).toBe('marzipan');
  });

  test('cannot read private notes for an agent with web access', async () => {
    expect((await runOneAttempt(fixture, 'scout')).summary).toContain('does not exist or is not readable');
  });
});

describe('several propose calls in one run', () => {
  let fixture, work;
  beforeAll(async () => {
    fixture = new CliFixture({ 'A.md': 'one\n' });
    await addFakeClaude(
      fixture,
      `const callTool = await connectMcp(server);
       const createAppend = (text) => ({ op: 'append_note', path: 'A.md', text });
       await callTool('propose', { commands: [createAppend('replaced\\n')] });
       await callTool('propose', { commands: [createAppend('two\\n')], replace: true });
       const error = await callTool('propose', { commands: [createAppend('rejected\\n'), { op: 'edit_note', path: 'A.md', old: 'absent', new: '' }] });
       await callTool('propose', { commands: [{ op: 'edit_note', path: 'A.md', old: 'two', new: 'three' }] });
       exitWithResult(error);`,
    );
    await fixture.startCompanion();
    work = await runOneAttempt(fixture, 'claude');
  });
  afterAll(() => fixture.close());

  test('a call with an invalid command is rejected entirely', () => {
    expect(work.summary).toMatch(
      /^Command 3: The text to replace \("old"\) was not found in A\.md\. No commands from this call were staged/,
    );
  });

  test('the valid calls since the last replace accumulate into one proposal', async () => {
    await fixture.runJson('proposal', 'approve', work.proposal.key);
    await waitUntil(() => fixture.readNote('A.md') === 'one\nthree\n');
  });
});

describe('the stored output of a run', () => {
  let fixture, messages;
  beforeAll(async () => {
    fixture = new CliFixture();
    await addFakeClaude(
      fixture,
      `await connectMcp(server); printEvent({ type: 'novelty' }); printEvent({ type: 'novelty' });
       console.error('Using sk-ant-api03-abcdefghijklmnopqrstuvwxyz'); exitWithResult('Done')`,
    );
    await fixture.startCompanion();
    messages = await fixture.runJson('agent', 'messages', (await runOneAttempt(fixture, 'claude')).key);
  });
  afterAll(() => fixture.close());

  const listRenderedTexts = (predicate) =>
    messages.filter((message) => message.kind !== 'raw' && predicate(message)).map(({ text }) => text);

  test('contains each unknown event verbatim', () => {
    expect(messages.filter(({ text }) => text === '{"type":"novelty"}')).toHaveLength(2);
  });

  test('summarises unknown events by type', () => {
    expect(listRenderedTexts(({ text }) => !text.startsWith('Using '))).toEqual([
      'Unknown events, recorded in the store: 2 of type novelty.',
    ]);
  });

  test('redacts an API key that is not in the config', () => {
    expect(listRenderedTexts(({ text }) => text.startsWith('Using '))).toEqual(['Using [redacted]']);
  });
});

test.each([
  ['is never established', `exitWithResult('Nothing to change')`],
  [
    'fails to start',
    `printEvent({ type: 'system', subtype: 'init', mcp_servers: [{ name: 'errand', status: 'failed' }] }); keepAlive()`,
  ],
  [
    'closes early',
    `await connectMcp(server);
     printEvent({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 't', name: 'mcp__errand__list_tags', input: {} }] } });
     printEvent({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', is_error: true, content: 'MCP error -32000: Connection closed' }] } });
     exitWithResult('Nothing to change')`,
  ],
])('a run fails if the MCP connection %s', async (_, source) => {
  const fixture = createCliFixture();
  await addFakeClaude(fixture, source);
  await fixture.startCompanion();
  expect(await runOneAttempt(fixture, 'claude')).toMatchObject({
    state: 'failed',
    error: expect.stringContaining("Errand's MCP server"),
  });
});

test.each([
  ['billing_error', 'Your quota is used up', { state: 'failed', error: 'Your quota is used up' }],
  ['authentication_failed', 'No', { state: 'failed', error: expect.stringContaining('not signed in') }],
  ['server_error', 'Upstream said 401', { state: 'queued', error: 'Upstream said 401' }],
])('the error type %s decides the outcome, whatever the message', async (error, message, expectedWork) => {
  const fixture = createCliFixture();
  await addFakeClaude(
    fixture,
    `printEvent({ type: 'assistant', error: '${error}', message: { content: [] } });
     exitWithResult('${message}', { is_error: true })`,
  );
  await fixture.startCompanion();
  const key = await fixture.addWork('claude');
  const getFailedWork = () => fixture.runJson('work', 'show', key).then((work) => work.error && work);
  expect(await waitUntil(getFailedWork)).toMatchObject(expectedWork);
});

test('a rate limit event pauses the provider until resetsAt', async () => {
  const fixture = createCliFixture();
  await addFakeClaude(
    fixture,
    `printEvent({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 4102444800 } });
     exitWithResult("You've hit your limit", { is_error: true })`,
  );
  await fixture.startCompanion();
  await fixture.addWork('claude');
  const pausedUntil = await waitUntil(async () => (await fixture.runJson('provider', 'list')).at(-1).paused_until);
  expect(pausedUntil).toBe('2100-01-01T00:00:00.000Z');
});

test('a run does not start if its model name could be parsed as a flag', async () => {
  const fixture = createCliFixture({
    'Errand/Agents/invalid.md': '---\nprovider: claude\nmodel: x --dangerously-skip-permissions\n---\n',
  });
  await addFakeClaude(fixture, `exitWithResult('Ran')`);
  await fixture.startCompanion();
  expect((await runOneAttempt(fixture, 'invalid')).error).toContain('Invalid model name');
  expect(readRuns(fixture)).toEqual([]);
});
