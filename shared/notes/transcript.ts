import { escapeMarkdown, escapeMarkdownLine, formatCallout, formatWikilink } from '../markdown/escape';

/**
 * `text` is a plain output line and `prose` is model output. `tool` has the call on its first line and details on the
 * following lines. `result` and `raw` are protocol lines, which are stored but not rendered.
 */
export type MessageKind = 'text' | 'prose' | 'tool' | 'error' | 'result' | 'raw';

export interface TranscriptMessage {
  readonly stream: string;
  readonly kind: string;
  readonly text: string;
}

export interface RunSummary {
  readonly state: string;
  readonly summary: string | null;
  readonly error: string | null;
  readonly seconds: number;
  readonly tokens: number | null;
  readonly cost: number | null;
}

/** Longer messages are truncated in the note, because editors hang on very long lines. */
const MAX_MESSAGE_LENGTH = 8000;

/** Matches a tool call that reads a file. The path is rendered as a link. */
const READ_CALL_PATTERN = /^(read_note|read_attachment|get_links) ([^\n]{1,1000})(?:\n|$)/;

const CALLOUTS_BY_STATE: Record<string, [kind: string, title: string]> = {
  succeeded: ['success', 'Finished'],
  failed: ['failure', 'Failed'],
  cancelled: ['info', 'Cancelled'],
  interrupted: ['info', 'Interrupted'],
};

/** Returns the Markdown to append to the transcript for a message. */
export function formatMessage({ stream, kind, text }: TranscriptMessage): string {
  if (kind === 'raw' || kind === 'result') return '';
  const escapedText = escapeMarkdown(
    text.length > MAX_MESSAGE_LENGTH
      ? `${text.slice(0, MAX_MESSAGE_LENGTH)}… (truncated; errand agent messages prints the full text)`
      : text,
  );
  if (kind === 'error') return `\n${formatCallout('failure', 'Error', escapedText)}\n\n`;
  if (kind === 'prose') return `\n${escapedText}\n\n`;
  if (kind === 'tool') {
    const [call = '', ...detail] = escapedText.split('\n');
    const [, tool, path] = READ_CALL_PATTERN.exec(text) ?? [];
    return `\n${formatCallout('example', tool && path ? `${tool} ${formatOpenLink(path)}` : call, detail.join('\n'), true)}\n\n`;
  }
  return stream === 'stderr' ? `*stderr:* ${escapedText}\n` : `${escapedText}\n`;
}

/**
 * Returns an `obsidian://` link to `path`. A wikilink would add a backlink to every note that an agent reads, and
 * Obsidian would rewrite it on each rename.
 */
function formatOpenLink(path: string): string {
  const file = encodeURIComponent(path.replace(/\p{Cs}/gu, '\ufffd')).replace(
    /[()*~!']/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return `[${escapeMarkdownLine(path.replace(/\.md$/i, ''))}](obsidian://open?file=${file})`;
}

/** Returns the `errand_id` of one part of a transcript. `partNumber` starts at 1. */
export function getTranscriptPartId(runKey: string, partNumber: number): string {
  return partNumber > 1 ? `${runKey}-${partNumber}` : runKey;
}

export function formatTranscriptHeading(agent: string, attempt: number, partNumber: number): string {
  return `**${escapeMarkdownLine(agent)}**, attempt ${attempt}${partNumber > 1 ? `, part ${partNumber}` : ''}\n\n`;
}

export function formatContinuationLink(path: string, partNumber: number): string {
  return `\nContinued in ${formatWikilink(path, `part ${partNumber}`)}.\n`;
}

export function formatTruncationNotice(runKey: string): string {
  return `\nTranscript truncated. \`errand agent messages ${runKey}\` prints all messages.\n`;
}

export function formatRunSummary({ state, summary, error, seconds, tokens, cost }: RunSummary): string {
  const [kind, title] = CALLOUTS_BY_STATE[state] ?? ['info', state];
  const metrics = [
    `${seconds.toFixed(1)} s`,
    tokens !== null && `${tokens.toLocaleString('en')} tokens`,
    cost !== null && `$${cost.toFixed(4)}`,
  ];
  // A run with a token count is a model run, whose result is already rendered above as prose.
  const isCollapsed = error === null && tokens !== null;
  return `\n${formatCallout(kind, `${title} · ${metrics.filter(Boolean).join(' · ')}`, escapeMarkdown((error ?? summary ?? '').trim().slice(0, MAX_MESSAGE_LENGTH)), isCollapsed)}\n`;
}
