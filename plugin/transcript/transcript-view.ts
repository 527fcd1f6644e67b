import type { ViewStateResult } from 'obsidian';
import type { TextBlock } from '../../shared/notes/parse-blocks';
import { PROBLEM_TITLE } from '../../shared/notes/regions';
import { renderBanner, renderCompanionBanner } from '../components/banner';
import { ErrandBaseView } from '../components/base-view';
import { renderElapsedTimer, startElapsedTimers } from '../components/elapsed-timer';
import { formatCost } from '../components/format';
import { isFocusRequested } from '../components/keyboard-shortcuts';
import { MemoizedElement } from '../components/memoized-element';
import { parseNoteViewState, VIEW_TYPES, type NoteViewState } from '../components/navigation';
import { getRelatedNotes, renderRelatedLinks } from '../components/related-links';
import { getControlDependencies, renderControls, renderState } from '../dialogs/control-buttons';
import type { NoteSummary } from '../state/note-summary';
import { readTranscript } from './read-transcript';

/** The view auto-scrolls if the scroll position is within this many pixels of the end. */
const AUTO_SCROLL_THRESHOLD_PX = 60;

/** Displays the live transcript of a work item's latest run. */
export class TranscriptView extends ErrandBaseView {
  private noteState: NoteViewState = { path: '', id: '' };
  private renderedBlocks: readonly TextBlock[] = [];
  private latestRefreshId = 0;
  private readonly header = new MemoizedElement(this.contentEl.createDiv('errand-header').createDiv('errand-column'));
  private readonly page = this.contentEl.createDiv({ cls: 'errand-page', attr: { tabindex: 0 } });
  private readonly log = this.page.createDiv({ cls: 'errand-column errand-log', attr: { role: 'log' } });
  private readonly footer = new MemoizedElement(this.contentEl.createDiv('errand-footer'));

  getViewType(): string {
    return VIEW_TYPES.transcript;
  }

  getDisplayText(): string {
    return 'Transcript';
  }

  override getIcon(): string {
    return 'scroll-text';
  }

  override getState(): NoteViewState {
    return this.noteState;
  }

  override async setState(state: unknown, result: ViewStateResult): Promise<void> {
    this.noteState = parseNoteViewState(state);
    this.renderBlocks([]);
    await this.refreshView();
    await super.setState(state, result);
  }

  override setEphemeralState(state: unknown): void {
    if (isFocusRequested(state)) this.page.focus();
  }

  override onload(): void {
    super.onload();
    startElapsedTimers(this, this.header.el);
  }

  protected async refreshView(): Promise<void> {
    const refreshId = ++this.latestRefreshId;
    const work = this.context.noteCache.findEntry(this.noteState);
    const blocks = work ? await readTranscript(this.context, work) : this.renderedBlocks;
    if (refreshId !== this.latestRefreshId) return;

    const { page } = this;
    const shouldAutoScroll = page.scrollHeight - page.scrollTop - page.clientHeight < AUTO_SCROLL_THRESHOLD_PX;
    this.header.renderIfChanged(
      [work, this.context.noteCache.companionStatus, work && getRelatedNotes(this.context, work), blocks.length > 0],
      (el) => {
        if (work) this.renderHeader(el, work, blocks.length > 0);
        else el.createDiv({ cls: 'errand-empty', text: 'Task note not found in the vault. It may have been deleted.' });
      },
    );
    this.footer.renderIfChanged(work && getControlDependencies(this.context, work), (el) => {
      if (work) renderControls(el.createDiv('errand-column'), this.context, work);
    });
    this.renderBlocks(blocks);
    if (shouldAutoScroll) page.scrollTop = page.scrollHeight;
  }

  private renderHeader(el: HTMLElement, work: NoteSummary, hasOutput: boolean): void {
    renderCompanionBanner(el, this.context.noteCache.companionStatus);
    el.createDiv('errand-heading').createEl('h2', { text: work.title, attr: { dir: 'auto' } });
    const meta = el.createDiv('errand-meta');
    renderState(meta, work);
    meta.createSpan({ text: work.agent });
    if (work.state === 'running' && work.started) renderElapsedTimer(meta, work.started);
    if (work.cost) meta.createSpan({ text: formatCost(work.cost) });
    renderRelatedLinks(meta, this.context, { Task: work, Proposal: getRelatedNotes(this.context, work).Proposal });
    if (work.held) renderBanner(el, 'info', 'Waiting', work.held);
    if (work.problem) renderBanner(el, 'failure', PROBLEM_TITLE, work.problem);
    if (!hasOutput) el.createDiv({ cls: 'errand-muted', text: 'No agent output has synced to this device yet.' });
  }

  /**
   * Renders `blocks` incrementally. Unchanged elements are retained, with their text selection and expanded tool calls.
   */
  private renderBlocks(blocks: readonly TextBlock[]): void {
    const firstChangedIndex = this.renderedBlocks.findIndex(
      ({ title, text }, index) => title !== blocks[index]?.title || text !== blocks[index].text,
    );
    let retainedCount = firstChangedIndex < 0 ? this.renderedBlocks.length : firstChangedIndex;
    const [previousBlock, currentBlock] = [this.renderedBlocks[retainedCount], blocks[retainedCount]];
    if (
      previousBlock?.kind === 'text' &&
      currentBlock?.kind === 'text' &&
      currentBlock.text.startsWith(previousBlock.text)
    )
      this.log.children[retainedCount++]?.append(currentBlock.text.slice(previousBlock.text.length));
    for (const el of [...this.log.children].slice(retainedCount)) el.remove();
    for (const block of blocks.slice(retainedCount)) renderBlock(this.log, block);
    this.renderedBlocks = blocks;
  }
}

function renderBlock(log: HTMLElement, { kind, title, text }: TextBlock): void {
  if (kind === 'text') log.createDiv({ cls: 'errand-prose', text, attr: { dir: 'auto' } });
  else if (kind !== 'example') renderBanner(log, kind === 'success' || kind === 'failure' ? kind : 'info', title, text);
  else if (!text) log.createDiv({ cls: 'errand-tool', text: title });
  else {
    const call = log.createEl('details', { cls: 'errand-tool' });
    call.createEl('summary', { text: title });
    call.createDiv({ cls: 'errand-prose', text });
  }
}
