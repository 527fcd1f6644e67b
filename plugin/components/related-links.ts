import type { NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { renderLink } from './inputs';
import { openEntry, openNote, openView, VIEW_TYPES } from './navigation';

export type RelatedNotes = Partial<Record<'Task' | 'Proposal' | 'Transcript', NoteSummary>>;

/** Returns the notes related to `entry` that have synced to this device. */
export function getRelatedNotes({ noteCache }: PluginContext, entry: NoteSummary): RelatedNotes {
  const task = noteCache.resolveEntry(entry.work, entry);
  const work = entry.kind === 'work' ? entry : task;
  return {
    Task: task,
    Proposal: noteCache.resolveEntry(entry.proposal, entry),
    Transcript: work?.transcript ? work : undefined,
  };
}

export function renderRelatedLinks(
  parent: HTMLElement,
  { app }: PluginContext,
  { Task, Proposal, Transcript }: RelatedNotes,
): void {
  if (Task) renderLink(parent, 'Task', () => openNote(app, Task.path));
  if (Proposal) renderLink(parent, 'Proposal', () => openEntry(app, Proposal));
  if (Transcript) renderLink(parent, 'Transcript', () => openView(app, VIEW_TYPES.transcript, Transcript));
}
