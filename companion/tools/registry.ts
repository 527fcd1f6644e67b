import PQueue from 'p-queue';
import { formatError } from '../../shared/error';
import { AgentVaultView } from '../access/agent-vault-view';
import { hasPathPatterns } from '../access/path-matcher';
import type { AppPaths } from '../config/app-paths';
import type { Ontology } from '../ontology/ontology';
import { findRunningCompanion } from '../ontology/views/companion';
import { isAlive } from '../process/process-table';
import { TextIndex } from '../search/text-index';
import { NoteIndex } from '../vault/note-index';
import { proposeTool } from './propose';
import { queryGraphTool } from './query-graph';
import { readAttachmentTool, readNoteTool } from './read';
import { getLinksTool, listNotesTool, listTagsTool, searchNotesTool } from './search';
import { createTextOutput, type Tool, type ToolOutput, type ToolSession } from './tool';
import type { ToolName } from './tool-names';

export const TOOLS: Readonly<Record<ToolName, Tool>> = {
  read_note: readNoteTool,
  read_attachment: readAttachmentTool,
  search_notes: searchNotesTool,
  list_notes: listNotesTool,
  list_tags: listTagsTool,
  get_links: getLinksTool,
  query_graph: queryGraphTool,
  propose: proposeTool,
};

export type ToolResult = { content: ToolOutput; isError?: true };

/** Runs the tool calls of one session, independently of the transport. */
export class ToolRegistry implements Disposable {
  /** Calls run one at a time, so that commands are staged in request order. */
  private readonly callQueue = new PQueue({ concurrency: 1 });
  private readonly index: NoteIndex;
  private textIndex: TextIndex | undefined;

  constructor(
    private readonly ontology: Ontology,
    private readonly appPaths: AppPaths,
    private readonly session: ToolSession,
  ) {
    this.index = new NoteIndex(ontology, appPaths.vault);
  }

  /** Runs the tool `name` with the validated `input`. An error is returned as a result, which the model can correct. */
  callTool(name: ToolName, input: unknown): Promise<ToolResult> {
    return this.callQueue.add(async () => {
      const result = await this.runTool(TOOLS[name], input).then(
        (content): ToolResult => ({ content }),
        (error: unknown): ToolResult => ({ content: createTextOutput(formatError(error)), isError: true }),
      );
      const output = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      this.session.onToolCall?.(name, input, output, result.isError ?? false);
      return result;
    });
  }

  waitUntilIdle(): Promise<void> {
    return this.callQueue.onIdle();
  }

  [Symbol.dispose](): void {
    this.textIndex?.close();
  }

  private async runTool(tool: Tool, input: unknown): Promise<ToolOutput> {
    const { ontology, index, session } = this;
    const getTextIndex = (): TextIndex => (this.textIndex ??= new TextIndex(ontology, this.appPaths));
    const createView = (): AgentVaultView => new AgentVaultView(ontology, index, session.getAccessPolicy());
    let view = createView();
    const companion = await findRunningCompanion(ontology, isAlive);
    // Without a companion, only a walk of the vault detects that a private folder's files have moved.
    const followsRenames = hasPathPatterns(view.access.permissions.hidden);
    if ((followsRenames && !companion) || (tool.isIndexRequired?.(input, view) ?? true)) {
      await getTextIndex().ensureNotesIndexed(index, companion?.processId ?? null);
      if (followsRenames) view = createView();
    }
    return tool.run(input, { ontology, view, session, getTextIndex });
  }
}
