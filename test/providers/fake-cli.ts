import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const getModuleUrlLiteral = (path) =>
  JSON.stringify(pathToFileURL(join(import.meta.dirname, '../../node_modules', path)).href);

/** Defines `printEvent`, and `connectMcp`, which starts an MCP server and returns a function that calls its tools. */
const MCP_PRELUDE = `
const printEvent = (event) => console.log(JSON.stringify(event));
async function connectMcp(server) {
  const { Client } = await import(${getModuleUrlLiteral('@modelcontextprotocol/client/dist/index.mjs')});
  const { StdioClientTransport } = await import(${getModuleUrlLiteral('@modelcontextprotocol/client/dist/stdio.mjs')});
  const client = new Client({ name: 'fake', version: '1' });
  const transport = new StdioClientTransport({ command: server.command, args: server.args });
  await client.connect(transport);
  return async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;
}
`;

/** Adds a provider of kind claude whose program is `source`, to simulate behaviour that the real CLI cannot produce. */
export function addFakeClaude(fixture, source, ...flags) {
  const prelude = `${MCP_PRELUDE}
const prompt = fs.readFileSync(0, 'utf8');
writeSignal('runs', JSON.stringify({ prompt, args: process.argv.slice(2), files: fs.readdirSync('.'), cwd: process.cwd() }));
const server = JSON.parse(fs.readFileSync(process.argv[process.argv.indexOf('--mcp-config') + 1], 'utf8')).mcpServers.errand;
const exitWithResult = (result, fields) => (printEvent({ type: 'result', is_error: false, result, session_id: 's1', ...fields }), process.exit());
`;
  return fixture.addScriptProvider('claude', prelude + source, '--kind', 'claude', ...flags);
}

/**
 * Adds an ACP agent. `onPrompt` is the body of an async function that can call `sendUpdate`, `sendRequest` and
 * `callTool`.
 */
export function addFakeAcp(fixture, onPrompt, agentCapabilities = {}) {
  const source = `${MCP_PRELUDE}
const { createInterface } = await import('node:readline');
const sendMessage = (message) => printEvent({ jsonrpc: '2.0', ...message });
const sendUpdate = (update) => sendMessage({ method: 'session/update', params: { sessionId: 's1', update } });
let callTool, resolveResponse;
const sendRequest = (method, params) => new Promise((resolve) => ((resolveResponse = resolve), sendMessage({ id: 99, method, params: { sessionId: 's1', ...params } })));
createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params, ...response } = JSON.parse(line);
  if (!method) return resolveResponse(response);
  if (method === 'initialize') return sendMessage({ id, result: { protocolVersion: 1, agentCapabilities: ${JSON.stringify(agentCapabilities)} } });
  writeSignal('methods', method);
  if (method !== 'session/prompt') return (callTool = await connectMcp(params.mcpServers[0])), sendMessage({ id, result: { sessionId: 's1' } });
  writeSignal('prompts', JSON.stringify(params.prompt));
  ${onPrompt}
  sendMessage({ id, result: { stopReason: 'end_turn' } });
});`;
  return fixture.addScriptProvider('other', source, '--kind', 'acp', '--allow-unconfined');
}

export const readRuns = (fixture) => fixture.readSignals('runs').map((line) => JSON.parse(line));

export async function runOneAttempt(fixture, agent, ...args) {
  return fixture.runJson('work', 'wait', await fixture.addWork(agent, '--max-attempts', '1', ...args));
}
