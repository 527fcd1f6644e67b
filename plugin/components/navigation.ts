import { Platform, type App, type WorkspaceLeaf } from 'obsidian';
import { toText, type NoteSummary } from '../state/note-summary';

export const VIEW_TYPES = { inbox: 'errand-inbox', review: 'errand-review', transcript: 'errand-transcript' } as const;

/** The note that a view displays, as persisted in the workspace. `id` locates the note after a move. */
export type NoteViewState = { path: string; id: string };

export function parseNoteViewState(state: unknown): NoteViewState {
  const { path, id } = (state ?? {}) as Record<string, unknown>;
  return { path: typeof path === 'string' ? path : '', id: toText(id) };
}

export async function openInbox({ workspace }: App): Promise<void> {
  const leaf = await workspace.ensureSideLeaf(VIEW_TYPES.inbox, 'right', { active: true, reveal: true });
  await leaf.loadIfDeferred();
  leaf.setEphemeralState({ focus: true });
}

/** Opens a proposal in the review view, running work in the transcript view, and any other `entry` as a note. */
export function openEntry(app: App, entry: NoteSummary): Promise<void> {
  if (entry.isIgnored) return openNote(app, entry.path);
  if (entry.kind === 'proposal') return openView(app, VIEW_TYPES.review, entry);
  return entry.state === 'running' ? openView(app, VIEW_TYPES.transcript, entry) : openNote(app, entry.path);
}

export async function openView(app: App, type: string, { path, id }: NoteViewState): Promise<void> {
  const leaf = app.workspace.getLeavesOfType(type)[0] ?? app.workspace.getLeaf('tab');
  await leaf.setViewState({ type, state: { path, id }, active: true });
  await revealLeaf(app, leaf);
  leaf.setEphemeralState({ focus: true });
}

/** Opens the note at `path`. Unlike following a link, this never creates a missing note. */
export async function openNote(app: App, path: string): Promise<void> {
  const file = app.vault.getFileByPath(path);
  if (!file) return;
  const leaf = app.workspace.getLeaf(false);
  await leaf.openFile(file);
  await revealLeaf(app, leaf);
}

async function revealLeaf({ workspace }: App, leaf: WorkspaceLeaf): Promise<void> {
  await workspace.revealLeaf(leaf);
  // On a phone, the sidebar that contains the inbox covers the screen.
  if (Platform.isPhone) workspace.rightSplit.collapse();
}
