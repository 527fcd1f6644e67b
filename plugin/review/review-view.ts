import type { ViewStateResult } from 'obsidian';
import { getRegion, hasSameDiffs, setChangesChecked } from '../../shared/notes/control-edits';
import type { ControlName } from '../../shared/notes/controls';
import { parseBlocks, type TextBlock } from '../../shared/notes/parse-blocks';
import { parseChanges, parseSummary, type ParsedChange } from '../../shared/notes/proposal';
import { PROBLEM_TITLE } from '../../shared/notes/regions';
import { formatCount } from '../../shared/pluralize';
import { renderBanner, renderCompanionBanner } from '../components/banner';
import { ErrandBaseView } from '../components/base-view';
import { formatRelativeTime } from '../components/format';
import { renderButton, renderLink } from '../components/inputs';
import { bindKeys, isFocusRequested, renderKeyHints } from '../components/keyboard-shortcuts';
import { MemoizedElement } from '../components/memoized-element';
import { openEntry, openNote, parseNoteViewState, VIEW_TYPES, type NoteViewState } from '../components/navigation';
import { getRelatedNotes, renderRelatedLinks } from '../components/related-links';
import { canRequestChanges, getControlDependencies, renderControls, renderState } from '../dialogs/control-buttons';
import { openFeedbackModal } from '../dialogs/reply';
import { isControlAvailable, type NoteSummary } from '../state/note-summary';
import { renderChange } from './change-card';

const PAGE_SIZE = 100;

/** The rendered version of a proposal. A decision applies only to this version. */
interface RenderedProposal {
  readonly entry: NoteSummary;
  readonly summary: string;
  /** The outcome callout, and the overview of a long change list. */
  readonly callouts: readonly TextBlock[];
  readonly changes: readonly ParsedChange[];
}

export class ReviewView extends ErrandBaseView {
  private noteState: NoteViewState = { path: '', id: '' };
  private rendered: RenderedProposal | null = null;
  /** True if the note's diffs differ from the rendered ones, which are not replaced until the user requests it. */
  private isOutdated = false;
  private limit = PAGE_SIZE;
  private latestRefreshId = 0;
  private readonly page = this.contentEl.createDiv({ cls: 'errand-page', attr: { tabindex: -1 } });
  private readonly header = new MemoizedElement(this.page.createDiv('errand-column'));
  private readonly cards = new MemoizedElement(this.page.createDiv('errand-column'));
  private readonly footer = new MemoizedElement(this.contentEl.createDiv('errand-footer'));

  getViewType(): string {
    return VIEW_TYPES.review;
  }

  getDisplayText(): string {
    return 'Review';
  }

  override getIcon(): string {
    return 'file-diff';
  }

  override getState(): NoteViewState {
    return this.noteState;
  }

  override async setState(state: unknown, result: ViewStateResult): Promise<void> {
    await this.showProposal(parseNoteViewState(state));
    await super.setState(state, result);
  }

  override setEphemeralState(state: unknown): void {
    if (isFocusRequested(state)) this.page.focus();
  }

  override onload(): void {
    super.onload();
    bindKeys(this, this.contentEl, {
      a: () => this.submitDecision('approve'),
      r: () => this.submitDecision('reject'),
      u: () => this.submitDecision('undo'),
      c: () => this.requestChanges(),
      j: () => this.showAdjacentProposal(1),
      k: () => this.showAdjacentProposal(-1),
    });
  }

  private async showProposal({ path, id }: NoteViewState): Promise<void> {
    this.noteState = { path, id };
    this.rendered = null;
    this.limit = PAGE_SIZE;
    this.app.workspace.requestSaveLayout();
    await this.refreshView();
    this.page.scrollTop = 0;
  }

  protected async refreshView(acceptChange = false): Promise<void> {
    const refreshId = ++this.latestRefreshId;
    const entry = this.context.noteCache.findEntry(this.noteState);
    const text = entry ? await this.context.noteWriter.readNote(entry) : null;
    if (refreshId !== this.latestRefreshId) return;
    if (!entry) return this.renderNotFound();
    if (text === null) return;

    const region = getRegion(text, 'generated');
    const changes = parseChanges(region);
    const previous = !acceptChange && entry.state === 'pending' ? this.rendered : null;
    this.isOutdated = previous !== null && !hasSameDiffs(previous.changes, changes);
    const leadingBlocks = parseBlocks(region.split('\n', changes[0]?.lineIndex).join('\n'));
    const callouts = leadingBlocks.filter(({ kind, text }) => text !== '' && kind !== 'text' && kind !== 'quote');
    this.rendered =
      previous && this.isOutdated
        ? { ...previous, entry }
        : { entry, changes, summary: parseSummary(region), callouts };
    this.renderProposal(this.rendered);
  }

  private get queue(): NoteSummary[] {
    const waiting = this.context.noteCache.sections.waiting;
    return waiting.filter(
      ({ kind, pendingControl, id }) => kind === 'proposal' && (!pendingControl || id === this.noteState.id),
    );
  }

  private getAdjacentProposal(direction: number): NoteSummary | undefined {
    const { queue } = this;
    const index = queue.findIndex(({ id }) => id === this.noteState.id);
    const next = index < 0 ? queue[0] : queue.at((index + direction) % queue.length);
    return next?.id === this.noteState.id ? undefined : next;
  }

  private async showAdjacentProposal(direction: number): Promise<void> {
    const next = this.getAdjacentProposal(direction);
    if (next) await this.showProposal(next);
  }

  private async submitDecision(control: ControlName): Promise<void> {
    const { rendered } = this;
    if (!rendered || !isControlAvailable(rendered.entry, control)) return;
    const next = this.getAdjacentProposal(1);
    const sent = await this.context.noteWriter.submitDecision(
      rendered.entry,
      control,
      control === 'undo' ? undefined : rendered.changes,
    );
    if (!sent) return this.refreshView(true);
    if (control !== 'undo') await this.advanceAfterDecision(rendered.entry, next);
  }

  private async advanceAfterDecision(decidedEntry: NoteSummary, next: NoteSummary | undefined): Promise<void> {
    if (next && this.context.settings.advance && this.noteState.id === decidedEntry.id) await this.showProposal(next);
  }

  private requestChanges(): void {
    const { rendered } = this;
    const next = this.getAdjacentProposal(1);
    if (rendered && canRequestChanges(rendered.entry))
      openFeedbackModal(
        this.context,
        rendered.entry,
        rendered.changes,
        () => void this.advanceAfterDecision(rendered.entry, next),
      );
  }

  /** Writes the checkbox state to the note immediately, so that it applies wherever the proposal is approved. */
  private async setChangesChecked(numbers: readonly number[], checked: boolean): Promise<void> {
    if (!this.rendered) return;
    const { entry, changes } = this.rendered;
    const changeNumbers = new Set(numbers);
    this.latestRefreshId++;
    this.rendered = {
      ...this.rendered,
      changes: changes.map((change) => (changeNumbers.has(change.number) ? { ...change, checked } : change)),
    };
    this.renderProposal(this.rendered);
    await this.context.noteWriter.editNote(entry, (text) => setChangesChecked(text, numbers, checked));
    await this.refreshView();
  }

  private renderProposal(rendered: RenderedProposal): void {
    const { entry, changes } = rendered;
    const canApprove = isControlAvailable(entry, 'approve');
    this.renderHeader(rendered);
    this.cards.renderIfChanged([entry.id, changes, canApprove, this.limit], (el) => {
      for (const change of changes.slice(0, this.limit))
        renderChange(
          el,
          this.context,
          change,
          canApprove ? (checked) => void this.setChangesChecked([change.number], checked) : null,
        );
      if (changes.length > this.limit)
        renderButton(el, `Show more (${changes.length - this.limit} not shown)`, () => {
          this.limit += PAGE_SIZE;
          return this.refreshView();
        });
    });

    const checkedCount = changes.filter((change) => change.checked).length;
    const numbers = changes.map(({ number }) => number);
    this.footer.renderIfChanged(
      [getControlDependencies(this.context, entry), checkedCount, changes.length],
      (footer) => {
        const el = footer.createDiv('errand-column');

        renderControls(el, this.context, entry, {
          onDecision: (control) => this.submitDecision(control),
          onRequestChanges: () => this.requestChanges(),
        });
        if (!canApprove) return;
        if (changes.length > 1) {
          const selectionSummary = el.createDiv('errand-meta');
          selectionSummary.createSpan({ text: `${checkedCount} of ${formatCount(changes.length, 'change')}` });
          const allChecked = checkedCount === changes.length;
          renderLink(selectionSummary, allChecked ? 'Select none' : 'Select all', () =>
            this.setChangesChecked(numbers, !allChecked),
          );
        }
        renderKeyHints(el, { a: 'approve', r: 'reject', c: 'ask for changes', 'j k': 'next, previous' });
      },
    );
  }

  private renderHeader({ entry, summary, callouts }: RenderedProposal): void {
    const { noteCache } = this.context;
    const related = getRelatedNotes(this.context, entry);
    const queue = this.queue.map(({ id }) => id);
    const conflict = noteCache.sections.waiting.find(
      (candidate) => noteCache.resolveEntry(candidate.proposal, candidate) === entry,
    );
    const dependencies = [
      entry,
      summary,
      callouts,
      related,
      queue,
      conflict,
      noteCache.companionStatus,
      this.isOutdated,
      formatRelativeTime(entry.created),
    ];
    this.header.renderIfChanged(dependencies, (el) => {
      renderCompanionBanner(el, noteCache.companionStatus);
      const heading = el.createDiv('errand-heading');
      heading.createEl('h2', { text: entry.title, attr: { dir: 'auto' } });
      const index = queue.indexOf(entry.id);
      if (this.getAdjacentProposal(1)) {
        const pager = heading.createDiv('errand-pager');
        if (index >= 0) renderButton(pager, '‹', () => this.showAdjacentProposal(-1), { label: 'Previous proposal' });
        pager.createSpan({ text: index < 0 ? `${queue.length} waiting` : `${index + 1} of ${queue.length}` });
        renderButton(pager, '›', () => this.showAdjacentProposal(1), { label: 'Next proposal' });
      }
      const meta = el.createDiv('errand-meta');
      renderState(meta, entry);
      for (const text of [entry.agent, formatRelativeTime(entry.created)]) meta.createSpan({ text });
      renderRelatedLinks(meta, this.context, related);
      renderLink(meta, 'Note', () => openNote(this.app, entry.path));

      const description = summary.startsWith(`${entry.title}\n`) ? summary.slice(entry.title.length).trim() : summary;
      if (description && description !== entry.title)
        el.createDiv({ cls: 'errand-prose', text: description, attr: { dir: 'auto' } });
      for (const { title, text } of callouts) renderBanner(el, 'info', title, text);
      if (conflict)
        renderLink(
          renderBanner(el, 'warning', 'Your notes changed after this proposal was created'),
          'Open the conflict',
          () => openEntry(this.app, conflict),
        );
      if (entry.problem) renderBanner(el, 'failure', PROBLEM_TITLE, entry.problem);
      if (this.isOutdated)
        renderLink(
          renderBanner(el, 'warning', 'This proposal changed after you opened it'),
          'Show the current version',
          () => this.refreshView(true),
        );
      if (entry.hasActiveContent && entry.state === 'pending')
        renderBanner(
          el,
          'warning',
          'Contains active content',
          'Some of this text would execute or load remote content in your notes. Review the marked changes before you approve.',
        );
    });
  }

  private renderNotFound(): void {
    const { isReady } = this.context.noteCache;
    this.header.renderIfChanged(isReady, (el) => {
      if (isReady)
        el.createDiv({ cls: 'errand-empty', text: 'Proposal note not found in the vault. It may have been deleted.' });
    });
    for (const element of [this.cards, this.footer]) element.renderIfChanged(null, () => undefined);
  }
}
