import {
  escapeMarkdown,
  escapeMarkdownLine,
  formatCallout,
  formatCodeBlock,
  formatWikilink,
  stripZeroWidthSpaces,
} from '../markdown/escape';
import { getNoteTitle } from '../paths';
import { formatCount } from '../pluralize';
import { readTaskLine } from './controls';
import { formatDiff, type ChangeDiff } from './diff';
import { unescapeMarkdown } from './parse-blocks';

export interface ChangeNoteData {
  readonly number: number;
  /** The operation label, such as "Edit" or "Append to". */
  readonly verb: string;
  /** The operation's name in the overview, such as "Append". */
  readonly label: string;
  readonly path: string | null;
  /** True if a note exists at `path`, so that it can be linked. */
  readonly exists: boolean;
  readonly diff: ChangeDiff;
  readonly warnings: readonly string[];
  readonly checked: boolean;
}

export interface ProposalNoteData {
  readonly state: string;
  readonly summary: string;
  readonly outcome: string | null;
  readonly changes: readonly ChangeNoteData[];
}

/** A change parsed from a proposal note. */
export interface ParsedChange {
  readonly number: number;
  readonly checked: boolean;
  /** The Markdown that follows the change number on its line. */
  readonly heading: string;
  readonly warnings: string[];
  /** The source text of the diff, for `parseDiff` and for detecting edits. */
  diff: string;
  /** The zero-based line index within the region. */
  readonly lineIndex: number;
}

const CALLOUTS_BY_STATE: Record<string, [kind: string, title: string]> = {
  approved: ['info', 'Approved, and being applied'],
  applied: ['success', 'Applied'],
  rejected: ['failure', 'Rejected'],
  conflicted: ['warning', 'In conflict: see its note in Errand/Conflicts'],
  undone: ['info', 'Undone'],
  superseded: ['info', 'Superseded by a revised proposal'],
};

/** A proposal with more changes than this starts with an overview. */
const OVERVIEW_THRESHOLD = 10;
const HEADING_PATTERN = /^\*\*(\d+)\.\*\* (.*)/;
/** Ends the heading of a deselected change once the proposal is decided and its checkboxes are removed. */
const SKIPPED_MARKER = ' %% errand:skipped %%';

export function formatProposal({ state, summary, outcome, changes }: ProposalNoteData): string {
  const status = CALLOUTS_BY_STATE[state];
  const isPending = state === 'pending';
  return [
    status && formatCallout(...status, escapeMarkdown(outcome ?? '')),
    summary.trim() && formatCallout('quote', 'Summary', escapeMarkdown(summary.trim())),
    `## ${formatCount(changes.length, 'change')}`,
    changes.length > OVERVIEW_THRESHOLD && formatOverview(changes),
    isPending && changes.length > 1 && 'Uncheck a change to exclude it.',
    ...changes.flatMap((change) => [
      `- ${isPending ? `[${change.checked ? 'x' : ' '}] ` : ''}${formatChangeHeading(change)}${isPending || change.checked ? '' : ` (excluded)${SKIPPED_MARKER}`}`,
      ...change.warnings.map((warning) => formatCallout('warning', escapeMarkdownLine(warning), '')),
      formatCodeBlock(formatDiff(change.diff), 'diff'),
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function formatOverview(changes: readonly ChangeNoteData[]): string {
  const formatCounts = (labels: readonly string[]): string => {
    const counts = new Map<string, number>();
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
    const sortedCounts = [...counts].sort((a, b) => b[1] - a[1]).map(([label, count]) => `${label} (${count})`);
    return (
      sortedCounts.slice(0, OVERVIEW_THRESHOLD).join(', ') +
      (counts.size > OVERVIEW_THRESHOLD ? ` and ${counts.size - OVERVIEW_THRESHOLD} more` : '')
    );
  };
  const paths = [...new Set(changes.flatMap(({ path }) => path ?? []))];
  const folders = paths.map((path) =>
    path.includes('/') ? escapeMarkdownLine(path.slice(0, path.indexOf('/'))) : 'the vault root',
  );
  const numbersWithWarnings = changes.filter(({ warnings }) => warnings.length > 0).map(({ number }) => number);
  const lines = [
    `Operations: ${formatCounts(changes.map(({ label }) => label))}`,
    paths.length > 0 && `Targets: ${formatCount(paths.length, 'note')}, in ${formatCounts(folders)}`,
    numbersWithWarnings.length > 0 &&
      `Warnings on: ${numbersWithWarnings.slice(0, OVERVIEW_THRESHOLD).join(', ')}${numbersWithWarnings.length > OVERVIEW_THRESHOLD ? ` and ${numbersWithWarnings.length - OVERVIEW_THRESHOLD} more` : ''}`,
  ];
  return formatCallout('abstract', 'Overview', lines.filter(Boolean).join('\n'));
}

function formatChangeHeading({ number, verb, path, exists }: ChangeNoteData): string {
  const target =
    path === null ? '' : ` ${exists ? formatWikilink(path, getNoteTitle(path)) : escapeMarkdownLine(path)}`;
  return `**${number}.** ${verb}${target}`;
}

/** Parses the changes in the generated `region`. Accepts rewritten list markers and checkbox characters. */
export function parseChanges(region: string): ParsedChange[] {
  const changes: ParsedChange[] = [];
  let fence: string | null = null;
  for (const [lineIndex, text] of region.split('\n').entries()) {
    const current = changes.at(-1);
    if (fence !== null) {
      if (text.trim() === fence) fence = null;
      else if (current) current.diff += `${current.diff && '\n'}${stripZeroWidthSpaces(text)}`;
      continue;
    }
    fence = /^\s{0,8}(`{3,})diff\s*$/.exec(text)?.[1] ?? null;
    const task = readTaskLine(text);
    const [, number, heading = ''] = HEADING_PATTERN.exec(task?.text ?? text.replace(/^[-*+] /, '')) ?? [];
    if (number)
      changes.push({
        number: Number(number),
        checked: task?.checked ?? !heading.includes(SKIPPED_MARKER),
        heading: heading.replace(SKIPPED_MARKER, ''),
        warnings: [],
        diff: '',
        lineIndex,
      });
    const warning = /^> \[!warning\] (.*)/.exec(text)?.[1];
    if (warning) current?.warnings.push(unescapeMarkdown(warning));
  }
  return changes;
}

/** Returns the summary, which is the region's only `quote` callout, as plain text. */
export function parseSummary(region: string): string {
  return unescapeMarkdown(/^> \[!quote\].*\n((?:>.*\n?)*)/m.exec(region)?.[1]?.replace(/^> ?/gm, '').trim() ?? '');
}
