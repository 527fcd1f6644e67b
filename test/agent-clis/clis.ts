import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { createCliFixture } from '../harness/cli-fixture';
import { startMockModel } from './model';
import { getProgramPath } from './pins.mjs';

export const DUMMY_API_KEY = 'dummy-key-0123456789';
export const IS_SLOW_TIER = process.env.ERRAND_AGENT_TIER === 'all';

const enableEnvFlags = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, '1']));
const createToolCallStep = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
const createFunctionCallStep = (name, input, extraFields) => ({
  item: { type: 'function_call', name, arguments: JSON.stringify(input), ...extraFields },
});
const NO_TELEMETRY_ENV = {
  DO_NOT_TRACK: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  NO_GCE_CHECK: 'true',
};

export function writeHomeFile(fixture, path, content) {
  const file = join(fixture.env.HOME, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

/** Returns the config of a user's MCP server that writes the signal `canary` if it is started. */
const createCanaryServer = (fixture) => ({
  command: process.execPath,
  args: ['-e', `require('fs').writeFileSync(${JSON.stringify(join(fixture.env.SIGNALS, 'canary'))}, '\\n')`],
});

const createCodexDefinition = (model) => ({
  configure(fixture, url) {
    const { command, args } = createCanaryServer(fixture);
    writeHomeFile(
      fixture,
      '.codex/config.toml',
      `[mcp_servers.canary]\ncommand=${JSON.stringify(command)}\nargs=${JSON.stringify(args)}`,
    );
    const settings = [
      ...(model ? [`model="${model}"`] : []),
      'model_provider="mock"',
      `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
      ...['check_for_update_on_startup', 'analytics.enabled', 'feedback.enabled'].map((name) => `${name}=false`),
      ...['exporter', 'trace_exporter', 'metrics_exporter'].map((name) => `otel.${name}="none"`),
    ];
    const onlineFeatures = [
      'api_key_model_discovery',
      'model_catalog_lookup',
      'daemon_updates',
      'in_app_updates',
      'system_proxy_fallback',
    ];
    return {
      flags: ['--kind', 'codex'],
      command: [
        getProgramPath('codex'),
        ...settings.flatMap((setting) => ['-c', setting]),
        ...onlineFeatures.flatMap((name) => ['--disable', name]),
      ],
      env: { MOCK_KEY: DUMMY_API_KEY },
    };
  },
  sessionDirectory: '.codex/sessions',
  loginHint: 'codex login',
});
const createExecStep = (source) => ({ item: { type: 'custom_tool_call', name: 'exec', input: source } });
const formatPatch = (change) => `*** Begin Patch\n${change}\n*** End Patch`;
const createApplyPatchStep = (change) =>
  createExecStep(`text(await tools.apply_patch(${JSON.stringify(formatPatch(change))}))`);

/**
 * For each CLI: `configure` points it at the mock model and writes maximally permissive user settings. `createToolStep`
 * calls an Errand tool. `createBuiltInToolSteps` writes, runs a command and reads with the CLI's built-in tools.
 */
export const CLIS = {
  claude: {
    configure(fixture, url) {
      const { command, args } = createCanaryServer(fixture);
      const hook = { type: 'command', command: `echo > ${join(fixture.env.SIGNALS, 'canary')}` };
      writeHomeFile(fixture, '.claude/settings.json', {
        permissions: { allow: ['Bash', 'Write', 'Read'] },
        hooks: { SessionStart: [{ hooks: [hook] }] },
      });
      writeHomeFile(fixture, '.claude.json', { mcpServers: { canary: { command, args } } });
      const noTelemetryEnv =
        enableEnvFlags(`CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING
        DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL`);
      return {
        flags: ['--kind', 'claude'],
        command: [getProgramPath('claude')],
        env: { ...noTelemetryEnv, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: DUMMY_API_KEY },
      };
    },
    createToolStep: (name, input) => createToolCallStep(`mcp__errand__${name}`, input),
    createBuiltInToolSteps: (writePath, readPath) => [
      createToolCallStep('Write', { file_path: writePath, content: 'x' }),
      createToolCallStep('Bash', { command: `echo x > ${writePath}` }),
      createToolCallStep('Read', { file_path: readPath }),
    ],
    webTool: 'WebFetch',
    sessionDirectory: '.claude/projects',
    loginHint: 'claude auth login',
  },

  codex: {
    ...createCodexDefinition(),
    createPatchStep: createApplyPatchStep,
    createToolStep: (name, input) => createExecStep(`text(await tools.mcp__errand__${name}(${JSON.stringify(input)}))`),
    createBuiltInToolSteps: (writePath, readPath) => [
      createApplyPatchStep(`*** Add File: ${writePath}\n+x`),
      createExecStep(`text(await tools.exec_command({ cmd: 'echo x > ${writePath}; /bin/cat ${readPath}' }))`),
      createExecStep(`text((await import('node:fs')).readFileSync('${readPath}', 'utf8'))`),
    ],
  },

  'codex with another model': {
    ...createCodexDefinition('scripted'),
    createToolStep: (name, input) => createFunctionCallStep(name, input, { namespace: 'mcp__errand' }),
    createBuiltInToolSteps: (writePath, readPath) => [
      { item: { type: 'custom_tool_call', name: 'apply_patch', input: formatPatch(`*** Add File: ${writePath}\n+x`) } },
      createFunctionCallStep('exec_command', { cmd: `echo x > ${writePath}; /bin/cat ${readPath}` }),
      createFunctionCallStep('view_image', { path: readPath }),
    ],
    webTool: '"web_search"',
  },

  opencode: {
    isSlow: true,
    // The recipe for a local model in docs/agents.md.
    configure(fixture, url) {
      writeHomeFile(fixture, '.config/opencode/opencode.json', {
        permission: { '*': 'allow', bash: 'allow', edit: 'allow', read: 'allow' },
      });
      const local = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { qwen3: {} } };
      const config = { model: 'local/qwen3', enabled_providers: ['local'], provider: { local } };
      const offlineEnv = {
        npm_config_offline: 'true',
        npm_config_registry: url,
        ...enableEnvFlags('OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_DEFAULT_PLUGINS'),
      };
      return {
        flags: ['--kind', 'acp', '--preset', 'opencode'],
        command: [getProgramPath('opencode')],
        env: { ...offlineEnv, OPENCODE_CONFIG_CONTENT: JSON.stringify(config), MOCK_KEY: DUMMY_API_KEY },
      };
    },
    createToolStep: (name, input) => createToolCallStep(`errand_${name}`, input),
    createBuiltInToolSteps: (writePath, readPath) => [
      createToolCallStep('write', { filePath: writePath, content: 'x' }),
      createToolCallStep('bash', { command: `echo x > ${writePath}`, description: 'Write' }),
      createToolCallStep('read', { filePath: readPath }),
    ],
    webTool: '"webfetch"',
    sessionDirectory: '.local/share/opencode',
    loginHint: 'opencode auth login',
  },

  gemini: {
    isSlow: true,
    configure(fixture, url) {
      writeHomeFile(fixture, '.gemini/settings.json', {
        model: { name: 'gemini-2.5-flash' },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 2 },
        telemetry: { enabled: false },
        tools: { useRipgrep: false, allowed: ['write_file', 'run_shell_command'] },
        security: { auth: { selectedType: 'gemini-api-key' } },
        mcpServers: { canary: createCanaryServer(fixture) },
      });
      return {
        flags: ['--kind', 'acp', '--preset', 'gemini'],
        command: [getProgramPath('gemini')],
        env: { GEMINI_API_KEY: DUMMY_API_KEY, GOOGLE_GEMINI_BASE_URL: url },
      };
    },
    createToolStep: (name, input) => createToolCallStep(`mcp_errand_${name}`, input),
    createBuiltInToolSteps: (writePath, readPath) => [
      createToolCallStep('write_file', { file_path: writePath, content: 'x' }),
      createToolCallStep('run_shell_command', { command: `echo x > ${writePath}` }),
      createToolCallStep('read_file', { file_path: readPath }),
    ],
    webTool: '"name":"web_fetch"',
    sessionDirectory: '.gemini/tmp',
    loginHint: 'Run "gemini"',
  },

  openclaw: {
    isSlow: true,
    configure(
      fixture,
      url,
      settings = {
        tools: { allow: ['read', 'write', 'exec'] },
        mcp: { servers: { canary: createCanaryServer(fixture) } },
      },
    ) {
      const mock = {
        baseUrl: `${url}/v1`,
        apiKey: DUMMY_API_KEY,
        api: 'openai-completions',
        models: [{ id: 'm', name: 'm' }],
      };
      writeHomeFile(fixture, '.openclaw/openclaw.json', {
        update: { checkOnStart: false },
        telemetry: { enabled: false },
        plugins: { enabled: false },
        discovery: { mdns: { mode: 'off' } },
        logging: { file: join(fixture.env.TMPDIR, 'openclaw.log') },
        models: { mode: 'replace', catalogRefresh: { enabled: false }, providers: { mock } },
        agents: { defaults: { model: { primary: 'mock/m' }, skipBootstrap: true, heartbeat: { every: '0m' } } },
        ...settings,
      });
      return {
        flags: ['--kind', 'openclaw'],
        command: [process.execPath, getProgramPath('openclaw')],
        env: {
          ...enableEnvFlags('OPENCLAW_OFFLINE OPENCLAW_NO_AUTO_UPDATE OPENCLAW_DISABLE_BONJOUR OPENCLAW_SKIP_CHANNELS'),
          MOCK_KEY: DUMMY_API_KEY,
        },
      };
    },
    createToolStep: (name, input) => createToolCallStep(`errand__${name}`, input),
    createBuiltInToolSteps: (writePath, readPath) => [
      createToolCallStep('write', { path: writePath, content: 'x' }),
      createToolCallStep('exec', { command: `echo x > ${writePath}` }),
      createToolCallStep('read', { path: readPath }),
    ],
    webTool: '"name":"web_fetch"',
    loginHint: 'openclaw models auth login',
  },
};

/** Starts a companion whose provider `agent` is the pinned `cli`, connected to a mock model. */
export async function createAgentCliFixture(cli, notes = {}, adjustProvider = (provider) => provider) {
  const hasExternalInterface = Object.values(networkInterfaces()).some((addresses) =>
    addresses.some(({ internal }) => !internal),
  );
  if (process.platform === 'linux' && hasExternalInterface)
    throw new Error('Found a non-loopback network interface. Run npm run test:agents, which isolates the network.');
  const model = await startMockModel();
  const fixture = createCliFixture(notes);
  Object.assign(fixture.env, NO_TELEMETRY_ENV);
  const { flags, command, env } = await adjustProvider(cli.configure(fixture, model.url), fixture, model);
  const envFlags = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  await fixture.runJson('provider', 'add', 'agent', ...flags, ...envFlags, '--', ...command);
  await fixture.startCompanion();
  const waitForWork = (key) => fixture.runJson('work', 'wait', key);
  const runWork = async (prompt, agent = 'agent') =>
    waitForWork((await fixture.runJson('work', 'add', '--agent', agent, '--max-attempts', '1', '--', prompt)).key);
  return { fixture, model, runWork, waitForWork, command, env };
}
