import { formatCount } from '../../shared/pluralize';
import { renderElapsedTimer } from '../components/elapsed-timer';
import { formatCost, formatRelativeTime } from '../components/format';
import { renderButton, renderCheckbox } from '../components/inputs';
import { MemoizedElement } from '../components/memoized-element';
import { openEntry } from '../components/navigation';
import { getControlDependencies, renderControls, renderState } from '../dialogs/control-buttons';
import { isControlAvailable, type NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { getLastActivityTime, type Section } from '../state/sections';
import { getPreview } from './preview';

/** One inbox row. It is reused across renders, so that it retains the focus and any click in progress. */
export class InboxRow {
  readonly el = createEl('li', { cls: 'errand-row', attr: { tabindex: -1 } });
  private readonly content = new MemoizedElement(this.el);
  private readonly previewEl = createDiv({ cls: 'errand-preview', attr: { dir: 'auto' } });
  private previewedEntry: NoteSummary | null = null;

  constructor(
    private readonly context: PluginContext,
    public entry: NoteSummary,
    private readonly onSelect: (selected: boolean) => void,
  ) {
    this.el.addEventListener('click', () => void openEntry(context.app, this.entry));
  }

  renderEntry(entry: NoteSummary, section: Section, selected: boolean): void {
    this.entry = entry;
    const age = formatRelativeTime(
      section === 'waiting' || section === 'running' ? entry.created : getLastActivityTime(entry),
    );
    this.el.toggleClass('is-selected', selected);
    this.content.renderIfChanged([entry, section, selected, age, getControlDependencies(this.context, entry)], (el) => {
      if (isControlAvailable(entry, 'approve')) renderCheckbox(el, `Select ${entry.title}`, selected, this.onSelect);
      const body = el.createDiv('errand-row-body');
      renderButton(body, entry.title, () => openEntry(this.context.app, entry), {
        cls: 'errand-link errand-row-title',
      });
      this.renderMetadata(body.createDiv('errand-meta'), age);
      if (entry.problem) body.createDiv({ cls: 'errand-problem', text: entry.problem });
      else if (entry.kind === 'work') body.append(this.previewEl);
      renderControls(body, this.context, entry, { compact: true });
      const buttons = body.querySelector<HTMLElement>('.errand-buttons');
      if (buttons) this.renderExtraButtons(buttons, section);
    });
    if (entry.kind === 'work' && (entry.state === 'running' || entry !== this.previewedEntry))
      void this.updatePreview(entry);
  }

  private renderMetadata(el: HTMLElement, age: string): void {
    const { entry } = this;
    if (entry.state === 'open')
      el.createSpan({ cls: 'errand-state', text: 'Conflict', attr: { 'data-state': 'open' } });
    else if (entry.state !== 'pending' && !(entry.state === 'draft' && entry.pendingControl)) renderState(el, entry);
    const labels = [
      entry.agent,
      entry.changeCount && formatCount(entry.changeCount, 'change'),
      entry.cost && formatCost(entry.cost),
    ];
    for (const text of labels) if (text) el.createSpan({ text });
    if (entry.state === 'running' && entry.started) renderElapsedTimer(el, entry.started);
    else el.createSpan({ text: age });
    if (entry.hasActiveContent && entry.state === 'pending')
      el.createSpan({ cls: 'errand-caution', text: 'Active content' });
  }

  private renderExtraButtons(buttons: HTMLElement, section: Section): void {
    const { entry, context } = this;
    const addButton = (text: string, onClick: () => unknown): HTMLElement =>
      renderButton(buttons, text, onClick, { label: `${text}: ${entry.title}` });
    if (section === 'waiting' && (entry.hasActiveContent || entry.kind === 'conflict'))
      buttons.prepend(addButton('Review', () => openEntry(context.app, entry)));
    if (section === 'attention' && entry.state === 'failed' && !entry.problem)
      addButton('Dismiss', () => context.noteCache.dismissFailure(entry));
  }

  private async updatePreview(entry: NoteSummary): Promise<void> {
    this.previewedEntry = entry;
    const text = entry.held || (await getPreview(this.context, entry));
    if (entry === this.entry && text !== this.previewEl.textContent) this.previewEl.setText(text);
  }
}
