import * as fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MIRROR } from '../../companion/ontology/ontology';
import { isConflictCopy } from '../../companion/vault/copy-names';
import { MirrorFixture } from '../harness/mirror-fixture';
import { actionArbitrary, ACTIONS } from './model-actions';
import { UserModel } from './model-user';

const SEQUENCE_COUNT = Number(process.env.ERRAND_SEQUENCES ?? 60);
const SEED = Number(process.env.ERRAND_SEED ?? 1);

/** Asserts that no diary text is lost, and that no control fires unless the user checked it. */
function expectSafetyInvariants(user) {
  const { fixture } = user;
  const diary = fixture.readNote(user.diaryPath);
  for (const token of user.diaryTokens) expect(diary).toContain(token);
  for (const proposal of fixture.ontology.queryNodes('Proposal')) {
    const [token] = /agent\d+x/.exec(
      fixture.ontology.queryFirst('Change', { where: { proposal: proposal.id } }).get('step'),
    );
    const id = proposal.get(MIRROR.id);
    user.tokensByProposal.set(proposal.id, token);
    const occurrenceCount = diary.split(token).length - 1;
    expect(occurrenceCount).toBeLessThanOrEqual(Math.min(1, user.countChecks('approve', 'id', id)));
    if (proposal.state === 'undone') expect(user.countChecks('undo', 'id', id)).toBeGreaterThan(0);
    if (proposal.state === 'rejected') expect(user.countChecks('reject', 'id', id)).toBeGreaterThan(0);
  }
  for (const work of fixture.ontology.queryNodes('WorkItem', { where: { state: 'cancelled' } }))
    expect(user.countChecks('cancel', 'task', /task\d+x/.exec(work.get('prompt'))[0])).toBeGreaterThan(0);
  const replies = fixture.ontology.queryNodes('Reply');
  expect(replies.length).toBeLessThanOrEqual(user.checkedControls.filter(({ control }) => control === 'run').length);
}

/** Asserts that the notes agree with the store, that no typed text is lost, and that every run was requested. */
function expectConvergence(user) {
  const { fixture } = user;
  const diary = fixture.readNote(user.diaryPath);
  for (const [id, token] of user.tokensByProposal) {
    const { state } = fixture.ontology.requireNode(id);
    expect([token, diary.includes(token)]).toEqual([token, state === 'applied']);
    expect(fixture.readProperties(fixture.getNotePath(id)).state).toBe(state);
  }
  const noteTexts = fixture.listNotes('Errand').map((path) => fixture.readNote(path));
  for (const token of user.remarks) expect(noteTexts.join('\n')).toContain(token);
  const copyTexts = fixture
    .listNotes('Errand')
    .filter(isConflictCopy)
    .map((path) => fixture.readNote(path));
  for (const text of copyTexts) expect(text).toContain('errand_ignored: true');
  const workPaths = fixture.listNotes('Errand/Work').filter((path) => !isConflictCopy(path));
  const items = fixture.ontology.queryNodes('WorkItem', { where: { handler: 'agent' } });
  expect(workPaths).toHaveLength(user.tokensByTask.size);
  for (const [task, tokens] of user.tokensByTask) {
    const path = workPaths.find((workPath) => fixture.readNote(workPath).includes(task));
    for (const token of tokens) expect([fixture.readNote(path), ...copyTexts].join('\n')).toContain(token);
    const taskItems = items.filter((item) => item.get('prompt').includes(task));
    expect(taskItems.map(({ state }) => state)).toEqual([fixture.readProperties(path).state]);
    const requestCount = user.countChecks('run', 'task', task) + user.countChecks('retry', 'task', task);
    const endedRuns = fixture.runs.filter(({ prompt, hasResult }) => hasResult && prompt.includes(task));
    expect(endedRuns.length).toBeLessThanOrEqual(requestCount);
  }
}

/** Asserts that a further scan changes neither the vault nor the store. */
async function expectIdleMirror(fixture) {
  const [signatures, cursor] = [fixture.readFileSignatures(), fixture.ontology.getCursor()];
  await fixture.advanceTime(11_000);
  expect(fixture.readFileSignatures()).toEqual(signatures);
  expect(fixture.ontology.getCursor()).toBe(cursor);
  expect(fixture.mirror.isIdle()).toBe(true);
  expect(fs.readdirSync(fixture.getFilePath('Errand/.staging'))).toEqual(['.gitignore']);
}

test(
  'the invariants hold for random sequences of edits, stale saves, merges, conflict copies, runs and restarts',
  { timeout: 90_000 + SEQUENCE_COUNT * 1000 },
  async () => {
    const reachedStates = new Set();
    const runSequence = async (actions) => {
      const fixture = new MirrorFixture({ 'Diary.md': 'first\n' });
      try {
        const user = new UserModel(await fixture.start());
        for (const [name, choice, flag] of [['createTask', 1, false], ...actions]) {
          await ACTIONS[name](user, choice, flag);
          user.recordCurrentVersions();
          expectSafetyInvariants(user);
        }
        await fixture.advanceTime(12_000);
        expectSafetyInvariants(user);
        expectConvergence(user);
        await expectIdleMirror(fixture);
        for (const tag of ['Proposal', 'WorkItem'])
          for (const { state } of fixture.ontology.queryNodes(tag)) reachedStates.add(state);
      } finally {
        await fixture.close();
      }
    };
    await fc.assert(fc.property(fc.array(actionArbitrary, { minLength: 1, maxLength: 24, size: 'max' }), runSequence), {
      numRuns: SEQUENCE_COUNT,
      seed: SEED,
    });
    expect([...reachedStates]).toEqual(expect.arrayContaining(['applied', 'rejected', 'cancelled', 'failed']));
  },
);
