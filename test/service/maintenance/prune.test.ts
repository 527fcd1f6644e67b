import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture, createCliFixture } from '../../harness/cli-fixture';
import { waitUntil } from '../../harness/wait';
import { addFakeClaude, runOneAttempt } from '../../providers/fake-cli';

const APPEND_COMMANDS = [{ op: 'append_note', path: 'Note.md', text: 'two\n' }];
const USER_WORK_NOTE = 'Errand/Work/Mine.md';

describe('errand prune', () => {
  let fixture, pendingProposal, userTextPaths, remainingWork;
  let longRetentionResult, dryRunResult, pruneOutput, pathsBeforeDryRun, pathsAfterDryRun;

  beforeAll(async () => {
    fixture = new CliFixture({ 'Note.md': 'one\n' });
    await fixture.addScriptProvider('printer', `console.log('a [line]'); printResult('Summary # text')`);
    const companion = await fixture.startCompanion();
    const appliedProposal = await fixture.createProposal(APPEND_COMMANDS);
    const annotatedProposal = await fixture.createProposal(APPEND_COMMANDS);
    pendingProposal = await fixture.createProposal(APPEND_COMMANDS);
    for (const { note } of [appliedProposal, annotatedProposal]) {
      fixture.checkBox(note, 'Approve');
      await fixture.waitForState(note, 'applied');
    }
    fixture.editNote(annotatedProposal.note, (text) => `${text}\nWorth remembering.\n`);
    const { key } = await fixture.runJson('work', 'wait', await fixture.addWork('printer'));
    fixture.writeNote(USER_WORK_NOTE, '---\nagent: printer\nrun: true\n---\nMy own prompt.\n');
    await fixture.waitForState(USER_WORK_NOTE, 'done');
    await companion.stop();
    const transcriptPath = (await fixture.runJson('work', 'show', key)).runs[0].note;
    fixture.editNote(transcriptPath, (text) => `${text}My remark.\n`);
    userTextPaths = [annotatedProposal.note, transcriptPath, USER_WORK_NOTE];

    pathsBeforeDryRun = fixture.listNotes('Errand');
    longRetentionResult = await fixture.runJson('prune', '--older-than', '90d');
    dryRunResult = await fixture.runJson('prune', '--older-than', '0s', '--dry-run');
    pathsAfterDryRun = fixture.listNotes('Errand');
    pruneOutput = (await fixture.runCli('prune', '--older-than', '0s')).out;
    remainingWork = await fixture.runJson('work', 'list');
    await fixture.runCli('serve', '--until-idle');
  });
  afterAll(() => fixture.close());

  test('keeps work that is newer than --older-than', () => {
    expect(longRetentionResult).toMatchObject({ work: 0, removed_notes: [] });
  });

  test('removes no note with --dry-run', () => {
    expect(pathsAfterDryRun).toEqual(pathsBeforeDryRun);
  });

  test('lists the notes that contain user text as spared', () => {
    expect(dryRunResult.spared_notes.toSorted()).toEqual(userTextPaths);
  });

  test('reports how many proposals can no longer be undone', () => {
    expect(pruneOutput).toContain('2 applied proposals can no longer be undone');
  });

  test('keeps only the work that has a pending proposal', () => {
    expect(remainingWork.map(({ proposal }) => proposal?.key)).toEqual([pendingProposal.key]);
  });

  test('removes the notes of pruned work unless they contain user text', () => {
    const [{ note, runs }] = remainingWork;
    expect(fixture.listNotes('Errand')).toEqual(
      ['Errand/Home.md', note, runs[0].note, pendingProposal.note, ...userTextPaths].sort(),
    );
  });

  test('removes the messages of pruned runs', () => {
    expect(fixture.openStore().countNodes('AgentMessage')).toBe(1);
  });

  test('does not revert applied changes', () => {
    expect(fixture.readNote('Note.md')).toBe('one\ntwo\ntwo\n');
  });
});

test('errand prune removes an unedited transcript whose run reported tokens and a cost', async () => {
  const fixture = createCliFixture();
  await addFakeClaude(
    fixture,
    `await connectMcp(server);
     exitWithResult('Done', { total_cost_usd: 0.0123, modelUsage: { opus: { inputTokens: 1200, outputTokens: 34 } } })`,
  );
  const companion = await fixture.startCompanion();
  await runOneAttempt(fixture, 'claude');
  const transcriptPath = await waitUntil(() => fixture.listNotes('Errand/Transcripts')[0]);
  await waitUntil(() => fixture.readNote(transcriptPath).includes('Finished'));
  await companion.stop();
  expect(fixture.readNote(transcriptPath)).toContain('1,234 tokens · $0.0123');

  expect(await fixture.runJson('prune', '--older-than', '0s')).toMatchObject({
    removed_notes: expect.arrayContaining([transcriptPath]),
    spared_notes: [],
  });
  expect(fixture.hasFile(transcriptPath)).toBe(false);
});
