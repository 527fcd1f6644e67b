/** Runs in the page. Mounts views, which the mocks do not: one main pane that shows its latest tab, and a sidebar. */
import { MarkdownView, Platform, WorkspaceLeaf } from 'obsidian-test-mocks/obsidian';

/** Shows a note as source text. As in Obsidian, edits are written to disk only when the view saves. */
class NoteView extends MarkdownView {
  unsavedText = null;

  onload() {
    this.registerEvent(this.app.vault.on('modify', (file) => file === this.file && this.renderFile(file)));
  }

  renderFile(file) {
    this.file = file;
    this.setViewData(this.app.vault.readSync__(file));
    this.contentEl.replaceChildren(createDiv({ cls: 'source', text: this.data }));
  }

  async save() {
    const { unsavedText } = this;
    this.unsavedText = null;
    if (unsavedText !== null) await this.app.vault.process(this.file, () => unsavedText);
  }
}

export function mountWorkspace(app, getViewCreators) {
  const { workspace } = app;
  const [main, side] = [document.body.createEl('main'), document.body.createEl('aside')];
  let lastFile = null;

  class Leaf extends WorkspaceLeaf {
    constructor(pane) {
      super(app);
      this.pane = pane;
      workspace.leaves.push(this);
    }

    mount(type, createView) {
      if (this.viewState.type === type) return;
      this.view?.unload();
      this.view?.containerEl.remove();
      this.viewState = { type };
      this.view = createView(this);
      this.view.containerEl.addClass('workspace-leaf-content');
      this.view.contentEl.addClass('view-content');
      this.pane.append(this.view.containerEl);
      this.view.load();
    }

    async setViewState({ type, state }) {
      this.mount(type, getViewCreators().get(type));
      await this.view.setState(state, { history: false });
      workspace.trigger('layout-change');
    }

    async openFile(file) {
      this.mount('markdown', (leaf) => new NoteView(leaf));
      this.view.renderFile((lastFile = file));
      workspace.trigger('file-open', file);
    }

    setEphemeralState(state) {
      this.view.setEphemeralState(state);
    }
  }

  workspace.getLeaf = (isNewLeaf) => (!isNewLeaf && workspace.getLeavesOfType('markdown')[0]) || new Leaf(main);
  workspace.getActiveFile = () => lastFile;
  workspace.getActiveViewOfType = (type) =>
    workspace.activeLeaf?.view instanceof type ? workspace.activeLeaf.view : null;
  workspace.rightSplit.collapse = () => side.addClass('is-collapsed');
  workspace.revealLeaf = async (leaf) => {
    for (const other of workspace.leaves) if (other.pane === leaf.pane) other.view.containerEl.hidden = other !== leaf;
    leaf.pane.removeClass('is-collapsed');
    workspace.setActiveLeaf(leaf);
  };
  workspace.ensureSideLeaf = async (type) => {
    const leaf = workspace.getLeavesOfType(type)[0] ?? new Leaf(side);
    await leaf.setViewState({ type });
    await workspace.revealLeaf(leaf);
    return leaf;
  };
}

export function applyTheme({ theme, isPhone }) {
  document.body.className = `theme-${theme}${isPhone ? ' is-mobile is-phone' : ''}`;
  Object.assign(Platform, { isPhone: isPhone, isMobile: isPhone });
}
