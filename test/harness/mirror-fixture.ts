import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pino from 'pino';
import { onTestFinished, vi } from 'vitest';
import { Mirror } from '../../companion/mirror/mirror';
import { VaultLock } from '../../companion/mirror/vault-lock';
import { generateKey } from '../../companion/ontology/kernels/keys';
import { MIRROR, Ontology } from '../../companion/ontology/ontology';
import { AccessPolicy } from '../../companion/access/access-policy';
import { createApplyHandler } from '../../companion/changes/apply/apply';
import { readFileSignature, walkFiles } from '../../companion/vault/files';
import { WriteJournal } from '../../companion/changes/apply/journal';
import { NoteIndex } from '../../companion/vault/note-index';
import { prepareChanges } from '../../companion/changes/propose/prepare-changes';
import { createProposal } from '../../companion/changes/propose/proposal-store';
import { createUndoHandler } from '../../companion/changes/apply/undo';
import { createVerifyHandler } from '../../companion/changes/apply/verify';
import { Worker } from '../../companion/worker/worker';
import { parseProperties, setProperties, splitNote } from '../../shared/markdown/frontmatter';

export const FULL_ACCESS = { read: null, write: null, hidden: [], subjects: [] };
/** Far from the real time, which remains the modification time of the files that the companion writes. */
const START = new Date(2040, 2, 1, 12);
const NO_PROCESS = '4194305-0';

const yieldEventLoop = () => new Promise((resolve) => setImmediate(resolve));

/**
 * Runs the mirror and the vault worker in this process, on real files and a real store. The test controls the clock
 * and replaces the agent and the watcher, so that it can advance time and drop file events.
 */
export class MirrorFixture {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'errand-test-')));
  vault = join(this.root, 'vault');
  storeFile = join(this.root, 'store.db');
  /** One entry per agent run, with its prompt and the methods that end it. */
  runs = [];
  isDroppingEvents = false;
  fileSignatures = new Map();
  startCount = 0;
  ontology;
  index;
  mirror;
  worker;
  listener;

  constructor(notes = {}) {
    vi.useFakeTimers({ now: START, toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    fs.mkdirSync(this.getFilePath('.obsidian'), { recursive: true });
    for (const [path, text] of Object.entries(notes)) this.writeNote(path, text, 3_600_000);
  }

  async start() {
    const ontology = (this.ontology = new Ontology(this.storeFile, { actor: 'test', now: () => Date.now() }));
    const index = (this.index = new NoteIndex(ontology, this.vault));
    const refreshAsync = index.refreshAsync.bind(index);
    index.refreshAsync = (signal) => (this.indexRefresh = refreshAsync(signal));
    const log = pino({ enabled: false });
    const id = `${NO_PROCESS}${++this.startCount}`;
    const vaultLock = new VaultLock(ontology, this.vault, id, () => undefined);
    await vaultLock.acquireLock(false);
    const appPaths = { vault: this.vault, configDir: this.root, configFile: join(this.root, 'config.json') };
    this.fileSignatures = this.readFileSignatures();
    this.mirror = new Mirror(ontology, appPaths, index, vaultLock, log, async (_, listener) => {
      this.listener = listener;
      return { close: async () => void (this.listener = null) };
    });
    await this.mirror.start();
    const journal = new WriteJournal(ontology, index);
    const handlers = new Map([
      ['agent', (job) => this.runAgent(job)],
      ['apply', createApplyHandler(ontology, index, journal)],
      ['undo', createUndoHandler(ontology, index, journal)],
      ['verify', createVerifyHandler(ontology, index, journal)],
    ]);
    this.worker = new Worker(ontology, { id, handlers, log, getConcurrency: () => 4, leaseMs: 1e9 });
    await this.worker.start();
    await this.advanceTime(100);
    return this;
  }

  runAgent({ item, signal }) {
    return new Promise((resolve) => {
      const run = { work: item.id, prompt: item.get('prompt'), isRunning: true };
      const endRun = (result, hasResult = true) =>
        run.isRunning && (Object.assign(run, { isRunning: false, hasResult }), resolve(result));
      const { ontology } = this;
      const runFields = {
        key: generateKey('r'),
        work: item.id,
        agent: item.get('agent'),
        attempt: item.get('attempts'),
      };
      const { id } = ontology.createNode('AgentRun', { ...runFields, started_at: Date.now() });
      const finishRun = (values) => ontology.runAction('finish-run', ontology.setFields(id, values).id);
      run.emitMessage = (text) =>
        ontology.setFields(id, { messages: ontology.createNode('AgentMessage', { run: id, text }).id });
      run.finish = (summary, commands = []) => {
        const changes = this.prepareChanges(commands);
        const metadata = { agent: 'linker', summary, work: item.id };
        endRun({
          summary,
          writeResult: () => {
            finishRun({ summary });
            if (changes.length > 0) createProposal(ontology, this.index, changes, metadata);
          },
        });
      };
      run.fail = (message) =>
        endRun({ failure: { class: 'permanent', message }, writeResult: () => finishRun({ error: message }) });
      signal.addEventListener('abort', () => endRun({ failure: { class: 'transient', message: 'Stopped' } }, false));
      this.runs.push(run);
    });
  }

  async stop() {
    if (!this.mirror) return;
    await this.worker.stop();
    await this.mirror.stop();
    this.ontology.close();
    this.mirror = null;
  }

  /** Abandons the mirror and the worker without running their shutdown code, as SIGKILL does. */
  async simulateCrash() {
    await this.waitUntilIdle();
    await this.indexRefresh;
    const now = Date.now();
    vi.clearAllTimers();
    vi.setSystemTime(now);
    this.ontology.close();
    for (const run of this.runs) run.isRunning = false;
    this.mirror = this.listener = null;
  }

  /** Advances the clock. The default `ms` exceeds every debounce delay, and is shorter than the scan interval. */
  async advanceTime(ms = 6000) {
    let hasElapsed = false;
    setTimeout(() => (hasElapsed = true), ms);
    for (await this.waitUntilIdle(); !hasElapsed; await this.waitUntilIdle()) vi.advanceTimersToNextTimer();
  }

  async waitUntilIdle() {
    if (!this.mirror) return;
    for (
      let cursor = -1;
      cursor !== (cursor = this.ontology.getCursor()) || this.mirror.isFlushing;
      await yieldEventLoop()
    )
      await yieldEventLoop();
    const [before, after] = [this.fileSignatures, (this.fileSignatures = this.readFileSignatures())];
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter((p) => before.get(p) !== after.get(p));
    if (this.isDroppingEvents || changed.length === 0) return;
    for (const path of changed) this.listener?.onChange(path);
    await this.waitUntilIdle();
  }

  readFileSignatures() {
    const paths = [
      ...walkFiles(
        this.vault,
        '',
        () => true,
        () => undefined,
      ),
    ];
    return new Map(paths.map((path) => [path, readFileSignature(this.vault, path)]));
  }

  prepareChanges(commands, permissions = {}) {
    return prepareChanges(commands, new AccessPolicy({ ...FULL_ACCESS, ...permissions }), this.index);
  }

  /** Returns the path of the proposal's note. */
  async createProposal(commands, { summary = 'Some changes', permissions = {} } = {}) {
    const changes = this.prepareChanges(commands, permissions);
    const { id } = createProposal(this.ontology, this.index, changes, { agent: 'linker', summary });
    await this.advanceTime(100);
    return this.getNotePath(id);
  }

  getNotePath(id) {
    return this.ontology.requireNode(id).get(MIRROR.note);
  }

  /** Sets `control` to true, advances the clock, and returns the note's `state`. */
  async triggerControl(path, control) {
    this.setProperties(path, { [control]: true });
    await this.advanceTime();
    return this.readProperties(path).state;
  }

  getFilePath(path) {
    return join(this.vault, path);
  }

  hasFile(path) {
    return fs.existsSync(this.getFilePath(path));
  }

  readNote(path) {
    return fs.readFileSync(this.getFilePath(path), 'utf8');
  }

  writeNote(path, text, age = 0) {
    fs.mkdirSync(dirname(this.getFilePath(path)), { recursive: true });
    fs.writeFileSync(this.getFilePath(path), text);
    // Give each save a distinct modification time, even if the clock has not advanced.
    const time = (Date.now() - age - 1 + (this.saveCount = ((this.saveCount ?? 0) + 1) % 200) / 250) / 1000;
    fs.utimesSync(this.getFilePath(path), time, time);
  }

  editNote(path, change) {
    this.writeNote(path, change(this.readNote(path)));
  }

  setProperties(path, properties) {
    this.editNote(path, (text) => setProperties(text, properties));
  }

  moveFile(from, to) {
    fs.mkdirSync(dirname(this.getFilePath(to)), { recursive: true });
    fs.renameSync(this.getFilePath(from), this.getFilePath(to));
  }

  removeFile(path) {
    fs.rmSync(this.getFilePath(path), { recursive: true });
  }

  readProperties(path) {
    return parseProperties(splitNote(this.readNote(path)).yaml);
  }

  listNotes(folder) {
    return [...this.readFileSignatures().keys()].filter((path) => path.startsWith(`${folder}/`)).sort();
  }

  /** Returns the text of each file outside Errand/, by path. */
  readUserFiles() {
    const paths = [...this.readFileSignatures().keys()].filter((path) => !path.startsWith('Errand/'));
    return Object.fromEntries(paths.map((path) => [path, this.readNote(path)]));
  }

  async close() {
    try {
      if (this.mirror) await this.simulateCrash();
    } finally {
      vi.useRealTimers();
      fs.rmSync(this.root, { recursive: true, force: true });
    }
  }
}

/** Returns a started fixture that is closed when the current test finishes. */
export function createMirrorFixture(notes) {
  const fixture = new MirrorFixture(notes);
  onTestFinished(() => fixture.close());
  return fixture.start();
}
