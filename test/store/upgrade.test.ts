import { cpSync, globSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MIRROR } from '../../companion/ontology/ontology';
import { parseBody } from '../../shared/notes/regions';
import { createCliFixture, ERRAND } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

/** One subdirectory for each released store format, written by `test/fixtures/generate-store.mjs`. */
const STORES_DIRECTORY = join(import.meta.dirname, '../fixtures/stores');
const DAY_MS = 86_400_000;

/** Returns a CLI fixture with a copy of the store, config and vault of `format`. The store is not yet migrated. */
async function loadStoreFixture(format) {
  const fixture = createCliFixture();
  // Any command creates the config and store directories.
  await fixture.runJson('private', 'list');
  cpSync(join(STORES_DIRECTORY, format, 'vault'), fixture.vault, { recursive: true });
  cpSync(join(STORES_DIRECTORY, format, 'config.json'), join(fixture.configDirectory, 'config.json'));
  cpSync(join(STORES_DIRECTORY, format, 'store.db'), fixture.storeFile);
  // Errand delays reading and writing recently modified notes.
  const mtime = new Date(Date.now() - DAY_MS);
  for (const file of globSync(join(fixture.vault, '**/*.md'))) utimesSync(file, mtime, mtime);
  return fixture;
}

/** Sets `control` in the proposal note of `workKey` while no companion runs, then waits for `expectedState`. */
async function decideProposal(fixture, workKey, control, expectedState) {
  const { note } = await fixture.runJson('proposal', 'show', workKey);
  fixture.setProperties(note, { [control]: true });
  await fixture.startCompanion();
  await fixture.waitForState(note, expectedState);
}

describe.each(readdirSync(STORES_DIRECTORY))('a store of %s', (format) => {
  test('has no field that its supertag does not define', async () => {
    const store = (await loadStoreFixture(format)).openStore();
    const nodes = store.getTypes().flatMap(({ name }) => store.queryNodes(name));
    const undefinedFields = nodes.flatMap(({ tag, fields }) =>
      [...fields.keys()].filter((name) => !store.getType(tag).fields.has(name)).map((name) => `${tag}.${name}`),
    );
    expect(nodes).not.toEqual([]);
    expect(undefinedFields).toEqual([]);
  });

  test('keeps the fields of a node of a user-defined type', async () => {
    const fixture = await loadStoreFixture(format);
    const { fields } = await fixture.runJson('node', 'get', 'Book:Emma');
    expect(fields).toEqual({ title: 'Emma', genres: ['novel', 'comedy'], finished: true, shelf: 'read' });
  });

  test('keeps a long non-ASCII message', async () => {
    const fixture = await loadStoreFixture(format);
    expect(await fixture.runJson('agent', 'messages', 'long')).toMatchObject([{ text: 'é'.repeat(900) }]);
  });

  test('runs queued work', async () => {
    const fixture = await loadStoreFixture(format);
    expect(await fixture.runJson('work', 'show', 'queued')).toMatchObject({ state: 'queued' });
    await fixture.startCompanion();
    expect(await fixture.runJson('work', 'wait', 'queued')).toMatchObject({ state: 'done', attempts: 1 });
  });

  test('applies a pending proposal that is approved in its old note', async () => {
    const fixture = await loadStoreFixture(format);
    await decideProposal(fixture, 'pending', 'approve', 'applied');
    expect(fixture.readNote('Plans.md')).toBe('More [[Garlic|garlic]].\n');
  });

  test('undoes an applied proposal', async () => {
    const fixture = await loadStoreFixture(format);
    await decideProposal(fixture, 'applied', 'undo', 'undone');
    expect(fixture.readNote('Diary.md')).toBe('About garlic.\n');
  });

  test('resolves an open conflict', async () => {
    const fixture = await loadStoreFixture(format);
    const [conflictNote] = fixture.listNotes('Errand/Conflicts');
    fixture.setProperties(conflictNote, { take_theirs: true });
    await fixture.startCompanion();
    await fixture.waitForState(conflictNote, 'resolved');
    await fixture.waitForState((await fixture.runJson('proposal', 'show', 'conflicted')).note, 'applied');
    expect(fixture.readNote('Seeds.md')).toBe('Peas are sold out.\n\nBeans are sown.\n');
  });

  test('runs the action of a user rule', async () => {
    const fixture = await loadStoreFixture(format);
    fixture.setProperties('Library/Emma.md', { finished: false });
    await fixture.startCompanion();
    await waitUntil(() => fixture.readProperties('Library/Emma.md').shelf === 'unread');
  });

  test('runs a scheduled agent when its stored timer is due', async () => {
    const fixture = await loadStoreFixture(format);
    const store = fixture.openStore();
    setClock(fixture, store.findByKey('Agent', 'digest').get('due') + DAY_MS);
    await fixture.startCompanion();
    await waitUntil(() => store.queryFirst('WorkItem', { where: { agent: 'digest' } })?.state === 'done');
  });

  test('refuses to read a private note through errand mcp', async () => {
    const fixture = await loadStoreFixture(format);
    const client = new Client({ name: 'test', version: '1' });
    onTestFinished(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [ERRAND, 'mcp'], env: fixture.env }),
    );
    const readNote = (path) => client.callTool({ name: 'read_note', arguments: { path } });
    expect(await fixture.runJson('private', 'list')).toEqual(['#health']);
    expect(JSON.stringify(await readNote('Garlic.md'))).toContain('A bulb.');
    expect(fixture.hasFile('Checkup.md')).toBe(true);
    expect(await readNote('Checkup.md')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('is not readable') }],
    });
  });
});

describe('the upgrade from format 1', () => {
  // A copied note has a new inode, so it is always read again. After a real upgrade, only this flag causes a render.
  test('clears the file signatures, so that each note is indexed again', async () => {
    const notes = (await loadStoreFixture('format-1')).openStore().queryNodes('Note');
    expect(new Set(notes.map((note) => note.get('stamp')))).toEqual(new Set([null]));
  });

  test('marks a proposal with a skipped change as dirty', async () => {
    const store = (await loadStoreFixture('format-1')).openStore();
    const dirtyProposals = store.queryNodes('Proposal', { where: { [MIRROR.dirty]: true } });
    expect(dirtyProposals.map((proposal) => proposal.get('summary'))).toEqual(['Plant the beds']);
  });

  test('adds the skipped marker to a proposal note without creating user text', async () => {
    const fixture = await loadStoreFixture('format-1');
    const { note } = await fixture.runJson('proposal', 'show', 'skipped');
    await fixture.startCompanion();
    await waitUntil(() => fixture.readNote(note).includes('%% errand:skipped %%'));
    const text = fixture.readNote(note);
    expect(text.match(/^.*\*\*\d\.\*\*.*$/gm)).toEqual([
      '- **1.** Edit [[Beds]]',
      '- **2.** Edit [[Beds]] (excluded) %% errand:skipped %%',
    ]);
    expect(parseBody(text.replace(/^---\n[^]*?\n---\n/, ''))).toMatchObject({ before: '', after: '' });
  });

  test('adds errand_ignored to a flagged copy of a work note without duplicating its callout', async () => {
    const fixture = await loadStoreFixture('format-1');
    const path = 'Errand/Work/Copy.md';
    await fixture.startCompanion();
    await waitUntil(() => fixture.readProperties(path).errand_ignored === true);
    const text = fixture.readNote(path);
    expect(text.match(/\[!failure\]/g)).toHaveLength(1);
    expect(text).toContain('> This note is ignored');
    expect(text).not.toMatch(/Errand could not do that|decides nothing/);
  });

  test('backfills Change.line, which positions the excerpts of a later conflict', async () => {
    const fixture = await loadStoreFixture('format-1');
    fixture.writeOldNote('Long.md', fixture.readNote('Long.md').replace(/Row ([36]0)\./g, 'Edited $1.'));
    await decideProposal(fixture, 'long-note', 'approve', 'conflicted');
    const conflictNote = await waitUntil(() =>
      fixture.listNotes('Errand/Conflicts').find((path) => path.includes('Edit two rows')),
    );
    const excerpts = fixture.readNote(conflictNote).match(/(?<=```text\n)Row [^`]*/g);
    expect(excerpts).toEqual([
      expect.stringMatching(/^Row 27\.\nRow 28\.\nRow 29\.\nEdited 30\.\n/),
      expect.stringMatching(/^Row 57\.\nRow 58\.\nRow 59\.\nEdited 60\.\n/),
    ]);
  });

  test('lets prune remove an unmodified transcript', async () => {
    const fixture = await loadStoreFixture('format-1');
    const [{ note: transcriptNote }] = (await fixture.runJson('work', 'show', 'long')).runs;
    const lastRun = fixture.openStore().queryFirst('AgentRun', { descending: true });
    setClock(fixture, lastRun.get('finished_at') + 100 * DAY_MS);
    const result = await fixture.runJson('prune', '--older-than', '90d');
    expect(result).toMatchObject({ removed_notes: expect.arrayContaining([transcriptNote]), spared_notes: [] });
    expect(fixture.hasFile(transcriptNote)).toBe(false);
  });
});

/** Offsets `Date.now` in the processes that `fixture` starts from now on, so that the current time is `time`. */
function setClock(fixture, time) {
  const source = `const { now } = Date; Date.now = () => now() + ${time - Date.now()};`;
  fixture.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(source)}`;
}
