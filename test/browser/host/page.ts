/** Runs in the page, as a substitute for Obsidian. Tests access it as `window.host`. */
import * as obsidian from 'obsidian-test-mocks/obsidian';
import { setup } from 'obsidian-test-mocks/setup';
import { connectVaultToDisk } from './disk-vault';
import { mountOverlays } from './overlays';
import { mountWorkspace, applyTheme } from './workspace';

setup();
const app = obsidian.App.createConfigured__();
const receiveFile = connectVaultToDisk(app);
let plugin;
mountWorkspace(app, () => plugin.views__);
const statusBar = document.body.createDiv('status-bar');
const notices = mountOverlays();

// As the declarative settings do by default.
obsidian.SettingTab.prototype.setControlValue = function (key, value) {
  plugin.settings[key] = value;
  return plugin.saveData(plugin.settings);
};

window.host = {
  app,
  notices,
  applyTheme,
  receiveFiles: (files) => files.forEach(receiveFile),

  /** Evaluates the built `main.js` as Obsidian does. It may require nothing but `obsidian`. */
  async loadPlugin(source, manifest) {
    const module = { exports: {} };
    const require = (name) => {
      if (name !== 'obsidian') throw new Error(`The plugin requires ${name}, which is not available on mobile.`);
      return obsidian;
    };
    new Function('module', 'exports', 'require', source)(module, module.exports, require);
    plugin = new module.exports.default(app, manifest);
    const { onload } = plugin;
    await new Promise((resolve) => {
      plugin.onload = () => resolve(onload.call(plugin));
      plugin.load();
    });
    statusBar.append(...plugin.statusBarItems__);
    app.workspace.setLayoutReady__();
  },

  unloadPlugin() {
    for (const { view } of app.workspace.leaves) if (plugin.views__.has(view.getViewType())) view.unload();
    plugin.unload();
  },

  /** Returns whether the command was available. */
  async runCommand(id) {
    const { callback, checkCallback } = plugin.commands__.get(id);
    if (!callback) return checkCallback(true) && checkCallback(false);
    await callback();
    return true;
  },

  async openNote(path) {
    const leaf = app.workspace.getLeaf(false);
    await leaf.openFile(app.vault.getFileByPath(path));
    await app.workspace.revealLeaf(leaf);
  },

  /** Edits the text of the active editor, and leaves the file unchanged. */
  editWithoutSaving(searchText, replacement) {
    const { view } = app.workspace.activeLeaf;
    view.unsavedText = view.data.replace(searchText, replacement);
  },

  /** Chooses an item in the menu of a file or folder, or in the editor's with `selection` selected. */
  clickMenuItem(title, { path, selection }) {
    const menu = obsidian.Menu.create2__();
    if (path) app.workspace.trigger('file-menu', menu, app.vault.getAbstractFileByPath(path));
    else {
      const { view } = app.workspace.activeLeaf;
      const start = view.data.indexOf(selection);
      view.editor.setSelection(view.editor.offsetToPos(start), view.editor.offsetToPos(start + selection.length));
      app.workspace.trigger('editor-menu', menu, view.editor, view);
    }
    menu.items__.find(({ title__ }) => title__ === title).onClick__();
  },

  setSetting(name, value) {
    const [tab] = plugin.settingTabs__;
    return tab.setControlValue(tab.getSettingDefinitions().find((item) => item.name === name).control.key, value);
  },
};
