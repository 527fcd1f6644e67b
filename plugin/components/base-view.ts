import { ItemView, type WorkspaceLeaf } from 'obsidian';
import type { PluginContext } from '../state/plugin-context';

/** Base class of the views that refresh when the note cache changes. Notes never open in their tabs. */
export abstract class ErrandBaseView extends ItemView {
  override navigation = false;

  constructor(
    leaf: WorkspaceLeaf,
    protected readonly context: PluginContext,
  ) {
    super(leaf);
  }

  override onload(): void {
    super.onload();
    this.contentEl.addClass('errand', this.getViewType());
    this.context.noteCache.addListener(this, () => void this.refreshView());
  }

  protected abstract refreshView(): void | Promise<void>;
}
