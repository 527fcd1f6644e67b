import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { installExtension } from '../extensions/install-extension';
import { CliFixture, createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

const COOKBOOK = readFileSync(join(import.meta.dirname, '../../docs/cookbook.md'), 'utf8');
const RULE_NOTE = 'Errand/Rules/Cookbook.md';
const EMMA = 'Library/Emma.md';
const ASSERT_SCRIPT = `const { subject } = readRequest(); printResult('A blurb', [{ op: 'assert', node: subject, field: 'blurb', value: 'A matchmaker errs.', evidence: 'Chapter one' }])`;

/** Starts a companion with the `librarian` agent, and the JavaScript block of the cookbook as an extension. */
async function startCookbookCompanion(fixture) {
  await fixture.addScriptProvider('librarian', ASSERT_SCRIPT);
  installExtension(fixture, 'words.mjs', /```js\n([^]*?)```/.exec(COOKBOOK)[1]);
  await fixture.startCompanion();
}

/** Serves a vault that contains `notes`, and the entire cookbook as a rule note. */
async function startCookbookVault(notes = {}) {
  const fixture = createCliFixture({ [RULE_NOTE]: COOKBOOK, ...notes });
  await startCookbookCompanion(fixture);
  const waitForProperties = (path, values) =>
    waitUntil(
      () =>
        fixture.hasFile(path) &&
        Object.entries(values).every(([key, value]) => fixture.readProperties(path)[key] === value),
      () => `${JSON.stringify(values)} in ${fixture.readNote(path)}`,
    );
  const waitForProposalNote = () => waitUntil(() => fixture.listNotes('Errand/Proposals')[0]);
  return { fixture, waitForProperties, waitForProposalNote };
}

/** Creates a finished Book whose action has a manual trigger. Returns the event cursor after that write. */
async function createManualActionVault() {
  const fixture = createCliFixture({
    [RULE_NOTE]: COOKBOOK.split('## Loans')[0].replace('(on field-changed "Book" "finished")', '(on manual "Book")'),
  });
  await fixture.addScriptProvider('librarian', ASSERT_SCRIPT);
  const { cursor } = await fixture.runForEnvelope('node', 'set', 'Book:Emma', 'finished=true');
  return { fixture, cursor };
}

describe('the library example', () => {
  test('a new note in the mirror folder is imported as a Book', async () => {
    const { fixture, waitForProperties } = await startCookbookVault();
    fixture.writeNote(EMMA, 'My own thoughts.\n');
    await waitForProperties(EMMA, { title: 'Emma', errand_state: 'unread' });
  });

  test('finishing a Book produces an assertion that can be applied and undone', async () => {
    const { fixture, waitForProperties, waitForProposalNote } = await startCookbookVault();
    fixture.writeNote(EMMA, '---\nshelf: 007 # top\nfinished: false\n---\nMy own thoughts.\n');
    await waitForProperties(EMMA, { title: 'Emma', errand_state: 'unread' });
    fixture.setProperties(EMMA, { finished: true });
    await waitForProperties(EMMA, { errand_state: 'read' });

    const note = await waitForProposalNote();
    expect(fixture.readNote(note)).toContain('+ blurb: A matchmaker errs.');
    fixture.checkBox(note, 'Approve');
    await waitForProperties(EMMA, { blurb: 'A matchmaker errs.' });
    expect(fixture.readNote(EMMA)).toMatch(/^---\nshelf: 007 # top\n[^]*\n---\nMy own thoughts\.\n$/);
    expect(await fixture.runJson('node', 'query', 'Assertion')).toMatchObject([
      { state: 'accepted', fields: { evidence: 'Chapter one', run: expect.any(Number) } },
    ]);

    await fixture.waitForState(note, 'applied');
    fixture.checkBox(note, 'Undo');
    await waitUntil(() => !fixture.readProperties(EMMA).blurb);
  });

  test.each([
    ['Keep mine', 'Mine.'],
    ['Take theirs', 'A matchmaker errs.'],
  ])("%s resolves a conflict between an assertion and the user's value", async (choice, blurb) => {
    const { fixture, waitForProperties, waitForProposalNote } = await startCookbookVault({
      [EMMA]: '---\nblurb: Mine.\nfinished: true\n---\n',
    });
    fixture.checkBox(await waitForProposalNote(), 'Approve');
    const conflict = await waitUntil(() => fixture.listNotes('Errand/Conflicts')[0]);
    expect(fixture.readNote(conflict)).toMatch(/Chapter one[^]*Mine\.[^]*A matchmaker errs\./);
    expect((await fixture.runJson('node', 'get', 'Book:Emma')).fields.blurb).toBe('Mine.');
    fixture.checkBox(conflict, choice);
    await fixture.waitForState(conflict, 'resolved');
    await waitForProperties(EMMA, { blurb });
  });

  test('node set creates the note of a new Book', async () => {
    const { fixture, waitForProperties } = await startCookbookVault();
    await fixture.runJson('node', 'set', 'Book:Emma', 'blurb=Short.');
    await waitForProperties(EMMA, { title: 'Emma', blurb: 'Short.' });
  });

  test('a value of the wrong type is rejected without being removed from the note', async () => {
    const { fixture, waitForProperties } = await startCookbookVault();
    await fixture.runJson('node', 'set', 'Book:Emma', 'blurb=Short.');
    await waitForProperties(EMMA, { title: 'Emma' });
    fixture.setProperties(EMMA, { finished: 'nearly' });
    expect(await fixture.waitForProblem(EMMA)).toContain('Property "finished" must be true or false');
    expect([
      fixture.readProperties(EMMA).finished,
      (await fixture.runJson('node', 'get', EMMA)).fields.finished,
    ]).toEqual(['nearly', null]);
  });

  test('node set rejects a value of the wrong type', async () => {
    const { fixture } = await createManualActionVault();
    expect((await fixture.runForEnvelope('node', 'set', 'Emma', 'finished=soon')).error.message).toContain(
      'must be true or false',
    );
  });

  test("field writes and agent edits update a Book's note in place", async () => {
    const { fixture, waitForProperties } = await startCookbookVault({ [EMMA]: 'My own thoughts.\n' });
    await waitForProperties(EMMA, { title: 'Emma' });
    chmodSync(fixture.getFilePath(EMMA), 0o600);
    const { ino, mode } = statSync(fixture.getFilePath(EMMA));
    await fixture.runJson('node', 'set', 'Book:Emma', 'blurb=Short.');
    await waitForProperties(EMMA, { blurb: 'Short.' });
    const { note } = await fixture.createProposal([{ op: 'append_note', path: EMMA, text: 'And more.\n' }]);
    fixture.checkBox(note, 'Approve');
    await fixture.waitForState(note, 'applied');
    expect([statSync(fixture.getFilePath(EMMA)), fixture.readNote(EMMA)]).toMatchObject([
      { ino, mode },
      expect.stringMatching(/thoughts\.\nAnd more\.\n$/),
    ]);
  });

  test('a note with a higher errand_rev than the store overrides the stored fields', async () => {
    const { fixture, waitForProperties } = await startCookbookVault({ [EMMA]: 'Mine.\n' });
    await waitForProperties(EMMA, { title: 'Emma' });
    fixture.setProperties(EMMA, { errand_rev: 50, blurb: 'From after the backup.' });
    await waitUntil(async () => (await fixture.runJson('node', 'get', EMMA)).fields.blurb === 'From after the backup.');
    expect(await fixture.runJson('work', 'list')).toEqual([]);
  });

  test('a note with an unknown errand_id is reported instead of imported', async () => {
    const text = '---\nerrand_id: n-abcdefghjk\nfinished: true\n---\n';
    const { fixture } = await startCookbookVault({ 'Library/Other.md': text });
    await waitUntil(() => fixture.readNote('Errand/Home.md').includes('import it as a new Book'));
    expect([fixture.readNote('Library/Other.md'), await fixture.runJson('work', 'list')]).toEqual([text, []]);
  });

  test('ontology trace prints the cascade without committing it', async () => {
    const { fixture, cursor } = await createManualActionVault();
    expect((await fixture.runCli('ontology', 'trace', 'summarise-finished-book', 'Emma')).out).toMatch(
      /entered reading = "read"[^]*\n +start-work on[^]*entered work = "queued"/,
    );
    expect(await fixture.runJson('events', '--since', String(cursor))).toEqual([]);
  });

  test('ontology run commits the cascade', async () => {
    const { fixture, cursor } = await createManualActionVault();
    const follower = fixture.spawnCli(['events', '--since', String(cursor), '--follow']);
    await fixture.runJson('ontology', 'run', 'summarise-finished-book', 'Emma');
    await waitUntil(() => follower.out.includes('reading\t"read"'));
    expect(await fixture.runJson('node', 'query', 'Book', 'state=read')).toHaveLength(1);
  });

  test('ontology describe lists the fields of a supertag', async () => {
    const { fixture } = await createManualActionVault();
    const { fields } = await fixture.runJson('ontology', 'describe', 'Book');
    expect(fields.map(({ name }) => name)).toEqual(['title', 'finished', 'blurb']);
  });
});

describe('the loan example', () => {
  const LOAN = 'Loans/To the club.md';
  const NOTES = { [LOAN]: '---\nbook: "[[Emma]]"\nreturn_by: 2020-01-31\n---\n', [EMMA]: 'No properties yet.\n' };

  test('a ref resolves to a Book that is imported in the same scan', async () => {
    const { fixture, waitForProperties } = await startCookbookVault(NOTES);
    await waitForProperties(LOAN, { overdue: true, book: '[[Emma]]' });
    expect((await fixture.runJson('node', 'get', 'Loan:To the club')).fields.book).toBe(
      (await fixture.runJson('node', 'get', 'Book:Emma')).id,
    );
  });

  test('a loan with a past return_by date becomes overdue', async () => {
    const { waitForProperties } = await startCookbookVault(NOTES);
    await waitForProperties(LOAN, { overdue: true, return_by: '2020-01-31' });
  });
});

describe('the priority and extension examples', () => {
  let fixture;
  beforeAll(() => {
    fixture = new CliFixture({ [RULE_NOTE]: COOKBOOK, 'Note.md': 'one two three\n' });
    return startCookbookCompanion(fixture);
  });
  afterAll(() => fixture.close());

  test('a prompt that contains "urgent" gets priority 10', async () => {
    const { key } = await fixture.runJson('work', 'add', '--agent', 'counter', '--subject', 'Note', 'This is urgent');
    expect((await fixture.runJson('node', 'get', key)).fields.priority).toBe(10);
  });

  test("the extension's provider runs as an agent", async () => {
    expect(await fixture.runJson('work', 'wait', await fixture.addWork('counter', '--subject', 'Note'))).toMatchObject({
      summary: '3 words',
      proposal: { state: 'pending' },
    });
  });

  test("a rule can call the extension's kernel", async () => {
    expect((await fixture.runJson('node', 'set', 'Pitch', 'text=a b c d e f')).fields.too_long).toBe(true);
  });

  test('the cookbook passes ontology check --strict', async () => {
    expect(await fixture.runJson('ontology', 'check', '--strict')).toEqual({ errors: [], warnings: [] });
  });
});

describe('a rule note with an error', () => {
  const ERROR_MESSAGE = 'Unknown function sett!';

  async function introduceRuleError() {
    const { fixture } = await startCookbookVault();
    fixture.writeOldNote(RULE_NOTE, COOKBOOK.replace('(set! "priority" 10)', '(sett! "priority" 99)'));
    await waitUntil(() => fixture.readNote(RULE_NOTE).includes(ERROR_MESSAGE));
    return fixture;
  }

  test('is reported in Home.md with its line number', async () => {
    const fixture = await introduceRuleError();
    const lineNumber = COOKBOOK.split('\n').findIndex((line) => line.includes('(set! "priority" 10)')) + 1;
    await waitUntil(() => fixture.readNote('Errand/Home.md').includes(ERROR_MESSAGE));
    expect(fixture.readNote('Errand/Home.md')).toContain(`Cookbook.md:${lineNumber}:`);
  });

  test('keeps its last valid version active', async () => {
    const fixture = await introduceRuleError();
    const { key } = await fixture.runJson('work', 'add', '--agent', 'linker', 'urgent');
    expect((await fixture.runJson('node', 'get', key)).fields.priority).toBe(10);
  });

  test('loses the error message when it is corrected', async () => {
    const fixture = await introduceRuleError();
    fixture.editNote(RULE_NOTE, (text) => text.replace('sett!', 'set!'));
    await waitUntil(() => !fixture.readNote(RULE_NOTE).includes('Unknown function'));
    expect(fixture.readNote(RULE_NOTE)).toBe(COOKBOOK.replace('"priority" 10', '"priority" 99'));
  });
});
