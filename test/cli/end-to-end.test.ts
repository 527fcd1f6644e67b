import { renameSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitForExit, waitUntil } from '../harness/wait';

const DIARY = '\ufeff---\r\nid: 007 # mine\r\n---\r\nThe garlic is up.\r\nNo newline at the end';
const NOTES = { 'Diary.md': DIARY, 'Plants/Garlic.md': 'Allium sativum.\n' };
const TASK = 'Errand/Work/Link the diary.md';
const EDIT = { op: 'edit_note', path: 'Diary.md', old: 'is up', new: 'is tall' };

describe('proposals', () => {
  test('the linker proposal for a work note is applied and undone without changing any other byte', async () => {
    const fixture = createCliFixture(NOTES);
    await fixture.runJson('init');
    await fixture.startCompanion();
    const { ino } = statSync(fixture.getFilePath('Diary.md'));
    fixture.writeNote(
      TASK,
      '---\nagent: linker # the built-in one\nsubject: "[[Diary]]"\nmood: fine\nrun: true\n---\nLink it, please.\n',
    );

    await fixture.waitForState(TASK, 'done');
    expect(fixture.readNote(TASK)).toMatch(
      /^---\nagent: linker # the built-in one\nsubject: "\[\[Diary]]"\nmood: fine\n[^]*\n---\nLink it, please\.\n/,
    );
    const proposal = fixture.getLinkedPath(TASK, 'errand_proposal');
    await waitUntil(() => fixture.hasFile(proposal));
    expect(fixture.readNote(proposal)).toContain('- The garlic is up.\n+ The [[Garlic|garlic]] is up.');
    expect(fixture.readNote('Diary.md')).toBe(DIARY);

    fixture.setProperties(proposal, { approve: true });
    await fixture.waitForState(proposal, 'applied');
    expect(fixture.readNote('Diary.md')).toBe(DIARY.replace('garlic', '[[Garlic|garlic]]'));

    fixture.checkBox(proposal, 'Undo');
    await fixture.waitForState(proposal, 'undone');
    expect(fixture.readNote('Diary.md')).toBe(DIARY);
    expect(statSync(fixture.getFilePath('Diary.md')).ino).toBe(ino);
    expect(fixture.readNote(proposal)).not.toContain('- [ ]');
  });

  test('undo reverts every command of an applied proposal', async () => {
    const fixture = createCliFixture(NOTES);
    await fixture.startCompanion();
    const { key, note } = await fixture.createProposal([
      { op: 'create_note', path: 'New/Deep/Idea.md', content: 'An idea' },
      { op: 'append_note', path: 'Diary.md', text: 'More\nlines\n' },
      EDIT,
    ]);
    await fixture.runJson('proposal', 'approve', key);
    await fixture.waitForState(note, 'applied');
    expect(fixture.readNote('New/Deep/Idea.md')).toBe('An idea');
    expect(fixture.readNote('Diary.md')).toBe(`${DIARY.replace('is up', 'is tall')}\r\nMore\r\nlines\r\n`);

    await fixture.runJson('proposal', 'undo', key);
    await fixture.waitForState(note, 'undone');
    expect([fixture.hasFile('New'), fixture.readNote('Diary.md')]).toEqual([false, DIARY]);
  });

  test('a rejected proposal cannot be approved', async () => {
    const fixture = createCliFixture(NOTES);
    await fixture.startCompanion();
    const { key, note } = await fixture.createProposal([EDIT]);
    fixture.setProperties(note, { reject: true });
    await fixture.waitForState(note, 'rejected');
    expect((await fixture.runForEnvelope('proposal', 'approve', key)).error.message).toContain('its state is rejected');
    expect(fixture.readNote('Diary.md')).toBe(DIARY);
  });

  test('an approval made while the companion is stopped is applied when it starts', async () => {
    const fixture = createCliFixture(NOTES);
    const companion = await fixture.startCompanion();
    const { note } = await fixture.createProposal([EDIT]);
    await companion.stop();
    fixture.checkBox(note, 'Approve');
    expect((await fixture.runCli('serve', '--until-idle')).code).toBe(0);
    expect(fixture.readNote('Diary.md')).toContain('is tall');
    expect(fixture.readProperties(note).state).toBe('applied');
  });
});

describe('work items', () => {
  test('output is streamed to the transcript and to --follow while the agent runs', async () => {
    const fixture = createCliFixture(NOTES);
    await fixture.addScriptProvider(
      'printer',
      `console.log('first line'); await waitForSignal('go'); console.error('a warning'); printResult('Final summary')`,
    );
    await fixture.startCompanion();
    const key = await fixture.addWork('printer');
    const follower = fixture.spawnCli(['agent', 'messages', key, '--follow']);
    await waitUntil(() => follower.out.includes('first line'));
    const transcript = await waitUntil(() =>
      fixture.listNotes('Errand/Transcripts').find((path) => fixture.readNote(path).includes('first line')),
    );

    fixture.writeSignal('go');
    expect(await follower.closed).toBe(0);
    await waitUntil(() => fixture.readNote(transcript).includes('Final summary'));
    const messages = await fixture.runJson('agent', 'messages', key);
    expect(messages.map(({ seq }) => seq)).toEqual([1, 2, 3]);
    expect(messages).toContainEqual({ seq: expect.any(Number), stream: 'stderr', kind: 'text', text: 'a warning' });
  });

  test.each([
    ['the checkbox', (fixture, note) => fixture.checkBox(note, 'Cancel')],
    ['the property', (fixture, note) => fixture.setProperties(note, { cancel: true })],
    ['the command', (fixture, note, key) => fixture.runJson('work', 'cancel', key)],
  ])('%s cancels a running agent', async (_, cancelWork) => {
    const fixture = createCliFixture();
    await fixture.addScriptProvider('slow', `writeSignal('pid', process.pid); keepAlive()`);
    await fixture.startCompanion();
    const key = await fixture.addWork('slow');
    const [pid] = await fixture.waitForSignal('pid');
    const note = await waitUntil(() => fixture.listNotes('Errand/Work')[0]);
    await fixture.waitForState(note, 'running');
    await cancelWork(fixture, note, key);
    await waitForExit(pid);
    await fixture.waitForState(note, 'cancelled');
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({
      state: 'cancelled',
      error: null,
      proposal: null,
    });
  });

  test('the agent receives its task as JSON on stdin', async () => {
    const fixture = createCliFixture({ ...NOTES, 'Errand/Agents/Scribe.md': '---\nprovider: echo\n---\nBe brief.\n' });
    await fixture.addScriptProvider('echo', 'printResult(JSON.stringify(readRequest()))');
    const key = await fixture.addWork('scribe', '--subject', 'Diary');
    await fixture.runCli('serve', '--until-idle');
    expect(JSON.parse((await fixture.runJson('work', 'show', key)).summary)).toEqual({
      key,
      run: expect.any(String),
      attempt: 1,
      prompt: 'Do the thing',
      instructions: 'Be brief.',
      subject: 'Diary.md',
      subjects: ['Diary.md'],
      vault: fixture.vault,
      now: expect.stringMatching(/^\d{4}-.*[+-]\d\d:\d\d$/),
      last_success: null,
    });
  });

  test('the subject of a queued item follows a rename', async () => {
    const fixture = createCliFixture(NOTES);
    await fixture.addScriptProvider('echo', 'printResult(JSON.stringify(readRequest()))');
    const key = await fixture.addWork('echo', '--subject', 'Diary', '--at', '+1h');
    await fixture.startCompanion();
    renameSync(fixture.getFilePath('Diary.md'), fixture.getFilePath('Plants/Log.md'));
    const note = await waitUntil(() => fixture.listNotes('Errand/Work')[0]);
    const store = fixture.openStore();
    await waitUntil(() => store.findByKey('Note', 'Plants/Log.md'));
    await fixture.runJson('work', 'cancel', key);
    await fixture.runJson('work', 'retry', key);

    expect(JSON.parse((await fixture.runJson('work', 'wait', key)).summary)).toMatchObject({
      attempt: 1,
      subject: 'Plants/Log.md',
      subjects: ['Plants/Log.md'],
    });
    expect((await fixture.waitForState(note, 'done')).subject).toBe('[[Plants/Log]]');
  });

  test('a work note stays a draft until Run is checked', async () => {
    const fixture = createCliFixture({ [TASK]: '---\nagent: echo\n---\nHalf a thou' });
    await fixture.addScriptProvider('echo', 'printResult(readRequest().prompt)');
    await fixture.startCompanion();
    await fixture.waitForState(TASK, 'draft');
    fixture.editNote(TASK, (text) => text.replace('thou', 'thought, now whole').replace('- [ ] Run', '- [x] Run'));
    await fixture.waitForState(TASK, 'done');
    expect(await fixture.runJson('work', 'list')).toMatchObject([
      { summary: 'Half a thought, now whole', note: TASK, attempts: 1 },
    ]);
  });
});
