import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import type { EventParser } from '../event-parser';
import { parseErrandToolName } from '../tool-call';

const IGNORED_UPDATES = new Set([
  'user_message_chunk',
  'agent_thought_chunk',
  'plan',
  'plan_update',
  'plan_removed',
  'compaction_update',
  'compaction_summary_chunk',
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'session_info_update',
]);

/**
 * Accumulates the updates of one ACP turn: joins text chunks into messages, and merges partial updates into complete
 * tool calls.
 */
export class AcpTurnCollector {
  /** Cumulative cost of the session, in US dollars. */
  cost: number | undefined;
  /** Cumulative tokens of the session, if the agent reports them. */
  sessionTokens: number | undefined;
  /** The sum of the agent's reports for single model calls. */
  turnTokens: number | undefined;
  private readonly pendingCalls = new Map<string, ToolCallUpdate>();
  private bufferedText = '';

  constructor(private readonly eventParser: EventParser) {}

  handleUpdate(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk') {
      if (update.content.type === 'text') this.bufferedText += update.content.text;
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.flushText();
      this.trackToolCall(update);
    } else if (update.sessionUpdate === 'usage_update') {
      if (update.cost?.currency === 'USD') this.cost = update.cost.amount;
      if (update.cumulativeUsage !== undefined) this.sessionTokens = update.cumulativeUsage?.totalTokens;
    } else if (update.sessionUpdate === 'token_usage') {
      this.turnTokens = (this.turnTokens ?? 0) + update.usage.totalTokens;
    } else if (!IGNORED_UPDATES.has(update.sessionUpdate)) this.eventParser.countUnknownEvent(update.sessionUpdate);
  }

  /** Emits and returns the text buffered since the last tool call. */
  flushText(): string {
    const text = this.bufferedText;
    this.eventParser.emitText('prose', text);
    this.bufferedText = '';
    return text;
  }

  /** Selects `allow_once` for Errand's tools and `reject_once` for all other tools. */
  handlePermissionRequest({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const call = this.mergeToolCall(toolCall);
    // `name` is optional. Without it, `kind` excludes a shell command or a file whose title looks like a tool name.
    const isErrandTool =
      findErrandToolName(call) !== undefined && (Boolean(call.name) || (call.kind ?? 'other') === 'other');
    const option = options.find((candidate) => candidate.kind === (isErrandTool ? 'allow_once' : 'reject_once'));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  private mergeToolCall(update: ToolCallUpdate): ToolCallUpdate {
    const previous = this.pendingCalls.get(update.toolCallId);
    // Keep the first `title`, which contains the tool name. A later one may describe the result instead.
    return { ...previous, ...update, name: update.name ?? previous?.name, title: previous?.title ?? update.title };
  }

  private trackToolCall(update: ToolCallUpdate): void {
    const call = this.mergeToolCall(update);
    this.pendingCalls.set(update.toolCallId, call);
    if (call.status !== 'completed' && call.status !== 'failed') return;
    this.pendingCalls.delete(update.toolCallId);
    const name = findErrandToolName(call) ?? call.title ?? 'Unknown tool';
    // Gemini CLI reports the call's arguments only in `title`.
    const [, key, value] = /^\w+\((path|query): (.*?)(?:, \w+: .*)?\)$/.exec(call.title ?? '') ?? [];
    const parts = (call.content ?? []).map((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : '',
    );
    const input = call.rawInput ?? (key ? { [key]: value } : {});
    this.eventParser.emitToolCall({ name, input, output: parts.join(''), isError: call.status === 'failed' });
  }
}

function findErrandToolName({ name, title }: ToolCallUpdate): string | undefined {
  return parseErrandToolName(name ?? (title ?? '').replace(/ ?\([^]*\)$/, ''));
}
