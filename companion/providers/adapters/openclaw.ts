import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { parseJson } from '../../../shared/json';
import { getProviderCommand } from '../../agents/provider-configs';
import { getModelName, type RunContext } from '../../agents/run-context';
import { writeRunFile } from '../../agents/working-directory';
import { MCP_SERVER_NAME } from '../../tools/tool-names';
import type { ProcessChannel, ProcessSpec, RunResult } from '../adapter';
import { getHomeDirectory } from '../auth-config';
import { classifyEarlyExit, classifyError } from '../classify-error';
import { prepareMcpServerCommand } from '../mcp-launch-config';
import { buildPrompt } from '../prompt';

const ABORT_TIMEOUT_MS = 30_000;

const payloadsSchema = z.array(z.object({ text: z.string().nullish() })).default([]);
const usageFields = {
  usage: z.object({ total: z.number().optional() }).nullish(),
  costUsd: z.number().nullish(),
};
/** `agent exec` prints the reply at the top level, and a Gateway run prints it under `result`. */
const documentSchema = z
  .object({
    ...usageFields,
    ok: z.boolean().optional(),
    status: z.string().optional(),
    final: z.string().optional(),
    payloads: payloadsSchema,
    error: z.object({ message: z.string() }).nullish(),
    result: z
      .object({ payloads: payloadsSchema, meta: z.object({ agentMeta: z.object(usageFields).optional() }).optional() })
      .optional(),
  })
  .refine(({ ok, status }) => ok !== undefined || status !== undefined);

export function createOpenclawLaunch(runContext: RunContext): ProcessSpec {
  const model = getModelName(runContext);
  const session = runContext.provider.gateway
    ? (runContext.resumeState?.session ?? `errand-${runContext.run}`)
    : undefined;
  const { command, ...modeSpec } =
    session === undefined ? createEmbeddedSpec(runContext) : createGatewaySpec(runContext, session);
  let channel: ProcessChannel | undefined;
  let isSummaryEmitted = false;
  return {
    ...modeSpec,
    // `--timeout 0` disables OpenClaw's ten-minute default. The supervisor enforces the timeout.
    command: [...command, '--json', '--timeout', '0', ...(model ? [`--model=${model}`] : [])],
    killGraceMs: 3000,
    start: (processChannel) =>
      (channel = processChannel).stdin.end(session === undefined ? buildPrompt(runContext) : ''),
    handleLine: (text) => channel?.emitMessage({ stream: 'stdout', kind: 'raw', text }),
    parseDocument(text) {
      // Skip any lines that a plugin printed before the JSON document.
      const { data } = documentSchema.safeParse(parseJson(text.slice(Math.max(0, text.search(/^\{/m)))));
      const result = data ? { ...toRunResult(runContext, data), session } : null;
      if (result?.summary && !isSummaryEmitted)
        channel?.emitMessage({ stream: 'stdout', kind: 'prose', text: result.summary });
      isSummaryEmitted ||= result !== null;
      return result;
    },
    handleExit: (exit) => classifyEarlyExit(runContext.provider, exit),
  };
}

type ModeSpec = Pick<ProcessSpec, 'command' | 'env' | 'usesTools' | 'disconnectPattern' | 'handleAbort'>;

/** Runs one turn in OpenClaw's own process, with the user's models and credentials, and with only Errand's tools. */
function createEmbeddedSpec(runContext: RunContext): ModeSpec {
  const env = { ...process.env, ...runContext.provider.env };
  const stateDir = env.OPENCLAW_STATE_DIR ?? join(env.OPENCLAW_HOME ?? getHomeDirectory(env), '.openclaw');
  const userConfigFile = env.OPENCLAW_CONFIG_PATH ?? join(stateDir, 'openclaw.json');
  const hasWebAccess = runContext.agent.get('web');
  const config = {
    // `$include` concatenates arrays, so blank.json resets the user's sections to null before the ones below are
    // merged.
    $include: [
      ...(existsSync(userConfigFile) ? [userConfigFile] : []),
      writeRunFile(runContext, 'blank.json', { tools: null, mcp: null, hooks: null }),
    ],
    tools: {
      allow: [`${MCP_SERVER_NAME}__*`, ...(hasWebAccess ? ['web_search', 'web_fetch'] : [])],
      deny: ['group:fs', 'group:runtime', ...(hasWebAccess ? [] : ['group:web'])],
      toolSearch: false,
    },
    mcp: { servers: { [MCP_SERVER_NAME]: prepareMcpServerCommand(runContext, { transcribe: true }) } },
    hooks: { enabled: false },
  };
  return {
    command: [
      ...getProviderCommand(runContext.provider),
      ...['agent', 'exec', '--message-file', '-', '--config', writeRunFile(runContext, 'openclaw.json', config)],
    ],
    env: { OPENCLAW_INCLUDE_ROOTS: [dirname(userConfigFile), env.OPENCLAW_INCLUDE_ROOTS ?? []].flat().join(delimiter) },
    usesTools: true,
    disconnectPattern: new RegExp(`^bundle-mcp server "${MCP_SERVER_NAME}" is not connected`),
  };
}

/**
 * Runs one turn in the Gateway, where it continues if the CLI is killed. It is aborted by `sessionKey`, because the run
 * ID is reported too late.
 */
function createGatewaySpec(runContext: RunContext, session: string): ModeSpec {
  const [file = '', ...args] = getProviderCommand(runContext.provider);
  const sessionKey = `agent:main:${session}`;
  const promptFile = writeRunFile(runContext, 'brief.md', buildPrompt(runContext));
  return {
    command: [file, ...args, 'agent', '--session-key', sessionKey, '--message-file', promptFile],
    async handleAbort() {
      const abortArgs = ['gateway', 'call', 'chat.abort', '--json', '--params', JSON.stringify({ sessionKey })];
      const options = {
        cwd: runContext.workingDirectory,
        env: runContext.provider.env,
        input: '',
        timeout: ABORT_TIMEOUT_MS,
      };
      await execa(file, [...args, ...abortArgs], { ...options, reject: false });
    },
  };
}

function toRunResult({ provider }: RunContext, document: z.infer<typeof documentSchema>): RunResult {
  const { usage, costUsd } = document.result?.meta?.agentMeta ?? document;
  const usageTotals = { tokens: usage?.total, cost: costUsd ?? undefined };
  const replyText =
    document.final ?? (document.result ?? document).payloads.flatMap(({ text }) => text ?? []).join('\n\n');
  if (document.ok ?? document.status === 'ok') return { ...usageTotals, summary: replyText };
  return {
    ...usageTotals,
    ...classifyError(
      provider,
      document.error?.message ?? (replyText || `OpenClaw failed with status "${document.status}"`),
    ),
  };
}
