import type { ControlName } from '../../shared/notes/controls';
import { normalizeName } from '../../shared/paths';
import { renderCompanionBanner } from '../components/banner';
import { ErrandBaseView } from '../components/base-view';
import { startElapsedTimers } from '../components/elapsed-timer';
import { renderButton, renderDropdown, renderLink } from '../components/inputs';
import { bindKeys, isFocusRequested, renderKeyHints } from '../components/keyboard-shortcuts';
import { MemoizedElement } from '../components/memoized-element';
import { openEntry, VIEW_TYPES } from '../components/navigation';
import { openAskAgentModal } from '../dialogs/ask-agent';
import { isControlAvailable, type NoteSummary } from '../state/note-summary';
import type { Section } from '../state/sections';
import { submitBulkDecision } from './bulk-actions';
import { InboxRow } from './row';
import { computeDailyUsage, renderUsageChart } from './usage-chart';

const ALL_AGENTS = 'All agents';
const PAGE_SIZE = 50;
const SECTIONS: readonly { name: Section; title: string; rowLimit: number }[] = [
  { name: 'waiting', title: 'Pending decisions', rowLimit: PAGE_SIZE },
  { name: 'running', title: 'Running', rowLimit: 20 },
  { name: 'attention', title: 'Needs attention', rowLimit: 20 },
  { name: 'recent', title: 'Recent', rowLimit: 8 },
];

export class InboxView extends ErrandBaseView {
  private agentFilter = ALL_AGENTS;
  /** The rendered rows, keyed by note path, in display order. */
  private rows = new Map<string, InboxRow>();
  private readonly selectedPaths = new Set<string>();
  private readonly toolbar = new MemoizedElement(this.contentEl.createDiv('errand-toolbar'));
  private readonly page = this.contentEl.createDiv('errand-page');
  private readonly header = new MemoizedElement(this.page.createDiv());
  private readonly lists = SECTIONS.map((section) => {
    const el = this.page.createEl('section', { attr: { 'data-section': section.name } });
    return {
      ...section,
      el,
      heading: el.createEl('h3'),
      list: el.createEl('ul'),
      more: new MemoizedElement(el.createDiv()),
    };
  });
  private readonly usage = new MemoizedElement(this.page.createDiv('errand-usage'));
  private readonly footer = new MemoizedElement(this.contentEl.createDiv('errand-footer'));

  getViewType(): string {
    return VIEW_TYPES.inbox;
  }

  getDisplayText(): string {
    return 'Errand inbox';
  }

  override getIcon(): string {
    return 'inbox';
  }

  override setEphemeralState(state: unknown): void {
    if (isFocusRequested(state)) ([...this.rows.values()][0]?.el ?? this.contentEl).focus();
  }

  override onload(): void {
    super.onload();
    startElapsedTimers(this, this.page);
    bindKeys(this, this.contentEl, {
      j: () => this.moveFocus(1),
      k: () => this.moveFocus(-1),
      ArrowDown: () => this.moveFocus(1),
      ArrowUp: () => this.moveFocus(-1),
      Enter: () => this.focusedRow && openEntry(this.app, this.focusedRow.entry),
      x: () =>
        this.focusedRow &&
        this.setSelected([this.focusedRow.entry], !this.selectedPaths.has(this.focusedRow.entry.path)),
      Escape: () => this.setSelected(this.listedEntries, false),
      a: () => this.submitDecision('approve'),
      r: () => this.submitDecision('reject'),
      u: () => this.submitDecision('undo'),
    });
    this.refreshView();
  }

  private get focusedRow(): InboxRow | undefined {
    return [...this.rows.values()].find(({ el }) => el.contains(el.doc.activeElement));
  }

  private get listedEntries(): NoteSummary[] {
    return [...this.rows.values()].map(({ entry }) => entry);
  }

  private moveFocus(direction: number): void {
    const rows = [...this.rows.values()];
    const { focusedRow } = this;
    rows[focusedRow ? rows.indexOf(focusedRow) + direction : 0]?.el.focus();
  }

  private setSelected(entries: readonly NoteSummary[], isSelected: boolean): void {
    for (const { path } of entries) this.selectedPaths[isSelected ? 'add' : 'delete'](path);
    this.refreshView();
  }

  /** Submits `control` for the selected rows, or for the focused row if none is selected. */
  private async submitDecision(control: ControlName): Promise<void> {
    const { focusedRow } = this;
    const entries = this.listedEntries.filter((entry) =>
      this.selectedPaths.size > 0 ? this.selectedPaths.has(entry.path) : entry === focusedRow?.entry,
    );
    if (!entries.some((entry) => isControlAvailable(entry, control))) return;
    if (this.selectedPaths.size === 0 && control !== 'undo') this.moveFocus(1);
    this.setSelected(entries, false);
    await submitBulkDecision(this.context, entries, control);
  }

  protected refreshView(): void {
    const { noteCache } = this.context;
    if (!noteCache.isReady) return;
    const allEntries = [...noteCache.entries];
    this.renderToolbar(allEntries);
    const normalizedAgent = normalizeName(this.agentFilter);
    const filterByAgent = (entries: readonly NoteSummary[]): readonly NoteSummary[] =>
      this.agentFilter === ALL_AGENTS
        ? entries
        : entries.filter(({ agent }) => normalizeName(agent) === normalizedAgent);

    const focused = this.focusedRow;
    const focusedIndex = focused ? [...this.rows.values()].indexOf(focused) : -1;
    const previousRows = this.rows;
    this.rows = new Map();
    for (const section of this.lists)
      this.renderSection(section, filterByAgent(noteCache.sections[section.name]), previousRows);
    // Restore the focus, which a row loses when it moves to another section or is removed.
    if (focused && !this.focusedRow)
      [...this.rows.values()][Math.min(focusedIndex, this.rows.size - 1)]?.el.focus({ preventScroll: true });

    const selectable = this.listedEntries.filter((entry) => isControlAvailable(entry, 'approve'));
    for (const path of this.selectedPaths)
      if (!selectable.some((entry) => entry.path === path)) this.selectedPaths.delete(path);
    this.renderHeader(allEntries.length === 0, filterByAgent(noteCache.sections.waiting).length === 0);
    const days = computeDailyUsage(filterByAgent(allEntries), Date.now());
    this.usage.renderIfChanged(days, (el) => renderUsageChart(el, days));
    this.renderFooter(selectable);
  }

  private renderToolbar(entries: readonly NoteSummary[]): void {
    const agentNames = [...new Set(entries.map(({ agent }) => agent))].filter(Boolean);
    const agents = [...new Map(agentNames.sort().map((agent) => [normalizeName(agent), agent])).values()].sort((a, b) =>
      a.localeCompare(b),
    );
    if (!agents.includes(this.agentFilter)) this.agentFilter = ALL_AGENTS;
    this.toolbar.renderIfChanged(agents, (el) => {
      renderButton(el, 'Ask an agent', () => openAskAgentModal(this.context, this.app.workspace.getActiveFile()), {
        cls: 'mod-cta',
      });
      if (agents.length < 2) return;
      const filter = renderDropdown(el, [ALL_AGENTS, ...agents], this.agentFilter);
      filter.setAttrs({ 'aria-label': 'Filter by agent', 'data-name': 'filter' });
      filter.addEventListener('change', () => {
        this.agentFilter = filter.value;
        this.refreshView();
      });
    });
  }

  private renderHeader(hasNoEntries: boolean, hasNoPendingDecisions: boolean): void {
    const { companionStatus } = this.context.noteCache;
    this.header.renderIfChanged([companionStatus, hasNoEntries, hasNoPendingDecisions], (el) => {
      renderCompanionBanner(el, companionStatus);
      if (!hasNoPendingDecisions || companionStatus.status === 'missing') return;
      const empty = el.createDiv('errand-empty');
      empty.createEl('strong', { text: 'No pending decisions' });
      if (hasNoEntries)
        empty.createDiv({
          text: 'Open a note and ask an agent. The linker requires no model: it proposes links to your other notes.',
        });
    });
  }

  private renderSection(
    section: InboxView['lists'][number],
    entries: readonly NoteSummary[],
    previousRows: ReadonlyMap<string, InboxRow>,
  ): void {
    const rows = entries.slice(0, section.rowLimit).map((entry) => {
      const row: InboxRow =
        previousRows.get(entry.path) ??
        new InboxRow(this.context, entry, (isSelected) => this.setSelected([row.entry], isSelected));
      row.renderEntry(entry, section.name, isControlAvailable(entry, 'approve') && this.selectedPaths.has(entry.path));
      this.rows.set(entry.path, row);
      return row.el;
    });
    const retainedRows = new Set<Element>(rows);
    for (const el of [...section.list.children]) if (!retainedRows.has(el)) el.remove();
    // Move only the rows whose index changed, because moving an element removes its focus.
    for (const [index, el] of rows.entries())
      if (section.list.children[index] !== el) section.list.insertBefore(el, section.list.children[index] ?? null);

    section.el.hidden = entries.length === 0;
    section.heading.setText(section.title);
    if (section.name !== 'recent') section.heading.createSpan({ cls: 'errand-count', text: String(entries.length) });
    const hiddenCount = entries.length - rows.length;
    section.more.renderIfChanged(hiddenCount, (el) => {
      if (hiddenCount > 0)
        renderLink(el, `Show more (${hiddenCount.toLocaleString('en')})`, () => {
          section.rowLimit += PAGE_SIZE;
          this.refreshView();
        });
    });
  }

  private renderFooter(selectable: readonly NoteSummary[]): void {
    const count = this.selectedPaths.size;
    this.footer.renderIfChanged([count, selectable.map(({ path }) => path)], (el) => {
      if (count === 0) {
        if (selectable.length > 0) renderKeyHints(el, { 'j k': 'move', x: 'select', a: 'approve', r: 'reject' });
        return;
      }
      const buttons = el.createDiv('errand-buttons');
      renderButton(buttons, `Approve ${count}`, () => this.submitDecision('approve'), { cls: 'mod-cta' });
      renderButton(buttons, `Reject ${count}`, () => this.submitDecision('reject'));
      const allSelected = count === selectable.length;
      renderLink(buttons, allSelected ? 'Select none' : 'Select all', () => this.setSelected(selectable, !allSelected));
    });
  }
}
