import { expect, test } from 'vitest';
import { probeProvider } from '../../companion/providers/probe';
import { CLIS, DUMMY_API_KEY, createAgentCliFixture, writeHomeFile } from './clis';

const removeApiKey = ({ env, ...rest }) => ({ ...rest, env: { ...env, ANTHROPIC_API_KEY: '' } });

/** The probe runs in this process, so all of its own environment is unset for it. */
function runProbe(fixture, kind, command, env = {}) {
  const unsetEnv = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  return probeProvider('agent', { kind, command, env: { ...unsetEnv, ...fixture.env, ...env } });
}

test.each([
  ['a key in its settings', '.claude/settings.json', { env: { ANTHROPIC_AUTH_TOKEN: DUMMY_API_KEY } }],
  ['a helper in its settings', '.claude/settings.json', { apiKeyHelper: `echo ${DUMMY_API_KEY}` }],
  [
    'a subscription',
    '.claude/.credentials.json',
    {
      claudeAiOauth: {
        accessToken: DUMMY_API_KEY,
        refreshToken: DUMMY_API_KEY,
        expiresAt: 4102444800000,
        scopes: ['user:inference'],
      },
    },
  ],
])('Claude Code stays signed in with %s', async (_, file, content) => {
  const { fixture, model, runWork, command, env } = await createAgentCliFixture(CLIS.claude, {}, removeApiKey);
  model.steps = [{ content: 'Hello.' }];
  expect((await runWork('Say hello')).error).toContain('claude auth login');
  expect(await runProbe(fixture, 'claude', command, env)).toMatchObject({
    ok: false,
    fix: expect.stringContaining('claude auth login'),
  });

  writeHomeFile(fixture, file, content);
  expect(await runWork('Say hello')).toMatchObject({ error: null, summary: 'Hello.' });
  expect(await runProbe(fixture, 'claude', command, env)).toMatchObject({ ok: true });
  expect(model.keys).toEqual([expect.stringContaining(DUMMY_API_KEY)]);
});

test('Codex stays signed in with its stored login', async () => {
  const useStoredLogin = ({ command, ...rest }) => ({
    ...rest,
    command: command.map((argument) => argument.replace('env_key="MOCK_KEY"', 'requires_openai_auth=true')),
  });
  const { fixture, model, runWork, command } = await createAgentCliFixture(CLIS.codex, {}, useStoredLogin);
  expect(await runProbe(fixture, 'codex', command.slice(0, 1))).toMatchObject({
    ok: false,
    fix: expect.stringContaining('codex login'),
  });

  writeHomeFile(fixture, '.codex/auth.json', { OPENAI_API_KEY: DUMMY_API_KEY });
  model.steps = [{ content: 'Hello.' }];
  expect(await runWork('Say hello')).toMatchObject({ error: null, summary: 'Hello.' });
  expect(await runProbe(fixture, 'codex', command.slice(0, 1))).toMatchObject({ ok: true });
  expect(model.keys).toEqual([`Bearer ${DUMMY_API_KEY}`]);
});
