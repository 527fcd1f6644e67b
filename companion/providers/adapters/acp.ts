import {
  client,
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type AnyMessage,
  type ClientContext,
  type PromptRequest,
} from '@agentclientprotocol/sdk/unstable';
import { z } from 'zod';
import { formatError } from '../../../shared/error';
import { getProviderCommand } from '../../agents/provider-configs';
import { getModelName, type RunContext } from '../../agents/run-context';
import { getUsageDelta } from '../../agents/session-resume';
import { MCP_SERVER_NAME } from '../../tools/tool-names';
import { createFailureResult, type ProcessSpec, type RunResult } from '../adapter';
import { classifyEarlyExit, classifyError } from '../classify-error';
import { EventParser } from '../event-parser';
import { prepareMcpServerCommand } from '../mcp-launch-config';
import { buildPrompt } from '../prompt';
import { PRESETS } from './acp-presets';
import { AcpTurnCollector } from './acp-updates';

const messageSchema = z.looseObject({ jsonrpc: z.literal('2.0') });
/** Gemini CLI and opencode report tokens in the prompt response, which the schema does not define. */
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

/**
 * Creates the process specification for an Agent Client Protocol agent. The supervisor reads stdout, and `handleLine`
 * forwards each JSON-RPC message to the SDK.
 */
export function createAcpLaunch(runContext: RunContext): ProcessSpec {
  const { preset } = runContext.provider;
  const { args, env } = preset ? PRESETS[preset](runContext) : { args: [], env: {} };
  const configuredCommand = getProviderCommand(runContext.provider);
  let incomingMessages: ReadableStreamDefaultController<AnyMessage>;
  let eventParser: EventParser;

  return {
    command: [...configuredCommand.filter((argument) => argument !== args[0]), ...args],
    env,
    usesTools: true,
    start(channel) {
      eventParser = new EventParser(channel);
      const turnCollector = new AcpTurnCollector(eventParser);
      let isPromptSent = false;
      const stream = {
        readable: new ReadableStream<AnyMessage>({ start: (controller) => (incomingMessages = controller) }),
        writable: new WritableStream<AnyMessage>({
          write: (message) => void channel.stdin.write(`${JSON.stringify(message)}\n`),
        }),
      };
      void client({ name: MCP_SERVER_NAME })
        // Ignore updates until the prompt is sent: loading a session replays history that earlier transcripts already
        // contain.
        .onNotification(
          methods.client.session.update,
          ({ params }) => void (isPromptSent && turnCollector.handleUpdate(params.update)),
        )
        .onRequest(methods.client.session.requestPermission, ({ params }) =>
          turnCollector.handlePermissionRequest(params),
        )
        .connectWith(stream, (agent) => runAcpSession(runContext, agent, turnCollector, () => (isPromptSent = true)))
        .catch((error: unknown) => classifyAcpError(runContext, error))
        .then((result) => {
          turnCollector.flushText();
          eventParser.reportResult(result);
          incomingMessages.error();
          channel.stdin.end();
        });
    },
    handleLine(text) {
      const message = eventParser.parseLine(text, messageSchema);
      if (message && incomingMessages.desiredSize !== null) incomingMessages.enqueue(message as AnyMessage);
    },
    handleExit: (exit) => eventParser.reportUnknownEvents(classifyEarlyExit(runContext.provider, exit)),
  };
}

async function runAcpSession(
  runContext: RunContext,
  agent: ClientContext,
  turnCollector: AcpTurnCollector,
  onPrompt: () => void,
): Promise<RunResult> {
  const { initialize, session: sessionMethods } = methods.agent;
  const sessionParams = {
    cwd: runContext.workingDirectory,
    mcpServers: [{ name: MCP_SERVER_NAME, ...prepareMcpServerCommand(runContext), env: [] }],
  };
  const { agentCapabilities } = await agent.request(initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { session: { tokenUsage: {} } },
  });

  let sessionId = runContext.resumeState?.session ?? '';
  if (!runContext.resumeState) ({ sessionId } = await agent.request(sessionMethods.new, sessionParams));
  else {
    const loadRequest = agentCapabilities?.sessionCapabilities?.resume
      ? agent.request(sessionMethods.resume, { ...sessionParams, sessionId })
      : agentCapabilities?.loadSession && agent.request(sessionMethods.load, { ...sessionParams, sessionId });
    const isLoaded = loadRequest && (await loadRequest.then(() => true).catch(() => false));
    if (!isLoaded)
      return { ...createFailureResult(`The agent failed to load ACP session ${sessionId}.`), isSessionLost: true };
  }
  const model = getModelName(runContext);
  if (model && !runContext.provider.preset)
    await agent.request(sessionMethods.setConfigOption, { sessionId, configId: 'model', value: model });

  onPrompt();
  const request: PromptRequest = { sessionId, prompt: [{ type: 'text', text: buildPrompt(runContext) }] };
  const response = await agent.request(sessionMethods.prompt, request);
  const usage = {
    session: sessionId,
    tokens:
      getUsageDelta(turnCollector.sessionTokens, runContext.resumeState?.tokens) ??
      turnCollector.turnTokens ??
      usageSchema.safeParse(response).data?.usage.totalTokens,
    cost: getUsageDelta(turnCollector.cost, runContext.resumeState?.cost),
  };
  const summary = turnCollector.flushText();
  // Gemini CLI ends the turn normally after an invalid response, and does not count that response's tokens.
  if (
    response.stopReason === 'end_turn' &&
    runContext.provider.preset === 'gemini' &&
    (!summary.trim() || usage.tokens === 0)
  )
    return { ...usage, ...createFailureResult("The model's response was blocked, malformed or empty.") };
  if (response.stopReason === 'end_turn') return { ...usage, summary };
  const message = `The agent stopped with stop reason "${response.stopReason}", expected "end_turn".`;
  return { ...usage, ...createFailureResult(message, response.stopReason === 'refusal' ? 'permanent' : 'transient') };
}

function classifyAcpError({ provider }: RunContext, error: unknown): RunResult {
  if (!(error instanceof RequestError)) return createFailureResult(formatError(error));
  const status = error.code === RequestError.authRequired().code ? 401 : error.code;
  return classifyError(provider, `${error.message} ${JSON.stringify(error.data) ?? ''}`, status);
}
