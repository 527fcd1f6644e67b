import { Notice, type Component } from 'obsidian';
import { openEntry, openInbox } from './components/navigation';
import type { NoteSummary } from './state/note-summary';
import type { PluginContext } from './state/plugin-context';
import { getUndecidedEntries } from './state/sections';

const NOTICE_DURATION_MS = 8000;

/** Displays one notice per proposal, conflict and failure, even if its note is rewritten or moved. */
export function startNotifications(component: Component, context: PluginContext): void {
  const { noteCache, settings } = context;
  const seenKeys = new Set<string>();
  const collectUnseen = (entries: readonly NoteSummary[]): NoteSummary[] =>
    entries.filter(({ id, finished }) => seenKeys.size < seenKeys.add(`${id} ${finished}`).size);
  const getFailures = (): NoteSummary[] =>
    noteCache.sections.attention.filter(({ state, isIgnored }) => state === 'failed' && !isIgnored);
  collectUnseen([...noteCache.sections.waiting, ...getFailures()]);

  const decisionNotice = new AggregatedNotice(context, 'decisions pending', ({ kind, agent, title }) =>
    kind === 'conflict' ? `Unresolved conflict: ${title}` : `${agent} proposes: ${title}`,
  );
  const failureNotice = new AggregatedNotice(
    context,
    'tasks failed',
    ({ agent, title }) => `${agent} failed: ${title}`,
  );
  noteCache.addListener(component, () => {
    const [newDecisions, newFailures] = [
      collectUnseen(getUndecidedEntries(noteCache.sections)),
      collectUnseen(getFailures()),
    ];
    if (settings.announceProposals) decisionNotice.addEntries(newDecisions);
    if (settings.announceFailures) failureNotice.addEntries(newFailures);
  });
  component.register(() => [decisionNotice, failureNotice].forEach((notice) => notice.hideNotice()));
}

/**
 * A notice that aggregates the entries added while it is visible, because sync delivers a backlog one note at a time.
 */
class AggregatedNotice {
  private notice: Notice | null = null;
  private entries: NoteSummary[] = [];
  private expiresAt = 0;

  constructor(
    private readonly context: PluginContext,
    private readonly pluralLabel: string,
    private readonly formatSingle: (entry: NoteSummary) => string,
  ) {}

  addEntries(entries: readonly NoteSummary[]): void {
    const [first] = entries;
    if (!first) return;
    this.entries = [...(Date.now() < this.expiresAt ? this.entries : []), ...entries];
    this.expiresAt = Date.now() + NOTICE_DURATION_MS;
    this.hideNotice();
    const { app } = this.context;
    const { length } = this.entries;
    this.notice = new Notice(
      length === 1 ? this.formatSingle(first) : `Errand: ${length} ${this.pluralLabel}`,
      NOTICE_DURATION_MS,
    );
    this.notice.containerEl.addEventListener(
      'click',
      () => void (length === 1 ? openEntry(app, first) : openInbox(app)),
    );
  }

  hideNotice(): void {
    this.notice?.hide();
  }
}
