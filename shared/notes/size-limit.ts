/** Truncates the agent text in a generated region, so that its note stays below `LIMITS.generatedNoteBytes`. */
import type { ConflictNoteData } from './conflict';
import { formatDiff, parseDiff, type ChangeDiff } from './diff';
import type { ChangeNoteData, ProposalNoteData } from './proposal';
import type { WorkNoteData } from './work';

/** Paths and messages keep at least this many characters, so that they stay recognizable. */
const MIN_LABEL_LENGTH = 40;
const TRUNCATED_DIFF_WARNING = 'Diff truncated. Review it with errand proposal show.';

/**
 * Returns `formatRegion(maxLength)` for the first `maxLength`, in a decreasing series, whose result has at most
 * `maxBytes` bytes. `maxLength` applies to each text separately, so only the longest texts are truncated.
 */
export function formatWithinLimit(maxBytes: number, formatRegion: (maxLength: number) => string): string {
  let region = formatRegion(Infinity);
  const exceedsLimit = (): boolean =>
    region.length * 3 > maxBytes && new TextEncoder().encode(region).length > maxBytes;
  for (let maxLength = maxBytes; maxLength > 0 && exceedsLimit();) {
    maxLength = Math.floor(maxLength / 4);
    region = formatRegion(maxLength);
  }
  return region;
}

/** Keeps every change with its checkbox. A truncated diff gets a warning, which the plugin shows too. */
export function truncateProposal(data: ProposalNoteData, maxLength: number): ProposalNoteData {
  const truncateChange = (change: ChangeNoteData): ChangeNoteData => {
    const diff = truncateDiff(change.diff, maxLength);
    const path = change.path && truncateLabel(change.path, maxLength);
    const joinedWarnings = change.warnings.join(' ');
    const truncatedWarnings = truncateLabel(joinedWarnings, maxLength);
    const warnings = truncatedWarnings === joinedWarnings ? change.warnings : [truncatedWarnings];
    return {
      ...change,
      diff,
      path,
      exists: change.exists && path === change.path,
      warnings: diff === change.diff ? warnings : [...warnings, TRUNCATED_DIFF_WARNING],
    };
  };
  return {
    ...data,
    summary: truncateText(data.summary, maxLength),
    outcome: data.outcome && truncateText(data.outcome, maxLength),
    changes: data.changes.map(truncateChange),
  };
}

export function truncateConflict(data: ConflictNoteData, maxLength: number): ConflictNoteData {
  const truncateVersion = (version: string | ChangeDiff | null): string | null =>
    version && truncateText(typeof version === 'string' ? version : formatDiff(version), maxLength);
  return {
    ...data,
    outcome: data.outcome && truncateText(data.outcome, maxLength),
    sides: data.sides.map(({ path, reason, mine, theirs }) => ({
      path: path && truncateLabel(path, maxLength),
      reason: truncateLabel(reason, maxLength),
      mine: truncateVersion(mine),
      theirs: truncateVersion(theirs),
    })),
  };
}

/** The user's replies are never truncated. */
export function truncateWork(data: WorkNoteData, maxLength: number): WorkNoteData {
  return {
    ...data,
    held: data.held && truncateLabel(data.held, maxLength),
    error: data.error && truncateLabel(data.error, maxLength),
    conversation: data.conversation.map(({ from, text }) => ({
      from,
      text: from === 'user' ? text : truncateText(text, maxLength),
    })),
  };
}

function truncateDiff(diff: ChangeDiff, maxLength: number): ChangeDiff {
  if (maxLength === Infinity) return diff;
  const text = formatDiff(diff);
  return text.length > maxLength ? parseDiff(sliceText(text, maxLength)) : diff;
}

function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${sliceText(text, maxLength)}… (truncated)` : text;
}

function truncateLabel(text: string, maxLength: number): string {
  const length = Math.max(maxLength, MIN_LABEL_LENGTH);
  return text.length > length ? `${sliceText(text, length)}…` : text;
}

/** Returns the first `length` code units of `text`, without splitting a surrogate pair. */
function sliceText(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}
