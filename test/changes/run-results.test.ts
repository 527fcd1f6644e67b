import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';
import { APPEND, EDIT, NOTES } from './sample-notes';

describe('an edit during a run', () => {
  /** Runs an agent that proposes `commands`, and calls `editVault` while it is running. */
  async function editDuringRun(commands, editVault) {
    const fixture = createCliFixture(NOTES);
    const source = `writeSignal('started'); await waitForSignal('edited'); printResult('Done', ${JSON.stringify(commands)})`;
    await fixture.addScriptProvider('slow', source);
    await fixture.startCompanion();
    const key = await fixture.addWork('slow', '--max-attempts', '1');
    await fixture.waitForSignal('started');
    editVault(fixture);
    fixture.writeSignal('edited');
    return { fixture, work: (await fixture.runForEnvelope('work', 'wait', key)).data };
  }

  test.each([
    [EDIT, (fixture) => fixture.editNote('A.md', (text) => text.replace('two', 'zwei'))],
    [EDIT, (fixture) => rmSync(fixture.getFilePath('A.md'))],
    [{ op: 'move_note', path: 'A.md', to: 'C.md' }, (fixture) => fixture.writeNote('C.md', 'Mine')],
  ])('that invalidates %j gives a Conflict on approval, not a second run', async (command, editVault) => {
    const { fixture, work } = await editDuringRun([command, APPEND], editVault);
    expect(work).toMatchObject({ state: 'done', attempts: 1 });
    await fixture.runJson('proposal', 'approve', work.proposal.key);
    const conflictPath = await waitUntil(() => fixture.listNotes('Errand/Conflicts')[0]);
    expect(fixture.readNote(conflictPath)).toContain('changed while the agent was running');
  });

  test('of another note does not excuse an invalid command', async () => {
    const { fixture } = await editDuringRun([{ ...EDIT, old: 'absent' }], (fixture) =>
      fixture.writeNote('B.md', 'New'),
    );
    expect(fixture.openStore().queryFirst('WorkItem', {}).get('error')).toContain('was not found in A.md');
  });
});

describe('a result that contains the value of a secret variable', () => {
  const TEXT = 'Install lm-studio first.\n';

  async function runAgent() {
    const fixture = createCliFixture(NOTES);
    const [summary, commands] = [TEXT, [{ ...APPEND, text: TEXT }]].map((value) => JSON.stringify(value));
    const source = `writeSignal('history', JSON.stringify(readRequest())); printResult(${summary}, ${commands})`;
    await fixture.addScriptProvider('local', source, '--env', 'OPENAI_API_KEY=lm-studio');
    await fixture.startCompanion();
    return { fixture, work: await fixture.runJson('work', 'wait', await fixture.addWork('local')) };
  }

  test('is proposed exactly, with a warning', async () => {
    const { fixture, work } = await runAgent();
    expect((await fixture.runJson('proposal', 'show', work.proposal.key)).changes).toMatchObject([
      { diff: expect.stringContaining(TEXT.trim()), warnings: [expect.stringContaining('OPENAI_API_KEY')] },
    ]);
  });

  test('is redacted for display, and exact in the history that the agent receives', async () => {
    const { fixture, work } = await runAgent();
    await fixture.runJson('proposal', 'reject', work.proposal.key, '--feedback', 'Again');
    const [, history] = await fixture.waitForSignal('history', 2);
    expect([work.summary, history]).toEqual([
      expect.stringContaining('[redacted]'),
      expect.stringContaining('lm-studio'),
    ]);
  });
});

test('proposal show prints the current path of a renamed note', async () => {
  const fixture = createCliFixture(NOTES);
  await fixture.startCompanion();
  const { key } = await fixture.createProposal([EDIT]);
  renameSync(fixture.getFilePath('A.md'), fixture.getFilePath('C.md'));
  await waitUntil(async () => (await fixture.runCli('proposal', 'show', key)).out.includes('1. edit_note C.md'));
});
