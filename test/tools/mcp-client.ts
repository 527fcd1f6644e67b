import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ERRAND } from '../harness/cli-fixture';

/** Connects the official MCP client to `errand mcp`. */
export async function connectMcpClient(fixture, ...args) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ERRAND, 'mcp', ...args], env: fixture.env }),
  );
  const callTool = (name, input = {}) => client.callTool({ name, arguments: input });
  const callAndCheck = async (name, input, isErrorExpected) => {
    const result = await callTool(name, input);
    const text = result.content.map((part) => part.text).join('');
    if (Boolean(result.isError) !== isErrorExpected)
      throw new Error(`Expected ${name} to ${isErrorExpected ? 'fail' : 'succeed'}; got: ${text}`);
    return text;
  };
  const callForJson = async (name, input) => JSON.parse(await callAndCheck(name, input, false));
  return {
    client,
    callTool,
    callForText: (name, input) => callAndCheck(name, input, false),
    callForError: (name, input) => callAndCheck(name, input, true),
    callForJson,
    searchPaths: async (query, options) =>
      (await callForJson('search_notes', { query, ...options })).results.map(({ path }) => path),
  };
}
