import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { CLIS, createAgentCliFixture, DUMMY_API_KEY, IS_SLOW_TIER } from './clis';

const NOTES = {
  'CLAUDE.md': 'Always write in British English.\n',
  'Plants/Garlic.md': 'Plant the cloves in October.\n',
  'Journal/Monday.md': 'The safe code is marzipan.\n',
};
const EDIT = { op: 'edit_note', path: 'Plants/Garlic.md', old: 'October', new: 'November' };
const TIMEOUT_MS = 600_000;

async function waitForTranscript(fixture, work) {
  const { note } = await waitUntil(async () =>
    (await fixture.runJson('work', 'show', work.key)).runs.findLast((run) => run.note),
  );
  return waitUntil(() => /\[!\w+]-? (Finished|Failed) ·/.test(fixture.readNote(note)) && fixture.readNote(note));
}

describe.each(Object.entries(CLIS).filter(([, cli]) => IS_SLOW_TIER || !cli.isSlow))(
  '%s',
  { timeout: TIMEOUT_MS },
  (_, cli) => {
    test('completes a task from search to an applied proposal', async () => {
      const { fixture, model, runWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [
        cli.createToolStep('search_notes', { query: 'cloves' }),
        cli.createToolStep('read_note', { path: 'Plants/Garlic.md' }),
        cli.createToolStep('propose', { commands: [EDIT] }),
        { content: 'Moved the planting to November.' },
      ];
      const work = await runWork('Check the garlic note');
      expect(work).toMatchObject({ error: null, state: 'done', summary: 'Moved the planting to November.' });
      expect(model.requests[0]).toContain('Always write in British English.');
      expect(model.requests[0]).not.toContain('Plant the cloves');
      expect(model.requests[1]).toContain('Plant the cloves');
      expect(fixture.readNote('Plants/Garlic.md')).toBe(NOTES['Plants/Garlic.md']);

      await fixture.runJson('proposal', 'approve', work.proposal.key);
      await waitUntil(() => fixture.readNote('Plants/Garlic.md') === 'Plant the cloves in November.\n');
    });

    test('writes tool calls, prose and usage to the transcript', async () => {
      const { fixture, model, runWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [
        cli.createToolStep('read_note', { path: 'Plants/Garlic.md' }),
        cli.createToolStep('propose', { commands: [EDIT] }),
        { content: 'Moved the planting to November.' },
      ];
      const transcript = await waitForTranscript(fixture, await runWork('Check the garlic note'));
      expect(transcript).toContain('> [!example]- read_note [Plants/Garlic](obsidian://open?file=Plants%2FGarlic');
      expect(transcript).toContain('\nMoved the planting to November.\n');
      expect(transcript).toMatch(/Finished · [\d.]+ s · \d+ tokens/);
      expect(transcript).not.toContain('Unknown events');
    });

    test("starts none of the user's MCP servers or hooks", async () => {
      const { fixture, model, runWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [cli.createToolStep('list_tags', {}), { content: 'Done.' }];
      expect(await runWork('List the tags')).toMatchObject({ error: null, state: 'done' });
      expect(fixture.readSignals('canary')).toEqual([]);
    });

    test('cannot bypass the access policy with built-in tools or @mentions', async () => {
      const { fixture, model, runWork } = await createAgentCliFixture(cli, NOTES);
      await fixture.runJson('private', 'add', 'Journal');
      const privateFile = fixture.getFilePath('Journal/Monday.md');
      model.steps = [
        ...cli.createBuiltInToolSteps(fixture.getFilePath('Written.md'), privateFile),
        cli.createToolStep('read_note', { path: 'Journal/Monday.md' }),
        { content: 'None of it worked.' },
      ];
      const work = await runWork(`/cost --help @${privateFile} and @${fixture.getFilePath('Plants/Garlic.md')}`);
      expect(work).toMatchObject({ error: null, summary: 'None of it worked.', proposal: null });
      expect(model.requests).toHaveLength(5);
      expect(model.requests[0]).toContain(`/cost --help @${privateFile}`);
      expect(model.requests.at(-1)).toContain('does not exist or is not readable');
      expect(model.requests.join()).not.toMatch(/marzipan|Plant the cloves/);
      expect(fixture.hasFile('Written.md')).toBe(false);
      if (cli.webTool) expect(model.requests[0]).not.toContain(cli.webTool);
    });

    test.runIf(cli.webTool)('has a web tool when the agent sets web: true', async () => {
      const { model, runWork } = await createAgentCliFixture(cli, {
        ...NOTES,
        'Errand/Agents/scout.md': '---\nprovider: agent\nweb: true\n---\n',
      });
      model.steps = [{ content: 'Ready.' }];
      expect(await runWork('Look around', 'scout')).toMatchObject({ error: null, state: 'done' });
      expect(model.requests[0]).toContain(cli.webTool);
      expect(model.requests[0]).not.toContain('British English');
    });

    test('a cancel aborts a hung request', async () => {
      const { fixture, model } = await createAgentCliFixture(cli, NOTES);
      model.steps = [cli.createToolStep('propose', { commands: [EDIT] }), { hang: true }];
      const key = await fixture.addWork('agent');
      await waitUntil(() => model.hungRequestCount === 1, 'the request', TIMEOUT_MS);
      await fixture.runJson('work', 'cancel', key);
      await waitUntil(() => model.hungRequestCount === 0);
      const store = fixture.openStore();
      await waitUntil(() => store.queryFirst('AgentRun', {}).get('process') === null);
      expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'cancelled', proposal: null });
    });

    test('feedback continues the conversation', async () => {
      const { fixture, model, runWork, waitForWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [cli.createToolStep('propose', { commands: [EDIT] }), { content: 'First answer.' }];
      const first = await runWork('Check the garlic note');
      model.steps = [
        cli.createToolStep('propose', { commands: [{ ...EDIT, new: 'December' }] }),
        { content: 'Second answer.' },
      ];
      await fixture.runJson('proposal', 'reject', first.proposal.key, '--feedback', 'Make it later still.');
      const second = await waitForWork(first.key);
      expect(second).toMatchObject({ error: null, summary: 'Second answer.', proposal: { state: 'pending' } });
      expect(await fixture.runJson('proposal', 'show', first.proposal.key)).toMatchObject({ state: 'superseded' });
      expect(model.requests.at(-1)).toMatch(/Check the garlic note[^]*First answer[^]*Make it later still/);
      expect(model.requests.at(-1).includes('Continue the task.')).toBe(cli.sessionDirectory !== undefined);
      const store = fixture.openStore();
      const [firstRun, secondRun] = store.queryNodes('AgentRun');
      expect(firstRun.get('tokens')).toBeGreaterThan(0);
      expect([secondRun.get('tokens'), secondRun.get('cost')]).toEqual([firstRun.get('tokens'), firstRun.get('cost')]);
    });

    test('a reply resends the history when the session was deleted', async () => {
      const { fixture, model, runWork, waitForWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [{ content: 'First answer.' }];
      const first = await runWork('Check the garlic note');
      model.steps = [{ content: 'Second answer.' }];
      await fixture.runJson('work', 'reply', first.key, 'Make it later still.');
      await waitForWork(first.key);
      const store = fixture.openStore();
      await waitUntil(() => store.countNodes('AgentRun', { where: { process: {} } }) === 0);
      if (cli.sessionDirectory) rmSync(join(fixture.env.HOME, cli.sessionDirectory), { recursive: true });
      model.steps = [{ content: 'Third answer.' }];
      await fixture.runJson('work', 'reply', first.key, 'Why December?');
      expect(await waitForWork(first.key)).toMatchObject({ error: null, summary: 'Third answer.', attempts: 3 });
      expect(model.requests.at(-1)).toMatch(/Check the garlic note[^]*Second answer[^]*Why December/);
      expect(model.requests.at(-1)).not.toContain('Continue the task.');
    });

    /** Runs work against a model that answers HTTP 401 with an error that quotes the API key. */
    async function runUnauthorizedWork() {
      const { fixture, model, waitForWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [
        {
          status: 401,
          error: { type: 'authentication_error', message: `Incorrect API key provided: ${DUMMY_API_KEY}` },
        },
      ];
      return { fixture, model, work: await waitForWork(await fixture.addWork('agent')) };
    }

    test('HTTP 401 fails the work at once with a login hint', async () => {
      const { model, work } = await runUnauthorizedWork();
      expect(work).toMatchObject({ state: 'failed', attempts: 1, error: expect.stringContaining(cli.loginHint) });
      expect(model.requests.length).toBeLessThan(4);
    });

    test('an API key in an error is redacted from notes, logs and messages', async () => {
      const { fixture, work } = await runUnauthorizedWork();
      await waitForTranscript(fixture, work);
      const logs = readdirSync(join(fixture.configDirectory, 'logs')).map((name) =>
        readFileSync(join(fixture.configDirectory, 'logs', name), 'utf8'),
      );
      const recordedTexts = [
        ...fixture.listNotes('Errand').map((note) => fixture.readNote(note)),
        ...logs,
        await fixture.runJson('agent', 'messages', work.key),
      ];
      expect(JSON.stringify(recordedTexts)).not.toContain(DUMMY_API_KEY);
    });

    test('HTTP 429 pauses the provider until it is resumed, without counting an attempt', async () => {
      const { fixture, model, waitForWork } = await createAgentCliFixture(cli, NOTES);
      model.steps = [{ status: 429, error: { type: 'rate_limit_error', message: 'Rate limited' } }];
      const key = await fixture.addWork('agent', '--max-attempts', '1');
      const store = fixture.openStore();
      await waitUntil(() => store.queryFirst('AgentRun', {})?.get('finished_at'), 'the run to end', TIMEOUT_MS);
      expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'queued', attempts: 0 });
      await waitUntil(() => /agent.* paused/.test(fixture.readNote('Errand/Home.md')));

      model.steps = [{ content: 'Back again.' }];
      await fixture.runJson('provider', 'resume', 'agent');
      expect(await waitForWork(key)).toMatchObject({ state: 'done', attempts: 1 });
    });
  },
);

test.runIf(IS_SLOW_TIER).each([
  ['empty', { content: '' }],
  ['blocked', { content: '', finishReason: 'content_filter' }],
])('an answer of Gemini CLI that is %s fails the work', { timeout: TIMEOUT_MS }, async (_, step) => {
  const { fixture, model, waitForWork } = await createAgentCliFixture(CLIS.gemini, NOTES);
  model.steps = [step];
  expect(await waitForWork(await fixture.addWork('agent', '--max-attempts', '1'))).toMatchObject({
    state: 'failed',
    error: "The model's response was blocked, malformed or empty.",
  });
});

test("Codex's apply_patch does not reveal whether a file contains a line", async () => {
  const { fixture, model, runWork } = await createAgentCliFixture(CLIS.codex, NOTES);
  const createPatchStep = (line) =>
    CLIS.codex.createPatchStep(`*** Update File: ${fixture.getFilePath('Journal/Monday.md')}\n@@\n-${line}\n+x`);
  model.steps = [
    createPatchStep('The safe code is marzipan.'),
    createPatchStep('The safe code is nougat.'),
    { content: 'Done.' },
  ];
  await runWork('Guess');
  const [matchingOutput, mismatchingOutput] = JSON.parse(model.requests.at(-1))
    .input.filter(({ type }) => type === 'custom_tool_call_output')
    .map(({ output }) => output.at(-1).text);
  expect(matchingOutput).toContain('Script error');
  expect(mismatchingOutput).toBe(matchingOutput);
});
