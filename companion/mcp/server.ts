import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../manifest.json';
import type { AppPaths } from '../config/app-paths';
import type { Ontology } from '../ontology/ontology';
import { ToolRegistry, TOOLS } from '../tools/registry';
import type { ToolSession } from '../tools/tool';
import { MCP_SERVER_NAME, TOOL_NAMES } from '../tools/tool-names';

/** Serves the vault tools over stdio until the client closes stdin. */
export async function serveTools(ontology: Ontology, appPaths: AppPaths, session: ToolSession): Promise<void> {
  using registry = new ToolRegistry(ontology, appPaths, session);
  const connection = serveStdio(() => {
    const server = new McpServer({ name: MCP_SERVER_NAME, version: manifest.version });
    for (const name of TOOL_NAMES) {
      const { description, inputSchema } = TOOLS[name];
      const annotations = { readOnlyHint: name !== 'propose', destructiveHint: false, openWorldHint: false };
      server.registerTool(name, { description, inputSchema, annotations }, (args) => registry.callTool(name, args));
    }
    session.onConnected?.();
    return server;
  });
  await finished(process.stdin, { writable: false }).catch(() => undefined);
  await registry.waitUntilIdle();
  await connection.close();
}
