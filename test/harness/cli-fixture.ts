import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parseProperties, setProperties, splitNote } from '../../shared/markdown/frontmatter';
import { Ontology } from '../../companion/ontology/ontology';
import { waitUntil } from './wait';

export const ERRAND = join(import.meta.dirname, '../../dist/errand.js');

/** Imports and helper functions that are prepended to the source of each script provider. */
const PRELUDE = `
import * as fs from 'node:fs';
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
const readRequest = () => JSON.parse(fs.readFileSync(0, 'utf8'));
const printResult = (summary, commands = []) => console.log(JSON.stringify({ type: 'result', summary, commands }));
const keepAlive = () => setInterval(() => {}, 1000);
const writeSignal = (name, text = '') => fs.appendFileSync(process.env.SIGNALS + '/' + name, text + '\\n');
const waitForSignal = async (name) => { while (!fs.existsSync(process.env.SIGNALS + '/' + name)) await sleep(10); };
`;

/** Runs the built CLI with a temporary vault, a temporary home directory, and a PATH that contains no agent CLI. */
export class CliFixture {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'errand-test-')));
  vault;
  env;
  children = new Set();
  stores = [];

  constructor(notes = {}, { vaultName = 'vault' } = {}) {
    this.vault = join(this.root, vaultName);
    const [bin, home, signals, tmp] = ['bin', 'home', 'signals', 'tmp'].map((name) => join(this.root, name));
    for (const directory of [join(this.vault, '.obsidian'), bin, home, signals, tmp])
      fs.mkdirSync(directory, { recursive: true });
    fs.symlinkSync(process.execPath, join(bin, 'node'));
    this.env = {
      PATH: bin,
      HOME: home,
      TMPDIR: tmp,
      SIGNALS: signals,
      ERRAND_HOME: join(home, 'errand'),
      ERRAND_VAULT: this.vault,
    };
    for (const [path, text] of Object.entries(notes)) this.writeOldNote(path, text);
  }

  /**
   * Spawns the CLI. On the returned process, `out` and `err` accumulate stdout and stderr, and `closed` resolves to the
   * exit code.
   */
  spawnCli(args, env = {}) {
    const child = spawn(process.execPath, [ERRAND, ...args], { env: { ...this.env, ...env }, cwd: this.root });
    Object.assign(child, { out: '', err: '', closed: once(child, 'close').then(([code]) => code) });
    child.stdout.setEncoding('utf8').on('data', (text) => (child.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (child.err += text));
    child.stop = (signal = 'SIGTERM') => (child.kill(signal), child.closed);
    this.children.add(child);
    child.closed.then(() => this.children.delete(child));
    return child;
  }

  async runCli(...args) {
    const child = this.spawnCli(args);
    return { code: await child.closed, out: child.out, err: child.err };
  }

  async runForEnvelope(...args) {
    return JSON.parse((await this.runCli('--json', ...args)).out);
  }

  /** Runs a command with `--json` and returns its `data`. Throws if the command fails. */
  async runJson(...args) {
    const { ok, data, error } = await this.runForEnvelope(...args);
    if (!ok) throw new Error(`errand ${args.join(' ')}: ${error.message}`);
    return data;
  }

  startCompanion(...args) {
    return this.waitUntilReady(this.spawnCli(['serve', ...args]));
  }

  startWorker(...args) {
    return this.waitUntilReady(this.spawnCli(['worker', ...args]));
  }

  async waitUntilReady(child) {
    await waitUntil(() => /^Ready/m.test(child.out) || child.exitCode !== null);
    if (!/^Ready/m.test(child.out))
      throw new Error(`The process exited with code ${child.exitCode} before printing "Ready": ${child.err}`);
    return child;
  }

  /** Adds a provider that runs `source` as a Node script. */
  async addScriptProvider(name, source, ...flags) {
    const file = join(this.root, `${name}.mjs`);
    fs.writeFileSync(file, PRELUDE + source);
    const kind = flags.includes('--kind') ? [] : ['--kind', 'command'];
    await this.runJson('provider', 'add', name, ...kind, ...flags, '--', process.execPath, file);
  }

  async addWork(agent, ...args) {
    return (await this.runJson('work', 'add', '--agent', agent, ...args, 'Do the thing')).key;
  }

  /** Runs an agent that proposes `commands`, and returns the proposal once its note exists. Requires a companion. */
  async createProposal(commands, summary = 'Some changes') {
    const name = `proposer${(this.proposers = (this.proposers ?? 0) + 1)}`;
    await this.addScriptProvider(name, `printResult(${JSON.stringify(summary)}, ${JSON.stringify(commands)})`);
    const key = await this.addWork(name, '--max-attempts', '1');
    const work = await this.runJson('work', 'wait', key);
    if (!work.proposal) throw new Error(`Work item ${key} created no proposal: ${work.error}`);
    return waitUntil(async () =>
      work.proposal.note ? work.proposal : ((work.proposal = (await this.runJson('work', 'show', key)).proposal), null),
    );
  }

  /** The directory that contains this vault's config.json. */
  get configDirectory() {
    const vaultsDirectory = join(this.env.ERRAND_HOME, 'vaults');
    return join(vaultsDirectory, fs.readdirSync(vaultsDirectory)[0]);
  }

  get storeFile() {
    return join(this.configDirectory, 'store/store.db');
  }

  updateConfig(settings) {
    const file = join(this.configDirectory, 'config.json');
    fs.writeFileSync(
      file,
      JSON.stringify({ ...(fs.existsSync(file) && JSON.parse(fs.readFileSync(file, 'utf8'))), ...settings }),
    );
  }

  /** Opens the store in the test process. */
  openStore() {
    this.stores.push(new Ontology(this.storeFile, { actor: 'test' }));
    return this.stores.at(-1);
  }

  getFilePath(path) {
    return join(this.vault, path);
  }

  hasFile(path) {
    return fs.existsSync(this.getFilePath(path));
  }

  /** Retries for up to 500 ms if `path` is missing, because a note is briefly absent while Errand writes it. */
  readNote(path) {
    for (const deadline = Date.now() + 500; ;) {
      try {
        return fs.readFileSync(this.getFilePath(path), 'utf8');
      } catch (error) {
        if (error.code !== 'ENOENT' || Date.now() > deadline) throw error;
      }
    }
  }

  writeNote(path, text) {
    fs.mkdirSync(dirname(this.getFilePath(path)), { recursive: true });
    fs.writeFileSync(this.getFilePath(path), text);
  }

  /** Writes a note with an mtime of one hour ago, so that the debounce for recent edits does not apply. */
  writeOldNote(path, text) {
    this.writeNote(path, text);
    const mtime = new Date(Date.now() - 3_600_000);
    fs.utimesSync(this.getFilePath(path), mtime, mtime);
  }

  editNote(path, transform) {
    this.writeNote(path, transform(this.readNote(path)));
  }

  setProperties(path, properties) {
    this.editNote(path, (text) => setProperties(text, properties));
  }

  checkBox(path, label) {
    this.editNote(path, (text) => text.replace(`- [ ] ${label}`, `- [x] ${label}`));
  }

  readProperties(path) {
    return parseProperties(splitNote(this.readNote(path)).yaml);
  }

  /** Waits until the `state` property of the note at `path` equals `state`, and returns its properties. */
  async waitForState(path, state) {
    await waitUntil(
      () => this.readProperties(path).state === state,
      () => `${path} to be ${state}:\n${this.readNote(path)}`,
    );
    return this.readProperties(path);
  }

  waitForProblem(path) {
    return waitUntil(
      () => this.readProperties(path).errand_problem,
      () => `a problem in ${path}:\n${this.readNote(path)}`,
    );
  }

  /** Returns the target path of the wikilink in `property`. */
  getLinkedPath(path, property) {
    return `${this.readProperties(path)[property].slice(2, -2)}.md`;
  }

  listNotes(folder) {
    const names = this.hasFile(folder) ? fs.readdirSync(this.getFilePath(folder), { recursive: true }) : [];
    return names
      .filter((name) => name.endsWith('.md'))
      .map((name) => `${folder}/${name}`)
      .sort();
  }

  /** Returns the lines that agents have appended with `writeSignal(name)`. */
  readSignals(name) {
    const file = join(this.env.SIGNALS, name);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  waitForSignal(name, count = 1) {
    return waitUntil(
      () => this.readSignals(name).length >= count && this.readSignals(name),
      `${count} signals named ${name}`,
    );
  }

  writeSignal(name) {
    fs.appendFileSync(join(this.env.SIGNALS, name), '\n');
  }

  async close() {
    await Promise.all(
      [...this.children].map((child) => {
        const killTimer = setTimeout(() => child.kill('SIGKILL'), 10_000);
        child.kill('SIGCONT');
        return child.stop().finally(() => clearTimeout(killTimer));
      }),
    );
    for (const store of this.stores) store.close();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Creates a fixture that is closed when the current test finishes. */
export function createCliFixture(notes, options) {
  const fixture = new CliFixture(notes, options);
  onTestFinished(() => fixture.close());
  return fixture;
}
