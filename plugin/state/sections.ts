import type { NoteSummary } from './note-summary';

export type Section = 'waiting' | 'running' | 'attention' | 'recent';
export type Sections = Readonly<Record<Section, readonly NoteSummary[]>>;

const MAX_FAILURE_AGE_MS = 7 * 86_400_000;

/**
 * Groups `entries` by section. `waiting` and `running` are sorted oldest first, so that a new entry does not shift
 * existing rows.
 */
export function groupBySection(entries: Iterable<NoteSummary>, dismissed: ReadonlySet<string>, now: number): Sections {
  const sections: Record<Section, NoteSummary[]> = { waiting: [], running: [], attention: [], recent: [] };
  for (const entry of entries) {
    const section = getSection(entry, dismissed, now);
    if (section) sections[section].push(entry);
  }
  for (const oldestFirst of [sections.waiting, sections.running])
    oldestFirst.sort((a, b) => a.created - b.created || a.path.localeCompare(b.path));
  for (const newestFirst of [sections.attention, sections.recent])
    newestFirst.sort((a, b) => getLastActivityTime(b) - getLastActivityTime(a));
  return sections;
}

export function getLastActivityTime({ finished, modified }: NoteSummary): number {
  return finished ?? modified;
}

export function getUndecidedEntries({ waiting }: Sections): NoteSummary[] {
  return waiting.filter(({ pendingControl }) => !pendingControl);
}

function getSection(entry: NoteSummary, dismissed: ReadonlySet<string>, now: number): Section | null {
  const { kind, state, pendingControl } = entry;
  if (entry.isIgnored) return 'attention';
  if (state === 'pending' || state === 'open') return 'waiting';
  if (state === 'queued' || state === 'running' || (kind === 'work' && pendingControl)) return 'running';
  if (entry.problem) return 'attention';
  const isRecent = now - getLastActivityTime(entry) < MAX_FAILURE_AGE_MS;
  if (state === 'failed' && isRecent && !dismissed.has(`${entry.id} ${entry.finished}`)) return 'attention';
  // Omit finished work that has a proposal, because the proposal is listed instead.
  return state === 'done' && entry.proposal ? null : 'recent';
}
