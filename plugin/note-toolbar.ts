import { Component, MarkdownView } from 'obsidian';
import { formatCount } from '../shared/pluralize';
import { renderButton, renderLink } from './components/inputs';
import { MemoizedElement } from './components/memoized-element';
import { openEntry } from './components/navigation';
import { getRelatedNotes, renderRelatedLinks } from './components/related-links';
import { getControlDependencies, renderControls, renderState } from './dialogs/control-buttons';
import { toText, type NoteSummary } from './state/note-summary';
import type { PluginContext } from './state/plugin-context';

/**
 * Adds a toolbar to each open Errand note and proposal target. It is outside the editor, so it is visible in every
 * mode.
 */
export class NoteToolbars extends Component {
  private readonly toolbars = new Map<MarkdownView, MemoizedElement>();

  constructor(private readonly context: PluginContext) {
    super();
  }

  override onload(): void {
    const { app, noteCache } = this.context;
    noteCache.addListener(this, () => this.renderToolbars());
    this.registerEvent(app.workspace.on('file-open', () => this.renderToolbars()));
    this.registerEvent(app.workspace.on('layout-change', () => this.renderToolbars()));
  }

  override onunload(): void {
    this.removeStaleToolbars([]);
  }

  private renderToolbars(): void {
    const { app, settings } = this.context;
    const leaves = settings.noteBar ? app.workspace.getLeavesOfType('markdown') : [];
    // A background tab is deferred, and gets its toolbar when it becomes visible.
    const views = leaves.flatMap(({ view }) => (view instanceof MarkdownView ? view : []));
    this.removeStaleToolbars(views);
    for (const view of views) {
      const toolbar =
        this.toolbars.get(view) ?? new MemoizedElement(createDiv({ cls: 'errand errand-bar', attr: { tabindex: -1 } }));
      if (!this.toolbars.has(view)) view.contentEl.before(toolbar.el);
      this.toolbars.set(view, toolbar);
      this.renderToolbar(toolbar, view);
    }
  }

  private removeStaleToolbars(activeViews: readonly MarkdownView[]): void {
    for (const [view, toolbar] of this.toolbars) {
      if (activeViews.includes(view)) continue;
      toolbar.el.remove();
      this.toolbars.delete(view);
    }
  }

  private renderToolbar(toolbar: MemoizedElement, { file }: MarkdownView): void {
    const { app, noteCache } = this.context;
    const workId = toText(file && app.metadataCache.getFileCache(file)?.frontmatter?.errand_work_id);
    const entry = workId ? noteCache.findEntry({ path: '', id: workId }) : noteCache.getByPath(file?.path);
    const proposals = file
      ? noteCache.findPendingProposals(file.path).filter(({ pendingControl }) => !pendingControl)
      : [];
    const dependencies = entry?.kind && [
      getControlDependencies(this.context, entry),
      getRelatedNotes(this.context, entry),
    ];
    toolbar.renderIfChanged([dependencies, proposals], (el) => {
      const [first] = proposals;
      if (entry?.kind && !entry.isIgnored) this.renderNoteControls(el, entry);
      else if (first) {
        const text =
          proposals.length === 1
            ? `${first.agent} proposes changes to this note`
            : `${formatCount(proposals.length, 'proposal')} would change this note`;
        el.createSpan({ cls: 'errand-marker', text });
        renderButton(el, 'Review', () => openEntry(app, first));
      }
    });
  }

  private renderNoteControls(el: HTMLElement, entry: NoteSummary): void {
    const meta = el.createDiv('errand-meta');
    renderState(meta, entry);
    if (entry.hasActiveContent && entry.state === 'pending')
      meta.createSpan({ cls: 'errand-caution', text: 'Active content' });
    if (entry.kind === 'proposal') renderLink(meta, 'Review', () => openEntry(this.context.app, entry));
    renderRelatedLinks(meta, this.context, getRelatedNotes(this.context, entry));
    renderControls(el, this.context, entry);
  }
}
