import { z } from 'zod';
import { TOOL_NAMES } from '../tools/tool-names';
import type { AgentMessage } from './adapter';

export interface ToolCall {
  readonly name: string;
  readonly input: unknown;
  readonly output: string;
  readonly isError: boolean;
}

const MAX_DETAIL_LENGTH = 600;
const MAX_DETAIL_LINES = 20;
/** Matches an Errand tool name with any of the server-name prefixes that the CLIs add. */
const ERRAND_TOOL_PATTERN = new RegExp(`^(?:(?:mcp_+)?errand_+)?(${TOOL_NAMES.join('|')})$`);
const DISCONNECT_PATTERN = /connection closed|transport closed|not connected/i;

const inputSchema = z.record(z.string(), z.unknown()).catch({});
const commandListSchema = z.array(inputSchema).catch([]);

/** Returns `name` without its server prefix, or undefined if it is not an Errand tool. */
export function parseErrandToolName(name: string): string | undefined {
  return ERRAND_TOOL_PATTERN.exec(name)?.[1];
}

/** Returns true if the call failed because the MCP connection closed, not because the server returned an error. */
export function isDisconnection({ name, input, output, isError }: ToolCall): boolean {
  return (
    isError &&
    parseErrandToolName(name) !== undefined &&
    DISCONNECT_PATTERN.test(output) &&
    !DISCONNECT_PATTERN.test(JSON.stringify(input ?? ''))
  );
}

/**
 * Formats a tool call as a transcript message: tool name and target, then truncated arguments and output. For `read_*`
 * tools it reports only the output length, because the transcript links to the note.
 */
export function formatToolMessage({ name: rawName, input, output, isError }: ToolCall): AgentMessage {
  const name = parseErrandToolName(rawName) ?? rawName;
  const { path, query, commands, ...otherArguments } = inputSchema.parse(input);
  const target = [path, query].find((value) => typeof value === 'string') ?? '';
  const callLabel = `${name} ${target}`.replace(/\s+/g, ' ').trim().slice(0, MAX_DETAIL_LENGTH);
  if (isError) return { stream: 'stdout', kind: 'error', text: `${callLabel} failed: ${truncateDetail(output)}` };
  const lines = [
    ...Object.entries(otherArguments)
      .filter(([, value]) => value)
      .map(([key, value]) => `${key}: ${truncateDetail(JSON.stringify(value) ?? '')}`),
    ...commandListSchema.parse(commands).map((command) => `- ${joinStrings(command.op, command.path ?? command.from)}`),
  ].slice(0, MAX_DETAIL_LINES);
  const outputSummary = name.startsWith('read_')
    ? `${output.length.toLocaleString('en')} characters`
    : truncateDetail(output);
  return { stream: 'stdout', kind: 'tool', text: [callLabel, ...lines, ...(output ? [outputSummary] : [])].join('\n') };
}

/** Extracts the text from MCP result content, or from the plain string that some CLIs send instead. */
export const resultTextSchema = z
  .union([
    z.string(),
    z.array(z.object({ text: z.string().default('') })).transform((parts) => parts.map(({ text }) => text).join('')),
  ])
  .catch('');

function joinStrings(...values: unknown[]): string {
  return truncateDetail(values.filter((value) => typeof value === 'string').join(' '));
}

function truncateDetail(text: string): string {
  return text.length > MAX_DETAIL_LENGTH ? `${text.slice(0, MAX_DETAIL_LENGTH).toWellFormed()}…` : text;
}
