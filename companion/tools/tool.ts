import { z } from 'zod';
import type { AccessPolicy } from '../access/access-policy';
import type { AgentVaultView } from '../access/agent-vault-view';
import type { PreparedChange } from '../changes/propose/prepare-changes';
import type { GraphNode, Ontology } from '../ontology/ontology';
import type { TextIndex } from '../search/text-index';

export type ToolOutput = ({ type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string })[];

export interface ProposeInput {
  readonly commands: readonly unknown[];
  readonly replace: boolean;
  readonly summary?: string;
}

/** The client of the tools: one agent run, or the user's interactive MCP client. */
export interface ToolSession {
  /** Called for each tool call, so that a change to the private list takes effect immediately. */
  getAccessPolicy(): AccessPolicy;
  /** Returns the built-in nodes that belong to this session: its AgentRun and WorkItem, if any. */
  getOwnNodes(): GraphNode[];
  /** Validates and stores `input.commands`. Returns all pending changes and a confirmation message for the client. */
  proposeChanges(input: ProposeInput): { changes: PreparedChange[]; confirmation: string };
  onConnected?(): void;
  onToolCall?(toolName: string, input: unknown, output: string, isError: boolean): void;
}

export interface ToolContext {
  readonly ontology: Ontology;
  readonly view: AgentVaultView;
  readonly session: ToolSession;
  getTextIndex(): TextIndex;
}

export interface Tool<Input = unknown> {
  readonly description: string;
  readonly inputSchema: z.ZodType<Input>;
  /** Returns false if the call can run before the whole vault is indexed. */
  isIndexRequired?(input: Input, view: AgentVaultView): boolean;
  run(input: Input, context: ToolContext): ToolOutput | Promise<ToolOutput>;
}

export const pathSchema = z
  .string()
  .max(1000)
  .describe('A path relative to the vault root, or a name as in a wikilink');
export const offsetSchema = z.int().min(0).default(0).describe('The pagination offset returned with the previous page');

export function createLimitSchema(defaultLimit: number, maxLimit: number): z.ZodDefault<z.ZodNumber> {
  return z.int().min(1).max(maxLimit).default(defaultLimit);
}

/** Returns `definition` unchanged. Used to infer the input type of `run` from `inputSchema`. */
export function defineTool<Input>(definition: Tool<Input>): Tool<Input> {
  return definition;
}

export function createTextOutput(...parts: string[]): ToolOutput {
  return parts.map((text) => ({ type: 'text', text }));
}

export function createJsonOutput(value: unknown): ToolOutput {
  return createTextOutput(JSON.stringify(value));
}

/**
 * Returns one page of the non-null results of `mapItem`. `offset` counts only those, so that it does not reveal hidden
 * items.
 */
export function paginateItems<Item, Mapped>(
  items: Iterable<Item>,
  { offset, limit }: { offset: number; limit: number },
  mapItem: (item: Item) => Mapped | null,
): { page: Mapped[]; next_offset?: number } {
  const page: Mapped[] = [];
  let visibleCount = 0;
  for (const item of items) {
    const mapped = mapItem(item);
    if (mapped === null || visibleCount++ < offset) continue;
    if (page.length === limit) return { page, next_offset: offset + limit };
    page.push(mapped);
  }
  return { page };
}
