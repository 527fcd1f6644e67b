import { escapeMarkdown, escapeMarkdownLine, formatCallout, formatCodeBlock, formatWikilink } from '../markdown/escape';
import { formatDiff, type ChangeDiff } from './diff';

/** One conflict, with both versions. A null `mine` or `theirs` means that the note does not exist in that version. */
export interface ConflictEntry {
  readonly path: string | null;
  readonly reason: string;
  readonly mine: string | ChangeDiff | null;
  readonly theirs: string | ChangeDiff | null;
}

export interface ConflictNoteData {
  readonly kind: string;
  readonly choice: string | null;
  readonly proposal: string | null;
  readonly outcome: string | null;
  readonly sides: readonly ConflictEntry[];
}

const LABELS_BY_KIND: Record<string, { introduction: string; theirs: string; keep_mine: string; take_theirs: string }> =
  {
    apply: {
      introduction: 'The proposal conflicts with the current text of your notes, so it was not applied.',
      theirs: 'Proposed',
      keep_mine: 'rejects the whole proposal',
      take_theirs: 'applies the proposal without the changes below',
    },
    assert: {
      introduction:
        'An agent asserts a value that differs from the one that you set. Your value is kept until you resolve this conflict.',
      theirs: 'Asserted',
      keep_mine: 'keeps your value',
      take_theirs: "replaces it with the agent's",
    },
    overwrite: {
      introduction: 'These notes were saved from an earlier version just after Errand wrote them. Your text was kept.',
      theirs: 'Written by Errand',
      keep_mine: 'leaves them as you saved them',
      take_theirs: "repeats Errand's edit in your text",
    },
    undo: {
      introduction: 'These notes were edited where the proposal changed them, so undo did not modify them.',
      theirs: 'Before the proposal',
      keep_mine: 'keeps their current text',
      take_theirs: 'restores their text from before the proposal, and saves the current text in .trash',
    },
  };

function formatVersion(version: string | ChangeDiff): string {
  return formatCodeBlock(typeof version === 'string' ? version : formatDiff(version));
}

export function formatConflict({ kind, choice, proposal, outcome, sides }: ConflictNoteData): string {
  const labels = LABELS_BY_KIND[kind];
  if (!labels)
    throw new Error(`Unknown conflict kind "${kind}". Expected one of: ${Object.keys(LABELS_BY_KIND).join(', ')}.`);
  return [
    choice !== null &&
      formatCallout('success', choice === 'keep_mine' ? 'Resolved: Keep mine' : 'Resolved: Take theirs', ''),
    sides.length > 0 ? labels.introduction : escapeMarkdown(outcome ?? ''),
    proposal !== null && formatWikilink(proposal, 'Open the proposal'),
    `- **Keep mine** ${labels.keep_mine}.\n- **Take theirs** ${sides.length > 0 ? labels.take_theirs : 'retries the proposal'}.`,
    ...sides.flatMap(({ path, reason, mine, theirs }) => [
      path !== null && `## ${escapeMarkdownLine(path)}`,
      escapeMarkdown(reason),
      mine !== null && `Current:\n\n${formatVersion(mine)}`,
      theirs !== null && `${labels.theirs}:\n\n${formatVersion(theirs)}`,
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
}
