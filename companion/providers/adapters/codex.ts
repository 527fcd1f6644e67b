import { z } from 'zod';
import { getProviderCommand } from '../../agents/provider-configs';
import { getModelName, type RunContext } from '../../agents/run-context';
import { getUsageDelta } from '../../agents/session-resume';
import { MCP_SERVER_NAME } from '../../tools/tool-names';
import type { ProcessSpec } from '../adapter';
import { readCodexAuthSettings } from '../auth-config';
import { classifyEarlyExit, classifyError, createMcpFailure } from '../classify-error';
import { EventParser } from '../event-parser';
import { prepareMcpServerCommand } from '../mcp-launch-config';
import { buildPrompt } from '../prompt';
import { resultTextSchema } from '../tool-call';

/** Passed to `--disable`. A Codex version that does not recognize one of these names fails to start (fail closed). */
const DISABLED_FEATURES =
  `shell_tool unified_exec shell_snapshot view_image multi_agent goals hooks image_generation sleep_tool
  apps plugins remote_plugin tool_suggest browser_use browser_use_external in_app_browser computer_use memories
  skill_mcp_dependency_install workspace_dependencies daemon_auto_start unbounded_connection_retries
  mcp_lazy_stdio_startup`.split(/\s+/);

const errorSchema = z.object({ message: z.string() });
const itemSchema = z.object({
  type: z.string(),
  text: z.string().default(''),
  message: z.string().default(''),
  tool: z.string().default(''),
  query: z.string().optional(),
  arguments: z.unknown().optional(),
  result: z.object({ content: resultTextSchema }).nullish(),
  error: errorSchema.nullish(),
  status: z.string().optional(),
});
const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['turn.started', 'item.started', 'item.updated']) }),
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).nullable().catch(null),
  }),
  z.object({ type: z.literal('turn.failed'), error: errorSchema }),
  errorSchema.extend({ type: z.literal('error') }),
]);

export function createCodexLaunch(runContext: RunContext): ProcessSpec {
  const model = getModelName(runContext);
  let session: string | undefined;
  let summary = '';
  let eventParser: EventParser;

  const handleCompletedItem = (item: z.infer<typeof itemSchema>): void => {
    const { type, tool, query, result, error } = item;
    const [output, isError] = [error?.message ?? result?.content ?? '', item.status === 'failed'];
    if (type === 'agent_message') eventParser.emitText('prose', (summary = item.text));
    else if (type === 'mcp_tool_call') eventParser.emitToolCall({ name: tool, input: item.arguments, output, isError });
    else if (type === 'web_search') eventParser.emitToolCall({ name: type, input: { query }, output, isError });
    else if (type === 'error') eventParser.emitText('text', item.message);
    else if (type !== 'reasoning' && type !== 'todo_list') eventParser.countUnknownEvent(type);
  };

  return {
    command: [
      ...getProviderCommand(runContext.provider),
      ...DISABLED_FEATURES.flatMap((name) => ['--disable', name]),
      ...buildConfigOverrides(runContext).flatMap((setting) => ['-c', setting]),
      ...['exec', '--json', '--skip-git-repo-check', '--ignore-user-config', '--ignore-rules'],
      ...(model ? [`--model=${model}`] : []),
      ...(runContext.resumeState ? ['resume', runContext.resumeState.session] : []),
      '-',
    ],
    usesTools: true,
    killGraceMs: 3000,
    start(channel) {
      eventParser = new EventParser(channel);
      channel.stdin.end(buildPrompt(runContext));
    },
    handleLine(text) {
      const event = eventParser.parseLine(text, eventSchema);
      if (event?.type === 'thread.started') session = event.thread_id;
      else if (event?.type === 'item.completed') handleCompletedItem(event.item);
      else if (event?.type === 'turn.failed') {
        const isSessionLost = /context window/i.test(event.error.message);
        eventParser.reportResult({
          ...classifyError(runContext.provider, event.error.message),
          session,
          isSessionLost,
        });
      } else if (event?.type === 'turn.completed') {
        const totalTokens = event.usage && event.usage.input_tokens + event.usage.output_tokens;
        eventParser.reportResult({
          summary,
          session,
          tokens: getUsageDelta(totalTokens, runContext.resumeState?.tokens),
        });
      } else if (event?.type === 'error' && event.message.startsWith('Reconnecting')) {
        // Codex has already attempted a token refresh when it emits this event, so a 401 is permanent.
        const cause = /\((unexpected status 401.*)\)$/.exec(event.message)?.[1];
        if (cause) eventParser.reportResult(classifyError(runContext.provider, cause, 401));
        else eventParser.emitText('error', event.message);
      }
    },
    handleExit(exit) {
      if (/required MCP server/i.test(exit.stderr))
        return eventParser.reportUnknownEvents(createMcpFailure(exit.stderr.split('\n').at(-1) ?? ''));
      const isSessionLost = session === undefined && /no rollout found|thread\/resume/i.test(exit.stderr);
      return eventParser.reportUnknownEvents({ ...classifyEarlyExit(runContext.provider, exit), isSessionLost });
    },
  };
}

/**
 * Returns the `key=value` arguments for `-c`. Values are JSON-encoded, which is valid TOML for strings and string
 * arrays.
 */
function buildConfigOverrides(runContext: RunContext): string[] {
  const server = {
    ...prepareMcpServerCommand(runContext),
    required: true,
    default_tools_approval_mode: 'approve',
    startup_timeout_sec: 60,
    tool_timeout_sec: 600,
  };
  return [
    ...readCodexAuthSettings({ ...process.env, ...runContext.provider.env }),
    // Restrict reads, because some models keep apply_patch: under `-s read-only` it cannot write, but its errors reveal
    // whether any file contains a given line.
    ...['default_permissions="errand"', 'permissions.errand.filesystem={":minimal"="read"}'],
    'tools.experimental_request_user_input.enabled=false',
    ...['approval_policy="never"', 'agents.enabled=false', 'project_doc_max_bytes=0'],
    ...['skills.include_instructions=false', `web_search="${runContext.agent.get('web') ? 'live' : 'disabled'}"`],
    ...Object.entries(server).map(([key, value]) => `mcp_servers.${MCP_SERVER_NAME}.${key}=${JSON.stringify(value)}`),
  ];
}
