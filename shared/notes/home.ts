import { escapeMarkdownLine, formatCallout, formatWikilink } from '../markdown/escape';
import { getNoteTitle, truncateFirstLine } from '../paths';
import { computeFingerprint } from './fingerprint';

/** The interval at which a running companion updates `errand_seen`. It is long because each write triggers a sync. */
export const HEARTBEAT_MS = 60 * 60_000;

export interface HomeEntry {
  readonly path: string | null;
  readonly text: string;
}

export interface HomeNoteData {
  readonly running: boolean;
  readonly host: string;
  readonly waiting: readonly HomeEntry[];
  readonly waitingCount: number;
  readonly attention: readonly HomeEntry[];
}

export function formatHome({ running, host, waiting, waitingCount, attention }: HomeNoteData): string {
  const omittedCount = waitingCount - waiting.length;
  return [
    running
      ? formatCallout('success', `The companion is running on ${escapeMarkdownLine(host)}`, '')
      : formatCallout(
          'warning',
          'The companion is stopped',
          `Start it with \`errand serve\` on ${escapeMarkdownLine(host)}. Controls that you check meanwhile take effect when it starts.`,
        ),
    '## Pending decisions',
    waiting.map(formatEntryLine).join('\n') || 'None.',
    omittedCount > 0 && `The table below lists ${omittedCount} more.`,
    attention.length > 0 && `## Needs attention\n\n${attention.map(formatEntryLine).join('\n')}`,
    '## All work',
    '![[Errand.base]]',
  ]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * Returns the line fingerprints of `generated`. They are stored in the note, so that they are valid for any copy of it.
 */
export function computeHomeFingerprints(generated: string): string {
  return [...new Set(generated.split('\n').filter(Boolean).map(computeLineFingerprint))].join(' ');
}

/** Returns the user-written lines of `region`. `fingerprints` identifies the generated lines. */
export function extractHomeUserLines(region: string, fingerprints: string): string {
  const generatedFingerprints = new Set(fingerprints.split(' '));
  return region
    .split('\n')
    .filter((line) => line.trim() !== '' && !generatedFingerprints.has(computeLineFingerprint(line)))
    .join('\n');
}

/** Excludes link paths from the fingerprint, because Obsidian rewrites them when a note or the Base is moved. */
function computeLineFingerprint(line: string): string {
  return computeFingerprint(line.replace(/^[-*+] \[\[[^[\]]*\]\]: /, 'entry ').replace(/^!\[\[[^[\]]*\//, ''));
}

function formatEntryLine({ path, text }: HomeEntry): string {
  return `- ${[path !== null && formatWikilink(path, getNoteTitle(path)), escapeMarkdownLine(truncateFirstLine(text, 300))].filter(Boolean).join(': ')}`;
}
