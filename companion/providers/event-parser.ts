import type { z } from 'zod';
import { parseJson } from '../../shared/json';
import type { ProcessChannel, RunResult } from './adapter';
import { createMcpFailure } from './classify-error';
import { formatToolMessage, isDisconnection, type ToolCall } from './tool-call';

/** Converts a CLI's JSON lines to messages. Records every line, and counts unrecognized events by type. */
export class EventParser {
  private readonly unknownEventCounts = new Map<string, number>();

  constructor(private readonly channel: ProcessChannel) {}

  /** Records the line `text` and returns the parsed event, or null if it does not match `schema`. */
  parseLine<Event>(text: string, schema: z.ZodType<Event>): Event | null {
    const json = parseJson(text);
    const isEvent = typeof json === 'object' && json !== null;
    this.channel.emitMessage({ stream: 'stdout', kind: isEvent ? 'raw' : 'text', text });
    if (!isEvent) return null;
    const { success, data } = schema.safeParse(json);
    if (!success) this.countUnknownEvent('type' in json && typeof json.type === 'string' ? json.type : 'untyped');
    return success ? data : null;
  }

  countUnknownEvent(type: string): void {
    this.unknownEventCounts.set(type, (this.unknownEventCounts.get(type) ?? 0) + 1);
  }

  emitText(kind: 'prose' | 'error' | 'text', text: string): void {
    if (text.trim()) this.channel.emitMessage({ stream: 'stdout', kind, text });
  }

  emitToolCall(call: ToolCall): void {
    this.channel.emitMessage(formatToolMessage(call));
    if (isDisconnection(call)) this.reportResult(createMcpFailure('the connection closed during the run'));
  }

  reportResult(result: RunResult): void {
    this.channel.reportResult(this.reportUnknownEvents(result));
  }

  /**
   * Writes the unknown event counts to the transcript, so that a change in a CLI's format is visible. Returns `result`
   * unchanged.
   */
  reportUnknownEvents(result: RunResult): RunResult {
    const counts = [...this.unknownEventCounts].map(([type, count]) => `${count} of type ${type.slice(0, 60)}`);
    if (counts.length > 0) this.emitText('text', `Unknown events, recorded in the store: ${counts.join(', ')}.`);
    this.unknownEventCounts.clear();
    return result;
  }
}
