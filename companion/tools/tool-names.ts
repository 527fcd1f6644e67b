export const MCP_SERVER_NAME = 'errand';

export const TOOL_NAMES = [
  'read_note',
  'read_attachment',
  'search_notes',
  'list_notes',
  'list_tags',
  'get_links',
  'query_graph',
  'propose',
] as const;

export type ToolName = (typeof TOOL_NAMES)[number];
