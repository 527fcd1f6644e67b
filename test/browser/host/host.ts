import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { buildSync } from 'esbuild';

const PLUGIN_DIRECTORY = join(import.meta.dirname, '../../../dist/plugin');
const VIEWPORTS = { desktop: { width: 1100, height: 760 }, phone: { width: 390, height: 780 } };

let pageScript;

/**
 * The built plugin in a page of Chromium, over the notes in a real directory. It needs no test runner:
 * `await Host.open(await launchChromium(), vaultDirectory)`, then `await host.loadPlugin()`.
 */
export class Host {
  /** Uncaught errors, console errors and network requests of the page. */
  pageErrors = [];
  syncQueue = Promise.resolve();

  static async open(browser, vaultDirectory) {
    const host = new Host(
      await browser.newPage({ viewport: VIEWPORTS.desktop, reducedMotion: 'reduce' }),
      vaultDirectory,
    );
    await host.start();
    return host;
  }

  constructor(page, vaultDirectory) {
    this.page = page;
    this.vaultDirectory = vaultDirectory;
  }

  async start() {
    const { page, vaultDirectory } = this;
    page.on('pageerror', (error) => this.pageErrors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && this.pageErrors.push(message.text()));
    await page.route(
      '**',
      (route) => (this.pageErrors.push(`Unexpected request: ${route.request().url()}`), route.abort()),
    );
    await page.exposeFunction('accessDisk', (operation, path, text) => this.accessDisk(operation, path, text));

    pageScript ??= buildSync({ entryPoints: [join(import.meta.dirname, 'page.ts')], bundle: true, write: false })
      .outputFiles[0].text;
    await page.setContent('<!doctype html><meta charset="utf-8"><body></body>');
    await page.addStyleTag({ path: join(import.meta.dirname, 'theme.css') });
    await page.addStyleTag({ path: join(PLUGIN_DIRECTORY, 'styles.css') });
    await page.addScriptTag({ content: pageScript });
    await this.setThemeAndViewport('light', 'desktop');

    const toVaultPath = (path) => relative(vaultDirectory, path).replaceAll(sep, '/');
    const isNote = (path) => path.endsWith('.md') && !/(^|\/)\./.test(path);
    const handleFileEvent = (path) => isNote(toVaultPath(path)) && this.syncFiles([toVaultPath(path)]);
    this.watcher = watch(vaultDirectory, { ignoreInitial: true });
    for (const event of ['add', 'change', 'unlink']) this.watcher.on(event, handleFileEvent);
    await once(this.watcher, 'ready');
    await this.syncFiles(
      fs
        .readdirSync(vaultDirectory, { recursive: true })
        .map((path) => path.replaceAll(sep, '/'))
        .filter(isNote),
    );
  }

  loadPlugin() {
    const readPluginFile = (name) => fs.readFileSync(join(PLUGIN_DIRECTORY, name), 'utf8');
    return this.callMethod('loadPlugin', readPluginFile('main.js'), JSON.parse(readPluginFile('manifest.json')));
  }

  /** Calls a method of `window.host`, which `page.ts` defines. */
  callMethod(method, ...args) {
    return this.page.evaluate(([method, args]) => window.host[method](...args), [method, args]);
  }

  /** Syncs the note at `path` from disk, then opens it. */
  async openNote(path) {
    await this.syncFiles([path]);
    await this.callMethod('openNote', path);
  }

  getNotices() {
    return this.page.evaluate(() => window.host.notices);
  }

  async setThemeAndViewport(theme, device) {
    await this.page.setViewportSize(VIEWPORTS[device]);
    await this.callMethod('applyTheme', { theme, isPhone: device === 'phone' });
  }

  async close() {
    await this.watcher.close();
    await this.syncQueue;
    await this.page.close();
  }

  /** Sends `paths` to the page. Each file is read when it is dequeued, so the page never receives stale text. */
  syncFiles(paths) {
    return (this.syncQueue = this.syncQueue.then(() =>
      this.callMethod(
        'receiveFiles',
        paths.map((path) => this.readSnapshot(path)),
      ),
    ));
  }

  readSnapshot(path) {
    const file = join(this.vaultDirectory, path);
    try {
      return { path, mtime: fs.statSync(file).mtimeMs, text: fs.readFileSync(file, 'utf8') };
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      return { path, text: null };
    }
  }

  async accessDisk(operation, path, text) {
    const file = join(this.vaultDirectory, path);
    if (operation === 'read') return fs.readFileSync(file, 'utf8');
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: operation === 'create' ? 'wx' : 'w' });
    await this.syncFiles([path]);
  }
}
