import { MarkdownView, Notice, type Menu, type Plugin, type TAbstractFile } from 'obsidian';
import { CONTROLS } from '../shared/notes/controls';
import { openEntry, openInbox } from './components/navigation';
import { openAskAgentModal } from './dialogs/ask-agent';
import { canReply, canRequestChanges } from './dialogs/control-buttons';
import { openNewAgentModal } from './dialogs/new-agent';
import { openFeedbackModal, openReplyModal } from './dialogs/reply';
import { isControlAvailable, type NoteSummary } from './state/note-summary';
import type { PluginContext } from './state/plugin-context';
import { getUndecidedEntries } from './state/sections';

export function addCommands(plugin: Plugin, context: PluginContext): void {
  const { app, noteCache, noteWriter } = context;
  // While the review view is active, `getActiveFile` returns a note in a background tab.
  const getActiveMarkdownView = (): MarkdownView | null => app.workspace.getActiveViewOfType(MarkdownView);

  plugin.addCommand({ id: 'open-inbox', name: 'Open inbox', callback: () => openInbox(app) });
  plugin.addCommand({ id: 'new-agent', name: 'New agent', callback: () => openNewAgentModal(context) });
  plugin.addCommand({
    id: 'ask',
    name: 'Ask an agent',
    callback: () =>
      openAskAgentModal(context, app.workspace.getActiveFile(), getActiveMarkdownView()?.editor.getSelection()),
  });
  plugin.addCommand({
    id: 'review-next',
    name: 'Review the next proposal',
    callback() {
      const [next] = getUndecidedEntries(noteCache.sections);
      return next ? openEntry(app, next) : new Notice('No pending decisions.');
    },
  });

  const addNoteCommand = (
    id: string,
    name: string,
    isAvailable: (entry: NoteSummary) => boolean,
    runCommand: (entry: NoteSummary) => unknown,
  ): void => {
    plugin.addCommand({
      id,
      name,
      checkCallback(checking) {
        const entry = noteCache.getByPath(getActiveMarkdownView()?.file?.path);
        if (!entry || !isAvailable(entry)) return false;
        if (!checking) runCommand(entry);
        return true;
      },
    });
  };
  addNoteCommand('reply', 'Reply', canReply, (entry) => openReplyModal(context, entry));
  addNoteCommand('ask-for-changes', 'Ask for changes', canRequestChanges, (entry) => openFeedbackModal(context, entry));
  for (const { name, label } of Object.values(CONTROLS).flat())
    addNoteCommand(
      name.replace('_', '-'),
      label,
      (entry) => isControlAvailable(entry, name),
      (entry) => noteWriter.submitDecision(entry, name),
    );
}

export function addMenuItems(plugin: Plugin, context: PluginContext): void {
  const { workspace } = context.app;
  const addAskMenuItem = (menu: Menu, target: TAbstractFile | null, selection?: string): Menu =>
    menu.addItem((item) =>
      item
        .setTitle('Ask an agent')
        .setIcon('bot')
        .onClick(() => openAskAgentModal(context, target, selection)),
    );
  plugin.registerEvent(workspace.on('file-menu', (menu, file) => addAskMenuItem(menu, file)));
  plugin.registerEvent(
    workspace.on('editor-menu', (menu, editor, { file }) => addAskMenuItem(menu, file, editor.getSelection())),
  );
}
