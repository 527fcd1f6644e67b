import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { createAutomatedAgent } from './automated-agent';

const RECORD_SUBJECTS_SCRIPT = `const { subjects } = readRequest(); writeSignal('runs', subjects.toSorted().join());`;

/** Starts a companion whose agent watches Inbox and #todo, and waits until the existing note in Inbox is recorded. */
async function startWatching() {
  const fixture = await createAutomatedAgent('watch: [Inbox, "#todo"]\nsettle: 1s', RECORD_SUBJECTS_SCRIPT, {
    'Inbox/Old.md': 'old',
    'Elsewhere.md': 'older',
  });
  await fixture.runJson('private', 'add', '#secret');
  const companion = await fixture.startCompanion();
  const store = fixture.openStore();
  await waitUntil(() => store.countNodes('Sighting') === 1);
  return { fixture, companion, store };
}

test('a watch fires only for new, readable notes that match it', async () => {
  const { fixture } = await startWatching();
  fixture.writeNote('Inbox/Hidden.md', '#secret');
  fixture.writeNote('Other.md', 'x');
  fixture.writeNote('Inbox/A.md', 'a');
  fixture.writeNote('Tagged.md', '#todo/soon');
  expect(await fixture.waitForSignal('runs')).toEqual(['Inbox/A.md,Tagged.md']);
});

test('a watch fires only once for the same content', async () => {
  const { fixture } = await startWatching();
  fixture.writeNote('Inbox/A.md', 'a');
  await fixture.waitForSignal('runs');

  fixture.writeNote('Inbox/A.md', 'a');
  renameSync(fixture.getFilePath('Inbox/Old.md'), fixture.getFilePath('Inbox/Renamed.md'));
  renameSync(fixture.getFilePath('Elsewhere.md'), fixture.getFilePath('Inbox/Elsewhere.md'));
  expect(await fixture.waitForSignal('runs', 2)).toEqual(['Inbox/A.md', 'Inbox/Elsewhere.md']);
});

test('a watch fires for a note that changed while the companion was stopped', async () => {
  const { fixture, companion, store } = await startWatching();
  for (const path of ['Inbox/A.md', 'Inbox/Unchanged.md']) fixture.writeNote(path, path);
  await waitUntil(() => store.countNodes('WorkItem', { where: { state: 'done' } }) === 1);
  await companion.stop();
  fixture.writeNote('Inbox/A.md', 'changed while stopped');
  await fixture.startCompanion();
  expect(await fixture.waitForSignal('runs', 2)).toEqual(['Inbox/A.md,Inbox/Unchanged.md', 'Inbox/A.md']);
});

test("a watch fires for the user's edits of a typed note, not for the mirror's writes", async () => {
  const fixture = await createAutomatedAgent('watch: Library\nsettle: 200ms', RECORD_SUBJECTS_SCRIPT, {
    'Errand/Rules/Books.md':
      '```scheme\n(supertag "Book" (natural-key "title") (mirror "Library") (field "title" (type "text")) (field "pages" (type "number")))\n```\n',
  });
  await fixture.startCompanion();
  fixture.writeNote('Library/Emma.md', 'A novel\n');
  await fixture.waitForSignal('runs');
  await waitUntil(() => fixture.readProperties('Library/Emma.md').errand_id);
  await fixture.runJson('node', 'set', 'Book:Emma', 'pages=400');
  await fixture.runJson('node', 'set', 'Book:Ulysses', 'pages=700');
  await waitUntil(() => fixture.hasFile('Library/Ulysses.md') && fixture.readProperties('Library/Emma.md').pages);
  fixture.writeNote('Library/Dune.md', 'Sand\n');
  await fixture.waitForSignal('runs', 2);
  fixture.setProperties('Library/Emma.md', { pages: 474 });
  expect(await fixture.waitForSignal('runs', 3)).toEqual(['Library/Emma.md', 'Library/Dune.md', 'Library/Emma.md']);
});

test('a watch does not fire for the writes of an apply or an undo', async () => {
  const source = `${RECORD_SUBJECTS_SCRIPT} printResult('Filed', subjects.map((path) => ({ op: 'append_note', path, text: 'filed' })))`;
  const fixture = await createAutomatedAgent('watch: Inbox\nsettle: 200ms\nauto_approve: Inbox', source);
  await fixture.startCompanion();
  fixture.writeNote('Inbox/A.md', 'a\n');
  await waitUntil(() => fixture.readNote('Inbox/A.md') === 'a\nfiled');
  const note = await waitUntil(() => fixture.listNotes('Errand/Proposals')[0]);
  await fixture.waitForState(note, 'applied');
  fixture.writeNote('Inbox/B.md', 'b\n');
  await fixture.waitForSignal('runs', 2);
  fixture.checkBox(note, 'Undo');
  await waitUntil(() => fixture.readNote('Inbox/A.md') === 'a\n' && fixture.readNote('Inbox/B.md') === 'b\nfiled');
  fixture.writeNote('Inbox/C.md', 'c\n');
  expect(await fixture.waitForSignal('runs', 3)).toEqual(['Inbox/A.md', 'Inbox/B.md', 'Inbox/C.md']);
});

test('2,000 new notes are processed in batches up to the daily run limit', async () => {
  const fixture = await createAutomatedAgent('watch: Inbox\nsettle: 1s', RECORD_SUBJECTS_SCRIPT);
  await fixture.runCli('serve', '--until-idle');
  for (let index = 0; index < 2000; index++) fixture.writeNote(`Inbox/${index}.md`, `note ${index}`);
  await fixture.startCompanion();
  await waitUntil(
    () => fixture.readNote('Errand/Home.md').includes('default daily limit of 24'),
    'the daily limit in Home.md',
    80_000,
  );
  const batches = fixture.readSignals('runs').map((line) => line.split(','));
  expect([batches.length, Math.max(...batches.map(({ length }) => length))]).toEqual([24, 20]);
  expect(new Set(batches.flat()).size).toBe(batches.flat().length);
  expect(await fixture.runJson('work', 'list', '--state', 'queued')).toMatchObject([
    { held: expect.stringContaining('daily limit') },
  ]);
});
