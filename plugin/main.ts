import { Plugin } from 'obsidian';
import { addCommands, addMenuItems } from './commands';
import { openInbox, VIEW_TYPES } from './components/navigation';
import { InboxView } from './inbox/inbox-view';
import { NoteToolbars } from './note-toolbar';
import { startNotifications } from './notifications';
import { ReviewView } from './review/review-view';
import { NoteCache } from './state/note-cache';
import { NoteWriter } from './state/note-writer';
import type { PluginContext } from './state/plugin-context';
import { ErrandSettingTab, readSettings } from './state/settings';
import { addStatusItem } from './status-bar';
import { TranscriptView } from './transcript/transcript-view';

/** Communicates with the companion only by reading and writing notes, so it requires no connection. */
export default class ErrandPlugin extends Plugin {
  override readonly settings = readSettings(null);
  private readonly noteCache = new NoteCache(this.app);

  override async onload(): Promise<void> {
    const { app, noteCache, settings } = this;
    const context: PluginContext = {
      app,
      noteCache,
      settings,
      noteWriter: new NoteWriter(app, noteCache),
      drafts: new Map(),
    };
    let isLoaded = true;
    this.register(() => (isLoaded = false));

    this.addChild(noteCache);
    this.addChild(new NoteToolbars(context));
    this.registerView(VIEW_TYPES.inbox, (leaf) => new InboxView(leaf, context));
    this.registerView(VIEW_TYPES.review, (leaf) => new ReviewView(leaf, context));
    this.registerView(VIEW_TYPES.transcript, (leaf) => new TranscriptView(leaf, context));
    this.addRibbonIcon('inbox', 'Errand inbox', () => openInbox(app));
    this.addSettingTab(new ErrandSettingTab(this, () => noteCache.invalidateSections()));
    addCommands(this, context);
    addMenuItems(this, context);
    addStatusItem(this, context);

    await this.loadSettings();
    app.workspace.onLayoutReady(() => {
      if (!isLoaded) return;
      noteCache.start();
      startNotifications(this, context);
    });
  }

  override onUserEnable(): void {
    void openInbox(this.app);
  }

  override async onExternalSettingsChange(): Promise<void> {
    await this.loadSettings();
    this.noteCache.invalidateSections();
  }

  private async loadSettings(): Promise<void> {
    Object.assign(this.settings, readSettings(await this.loadData()));
  }
}
