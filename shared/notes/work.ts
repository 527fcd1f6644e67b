import { escapeMarkdown, formatCallout, formatWikilink } from '../markdown/escape';
import { escapeMarkers } from './regions';

export interface WorkNoteData {
  readonly state: string;
  readonly held: string | null;
  readonly error: string | null;
  readonly conversation: readonly { readonly from: 'user' | 'agent'; readonly text: string }[];
  readonly proposal: string | null;
  readonly transcripts: readonly string[];
}

export function formatWork({ state, held, error, conversation, proposal, transcripts }: WorkNoteData): string {
  const links = [
    proposal !== null && formatWikilink(proposal, 'Proposal'),
    ...transcripts.map((path, index) =>
      formatWikilink(path, transcripts.length === 1 ? 'Transcript' : `Transcript ${index + 1}`),
    ),
  ];
  return [
    ...conversation.map(({ from, text }) =>
      from === 'user'
        ? formatCallout('question', 'You', escapeMarkers(text))
        : formatCallout('success', 'Result', escapeMarkdown(text.trim()) || 'The agent returned no text.'),
    ),
    held !== null && formatCallout('info', 'Waiting', escapeMarkdown(held)),
    error !== null &&
      held === null &&
      formatCallout('failure', state === 'failed' ? 'Failed' : 'The last attempt failed', escapeMarkdown(error)),
    state === 'cancelled' && formatCallout('info', 'Cancelled', ''),
    links.filter(Boolean).join(' · '),
    state === 'done' && '*To continue, type a reply at the end of this note and check the run property.*',
  ]
    .filter(Boolean)
    .join('\n\n');
}
