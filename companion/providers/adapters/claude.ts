import { z } from 'zod';
import { getProviderCommand } from '../../agents/provider-configs';
import { getModelName, type RunContext } from '../../agents/run-context';
import { getUsageDelta } from '../../agents/session-resume';
import { writeRunFile } from '../../agents/working-directory';
import type { JobFailure } from '../../ontology/job';
import { MCP_SERVER_NAME } from '../../tools/tool-names';
import { createFailureResult, type ProcessSpec, type RunResult } from '../adapter';
import { readClaudeAuthSettings } from '../auth-config';
import { classifyEarlyExit, classifyError, createMcpFailure } from '../classify-error';
import { EventParser } from '../event-parser';
import { prepareMcpServerCommand } from '../mcp-launch-config';
import { buildPrompt } from '../prompt';
import { resultTextSchema } from '../tool-call';

const WEB_TOOLS = ['WebSearch', 'WebFetch'];
/** Claude Code retries for three minutes by default. One retry covers a token refresh or a transient error. */
const MAX_API_RETRIES = 1;
const MIN_PAUSE_MS = 60_000;

/** The HTTP status that each of Claude Code's error types stands for. */
const STATUS_BY_ERROR_TYPE: Readonly<Record<string, number>> = { authentication_failed: 401, rate_limit: 429 };
const FAILURE_CLASS_BY_ERROR_TYPE: Readonly<Record<string, JobFailure['class']>> = {
  billing_error: 'permanent',
  invalid_request: 'permanent',
  model_not_found: 'permanent',
  overloaded: 'transient',
  server_error: 'transient',
};

const optionalNumberSchema = z.number().nullish();
const blockSchema = z.object({
  type: z.string(),
  text: z.string().default(''),
  id: z.string().default(''),
  name: z.string().default(''),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(''),
  content: resultTextSchema,
  is_error: z.boolean().nullish(),
});
const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  api_error_status: optionalNumberSchema,
  session_id: z.string().optional(),
  total_cost_usd: optionalNumberSchema,
  // Cumulative for the session. Unlike `usage`, it includes the calls for compaction and web tools.
  modelUsage: z.record(z.string(), z.record(z.string(), z.unknown())).catch({}),
});
const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).default([]),
    attempt: optionalNumberSchema,
    retry_delay_ms: optionalNumberSchema,
    error_status: optionalNumberSchema,
    error: z.string().catch(''),
  }),
  z.object({
    type: z.enum(['assistant', 'user']),
    message: z.object({ content: z.array(blockSchema).catch([]) }),
    error: z.string().optional().catch('unknown'),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: optionalNumberSchema }),
  }),
  resultSchema,
]);

export function createClaudeLaunch(runContext: RunContext): ProcessSpec {
  const { env: authEnv, ...settings } = readClaudeAuthSettings({ ...process.env, ...runContext.provider.env });
  const tools = runContext.agent.get('web') ? WEB_TOOLS : [];
  const model = getModelName(runContext);
  const toolCallsById = new Map<string, { name: string; input?: unknown }>();
  let resetAt: number | undefined;
  let errorType: string | undefined;
  let eventParser: EventParser;

  return {
    command: [
      ...getProviderCommand(runContext.provider),
      ...['-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'dontAsk'],
      ...['--restricted', '--strict-mcp-config', '--disable-slash-commands', `--tools=${tools.join()}`],
      ...['--settings', writeRunFile(runContext, 'settings.json', settings)],
      ...[
        '--mcp-config',
        writeRunFile(runContext, 'mcp.json', {
          mcpServers: { [MCP_SERVER_NAME]: prepareMcpServerCommand(runContext) },
        }),
      ],
      ...['--allowedTools', [`mcp__${MCP_SERVER_NAME}`, ...tools].join()],
      ...(model ? [`--model=${model}`] : []),
      ...(runContext.resumeState ? [`--resume=${runContext.resumeState.session}`] : []),
    ],
    // Unless attachments are disabled, Claude Code replaces "@path" in the prompt with that file's content.
    env: { ...authEnv, ...runContext.provider.env, CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
    usesTools: true,
    start(channel) {
      eventParser = new EventParser(channel);
      channel.stdin.end(buildPrompt(runContext));
    },
    handleLine(text) {
      const event = eventParser.parseLine(text, eventSchema);
      if (!event) return;
      if (event.type === 'result') return eventParser.reportResult(toRunResult(runContext, event, errorType, resetAt));
      if (event.type === 'rate_limit_event') {
        const { status, resetsAt } = event.rate_limit_info;
        resetAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
      } else if (event.type !== 'system') {
        if (event.type === 'assistant') errorType = event.error;
        for (const block of event.message.content) {
          // Skip text if `event.error` is set: an API error is sent as assistant text and then repeated in the result
          // event.
          if (block.type === 'text' && event.type === 'assistant' && !event.error)
            eventParser.emitText('prose', block.text);
          if (block.type === 'tool_use') toolCallsById.set(block.id, block);
          const call = block.type === 'tool_result' && toolCallsById.get(block.tool_use_id);
          if (call)
            eventParser.emitToolCall({
              name: call.name,
              input: call.input,
              output: block.content,
              isError: !!block.is_error,
            });
        }
      } else if (event.subtype === 'init') {
        const status = event.mcp_servers.find(({ name }) => name === MCP_SERVER_NAME)?.status ?? 'missing';
        if (!['connected', 'pending'].includes(status))
          eventParser.reportResult(
            createMcpFailure(`the server status is "${status}", expected "connected" or "pending"`),
          );
      } else if (event.subtype === 'api_retry') {
        const { error_status: status, attempt, retry_delay_ms: retryDelayMs } = event;
        const cause = `The model API returned ${status ?? 'no response'} (${event.error})`;
        const resumeAt = resetAt ?? Date.now() + Math.max(retryDelayMs ?? 0, MIN_PAUSE_MS);
        const shouldStopRetrying = (attempt ?? 0) > MAX_API_RETRIES || (retryDelayMs ?? 0) >= MIN_PAUSE_MS;
        if (shouldStopRetrying && (status === 401 || status === 429))
          eventParser.reportResult(classifyError(runContext.provider, cause, status, resumeAt));
        else eventParser.emitText('error', `${cause}. Retrying.`);
      }
    },
    handleExit: (exit) => eventParser.reportUnknownEvents(classifyEarlyExit(runContext.provider, exit)),
  };
}

function toRunResult(
  runContext: RunContext,
  resultEvent: z.infer<typeof resultSchema>,
  errorType: string | undefined,
  resetAt: number | undefined,
): RunResult {
  const sessionTokens = Object.values(resultEvent.modelUsage)
    .flatMap((counts) =>
      ['input', 'output', 'cacheCreationInput', 'cacheReadInput'].map((kind) => counts[`${kind}Tokens`]),
    )
    .reduce((sum: number, tokens) => sum + (Number(tokens) || 0), 0);
  const usage = {
    session: resultEvent.session_id,
    tokens: getUsageDelta(sessionTokens, runContext.resumeState?.tokens),
    cost: getUsageDelta(resultEvent.total_cost_usd, runContext.resumeState?.cost),
  };
  // Check `is_error`, not `subtype`: an API failure also has the subtype "success".
  if (!resultEvent.is_error) return { ...usage, summary: resultEvent.result ?? '' };
  const message =
    resultEvent.result ||
    resultEvent.errors.join(' ') ||
    `Claude Code failed with result subtype "${resultEvent.subtype}"`;
  const isSessionLost = /No conversation found|prompt is too long/i.test(message);
  const failureClass = FAILURE_CLASS_BY_ERROR_TYPE[errorType ?? ''];
  const status = STATUS_BY_ERROR_TYPE[errorType ?? ''] ?? resultEvent.api_error_status;
  const failure = failureClass
    ? createFailureResult(message, failureClass)
    : classifyError(runContext.provider, message, status, resetAt);
  return { ...usage, ...failure, isSessionLost };
}
