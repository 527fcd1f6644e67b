import { posix } from 'node:path';
import { AccessPolicy } from '../access/access-policy';
import { AgentVaultView, type ReadableNote } from '../access/agent-vault-view';
import { createPathMatcher } from '../access/path-matcher';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { NoteIndex } from '../vault/note-index';
import { readObsidianSettings } from '../vault/obsidian-settings';

/** The context notes and vault settings that are included in an agent's prompt. */
export interface PromptContext {
  readonly contextNotes: readonly { path: string; text: string }[];
  readonly templateFolders: readonly string[];
  /** The settings of Obsidian that new notes and links must follow. Undefined values are defaults or unreadable. */
  readonly vaultSettings: Readonly<Record<string, string | undefined>>;
}

const DEFAULT_CONTEXT_PATHS = ['CLAUDE.md', 'AGENTS.md'];
const MAX_CONTEXT_LENGTH = 100_000;

export function loadPromptContext(
  ontology: Ontology,
  vault: string,
  agent: TypedNode<'Agent'>,
  access: AccessPolicy,
): PromptContext {
  // `read: null`: a context note is readable regardless of the agent's `read` setting, unless it is private.
  const view = new AgentVaultView(
    ontology,
    new NoteIndex(ontology, vault),
    new AccessPolicy({ ...access.permissions, read: null }),
  );
  let remainingLength = MAX_CONTEXT_LENGTH;
  const contextNotes = findContextNotes(view, agent, access).flatMap(({ path, text }) => {
    if (remainingLength <= 0) return [];
    const includedText =
      text.length > remainingLength ? `${text.slice(0, remainingLength).toWellFormed()}\n[Truncated.]` : text;
    remainingLength -= text.length;
    return { path, text: includedText };
  });
  const { templateFolders, useWikilinks, linkFormat, attachmentFolder, dailyNotes } = readObsidianSettings(vault);
  const canReadFolder = (folder: string): boolean => access.canRead(posix.join(folder, 'note.md'));
  return {
    contextNotes,
    templateFolders: templateFolders.filter(canReadFolder),
    vaultSettings: {
      link_syntax: useWikilinks ? undefined : '[text](path.md)',
      link_paths: linkFormat === 'shortest' ? undefined : linkFormat,
      attachment_folder: attachmentFolder && canReadFolder(attachmentFolder) ? attachmentFolder : undefined,
      daily_note_folder: dailyNotes && canReadFolder(dailyNotes.folder) ? dailyNotes.folder || '/' : undefined,
      daily_note_name: dailyNotes?.format,
    },
  };
}

function findContextNotes(view: AgentVaultView, agent: TypedNode<'Agent'>, access: AccessPolicy): ReadableNote[] {
  if (agent.get('context') === null) {
    const notes = DEFAULT_CONTEXT_PATHS.flatMap((path) => view.getReadableNote(path) ?? []);
    return notes.filter(({ path, metadata }) => !agent.get('web') || access.canRead(path, metadata)).slice(0, 1);
  }
  const paths = agent.getList('context').flatMap((entry) => {
    const resolvedPath =
      [entry, `${entry}.md`].find((path) => view.getReadableNote(path)) ?? view.resolveLink(entry, '');
    if (resolvedPath !== undefined) return resolvedPath;
    const matchesEntry = createPathMatcher([entry]);
    return view.listCandidates('note').flatMap(({ path }) => (matchesEntry(path, []) ? path : []));
  });
  return [...new Set(paths)].flatMap((path) => view.getReadableNote(path) ?? []);
}
