import { ErrandError } from '../../shared/error';
import { createMessageRedactor } from '../agents/redact';
import { getStagedCommands, loadRunContext } from '../agents/run-context';
import { prepareChanges } from '../changes/propose/prepare-changes';
import { readConfig } from '../config/config';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import type { McpLaunchConfig } from '../providers/mcp-launch-config';
import { formatToolMessage } from '../providers/tool-call';
import type { ToolSession } from '../tools/tool';
import { NoteIndex } from '../vault/note-index';

/**
 * Creates the tool session for one agent run. Proposed commands are staged on the AgentRun node, and become a proposal
 * only if the run succeeds.
 */
export function createRunSession(
  ontology: Ontology,
  { home: appPaths, run: key, transcribe }: McpLaunchConfig,
): ToolSession {
  const requireActiveRun = (): TypedNode<'AgentRun'> => {
    const run = ontology.findByKey('AgentRun', key);
    if (run?.state !== 'running')
      throw new ErrandError(
        'run_over',
        `Tool call rejected: run ${key} has state "${run?.state ?? 'missing'}", expected "running".`,
      );
    return run;
  };
  const getWorkItem = (): TypedNode<'WorkItem'> => ontology.requireNode(requireActiveRun().get('work') ?? 0);
  const getAccessPolicy: ToolSession['getAccessPolicy'] = () =>
    loadRunContext(ontology, appPaths, requireActiveRun()).access;

  const recordToolCall: ToolSession['onToolCall'] = (name, input, output, isError) =>
    ontology.runTransaction(() => {
      const run = ontology.findByKey('AgentRun', key);
      if (run?.state !== 'running') return;
      const redact = createMessageRedactor({
        ...process.env,
        ...readConfig(appPaths).providers[run.get('provider') ?? '']?.env,
      });
      const message = formatToolMessage({ name, input, output, isError });
      const seq = (run.get('messages') ?? 0) + 1;
      ontology.createNode('AgentMessage', { ...message, text: redact(message.text), run: run.id, seq });
      ontology.setFields(run.id, { messages: seq });
    });

  return {
    getAccessPolicy,
    getOwnNodes: () => [requireActiveRun(), getWorkItem()],
    onConnected: () => void ontology.setFields(requireActiveRun().id, { connected: true }),
    onToolCall: transcribe ? recordToolCall : undefined,
    proposeChanges({ commands, replace }) {
      const previousCommands = replace ? [] : getStagedCommands(requireActiveRun());
      const allCommands = [...previousCommands, ...commands];
      let changes;
      try {
        changes = prepareChanges(
          allCommands,
          getAccessPolicy(),
          new NoteIndex(ontology, appPaths.vault),
          getWorkItem(),
        );
      } catch (error) {
        if (!(error instanceof ErrandError)) throw error;
        const numberingHint =
          previousCommands.length > 0
            ? ` Command numbers include the ${previousCommands.length} previously staged.`
            : '';
        throw new ErrandError(
          error.code,
          error.message,
          `${error.hint ?? ''} No commands from this call were staged.${numberingHint}`.trim(),
        );
      }
      ontology.runTransaction(() => ontology.setFields(requireActiveRun().id, { staged: JSON.stringify(allCommands) }));
      return {
        changes,
        confirmation: `Total staged changes: ${changes.length}. They are submitted for user review when the run finishes.`,
      };
    },
  };
}
