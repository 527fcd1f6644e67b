import { ErrandError } from '../../shared/error';
import { normalizeName } from '../../shared/paths';
import { AccessPolicy } from '../access/access-policy';
import { resolvePrivateList } from '../access/private-list';
import { ReadFilter } from '../access/read-filter';
import type { AppPaths } from '../config/app-paths';
import { readConfig, type Config, type ProviderConfig } from '../config/config';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { getConversation, getKey, getNotePath } from '../ontology/views/work-views';
import { hashText } from '../vault/files';
import { NoteIndex } from '../vault/note-index';
import { loadPromptContext, type PromptContext } from './context-notes';
import { canReadPrivateNotes } from './private-history';
import { getProviderConfigs } from './provider-configs';
import { getLastProposal, getResumeState, type LastProposal, type ResumeState } from './session-resume';
import { getWorkingDirectory } from './working-directory';

const MODEL_NAME_PATTERN = /^\w[\w.:/@+[\]-]{0,199}$/;

/** The input of one run, loaded from the current graph and config. */
export interface RunContext {
  readonly appPaths: AppPaths;
  readonly config: Config;
  readonly key: string;
  readonly run: string;
  readonly attempt: number;
  readonly agent: TypedNode<'Agent'>;
  readonly provider: ProviderConfig;
  readonly access: AccessPolicy;
  readonly hasPrivateAccess: boolean;
  readonly prompt: string;
  readonly instructions: string;
  readonly history: ReturnType<typeof getConversation>;
  readonly lastProposal: LastProposal | null;
  readonly resumeState: ResumeState | null;
  /** Hash of the agent, its provider and its read permissions. */
  readonly permissionsHash: string;
  readonly subject: string | null;
  /** Paths of all subjects: the single `subject`, or the batch of notes that triggered a watch. */
  readonly subjects: readonly string[];
  /** An empty directory, removed after the run's processes have exited. */
  readonly workingDirectory: string;
  readonly now: number;
  readonly lastSuccess: number | null;
  loadPromptContext(): PromptContext;
}

export function loadRunContext(
  ontology: Ontology,
  appPaths: AppPaths,
  run: TypedNode<'AgentRun'>,
  workingDirectory = getWorkingDirectory(appPaths, run),
): RunContext {
  const work = ontology.requireNode(run.get('work'));
  const config = readConfig(appPaths);
  const agent = ontology.findByKey('Agent', normalizeName(run.get('agent') ?? ''));
  if (!agent)
    throw new ErrandError(
      'unknown_agent',
      `The agent "${run.get('agent')}" no longer exists.`,
      'Select another agent, then retry.',
    );
  const provider = getProviderConfigs(config, ontology).get(agent.get('provider'));
  if (!provider)
    throw new ErrandError(
      'unknown_provider',
      `Unknown provider "${agent.get('provider')}".`,
      'Add it with errand provider add, then retry.',
    );

  const subject = getNotePath(ontology.get(work.get('subject')));
  const batchPaths = work.getList('subjects').flatMap((id) => getNotePath(ontology.get(id)) ?? []);
  const subjects = batchPaths.length > 0 || subject === null ? batchPaths : [subject];
  const getGlobs = (field: 'read' | 'write'): readonly string[] | null =>
    agent.get(field) === null ? null : agent.getList(field);
  // Private access is decided when the run starts. A later change of the agent's provider cannot grant it.
  const hasPrivateAccess = canReadPrivateNotes(provider, agent) && run.get('private_access') !== false;
  const index = new NoteIndex(ontology, appPaths.vault);
  const access = new AccessPolicy({
    // With `web` enabled, `read` defaults to nothing, because the agent can exfiltrate anything that it reads.
    read: getGlobs('read') ?? (agent.get('web') ? [] : null),
    write: getGlobs('write'),
    ...resolvePrivateList(index, hasPrivateAccess ? [] : config.private),
    subjects,
  });
  const { read, hidden } = access.permissions;
  const permissionsHash = hashText(
    JSON.stringify([agent.get('key'), agent.get('provider'), agent.get('web') === true, read, hidden]),
  );
  return {
    ...{ appPaths, config, agent, provider, access, hasPrivateAccess, permissionsHash, subject, workingDirectory },
    lastProposal: getLastProposal(ontology, work),
    resumeState: getResumeState(ontology, work.id, permissionsHash),
    loadPromptContext: () => loadPromptContext(ontology, appPaths.vault, agent, access),
    subjects: subjects.filter(
      (path) => access.canRead(path) && !new ReadFilter(ontology, index, access).isConcealed(path),
    ),
    key: getKey(work),
    run: getKey(run),
    attempt: run.get('attempt') ?? 1,
    prompt: work.get('prompt') ?? '',
    instructions: agent.get('instructions') ?? '',
    history: getConversation(ontology, work.id).map((turn) => ({
      ...turn,
      text: (turn.node.is('AgentRun') ? turn.node.get('exact_summary') : null) ?? turn.text,
    })),
    now: ontology.now(),
    lastSuccess: agent.get('last_success'),
  };
}

/** Returns `prompt` followed by `history`, for an agent that has no session to resume. */
export function formatPromptWithHistory({ prompt, history }: RunContext): string {
  return [
    prompt,
    ...history.map(({ from, text }) => `${from === 'user' ? 'The user replied' : 'You answered'}:\n${text}`),
  ].join('\n\n');
}

/**
 * Returns the agent's `model`, or null. It is the only note value passed on a command line, so it must match
 * `MODEL_NAME_PATTERN`.
 */
export function getModelName({ agent }: RunContext): string | null {
  const model = agent.get('model') || null;
  if (model !== null && !MODEL_NAME_PATTERN.test(model))
    throw new ErrandError(
      'bad_agent',
      `Invalid model name ${JSON.stringify(model)}.`,
      'Correct "model" in the agent note, then retry.',
    );
  return model;
}

/** Returns the commands that `run` has staged through the MCP server. */
export function getStagedCommands(run: TypedNode<'AgentRun'>): unknown[] {
  return JSON.parse(run.get('staged') ?? '[]') as unknown[];
}
