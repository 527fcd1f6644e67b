import { appendFileSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AccessPolicy } from '../../companion/access/access-policy';
import { prepareChanges } from '../../companion/changes/propose/prepare-changes';
import { createProposal, queryChanges } from '../../companion/changes/propose/proposal-store';
import { NoteIndex } from '../../companion/vault/note-index';
import { createCliFixture } from '../harness/cli-fixture';
import { FULL_ACCESS } from '../harness/mirror-fixture';

/** For a longer run: KILLS=1000 npm test -- changes/kills */
const KILL_COUNT = Number(process.env.KILLS ?? 8);
const SEED = Number(process.env.SEED ?? 20270102);
const STALL_TIMEOUT_MS = 60_000;
const PATHS = Array.from({ length: 24 }, (_, index) => `Note ${index}.md`);
const [OLD_LINE, NEW_LINE] = ['The original sentence.\n', 'The sentence that the agent proposed.\n'];

const killArbitrary = fc.record({
  writeCount: fc.integer({ min: 1, max: 14 }),
  delayMicroseconds: fc.integer({ min: 0, max: 3000 }),
  editedPaths: fc.subarray(PATHS, { minLength: 1, maxLength: 2 }),
  editsLatestNote: fc.boolean(),
  choice: fc.constantFrom('keep_mine', 'take_theirs'),
});

/** Takes proposals through approval, conflict resolution and undo, and checks the notes whenever no job is pending. */
class ProposalCycle {
  typedTexts = new Map(PATHS.map((path) => [path, '']));
  proposalId = null;

  constructor(fixture) {
    this.fixture = fixture;
    this.store = fixture.openStore();
  }

  countWrites() {
    return this.store.countNodes('Write', { where: { proposal: this.proposalId ?? 0, concluded: true } });
  }

  isBusy() {
    return this.store.runTransaction(() =>
      ['queued', 'running'].some((state) => this.store.countNodes('WorkItem', { where: { state } }) > 0),
    );
  }

  typeText(path, text) {
    appendFileSync(this.fixture.getFilePath(path), text);
    this.typedTexts.set(path, this.typedTexts.get(path) + text);
  }

  expectNotes(changedPaths) {
    expect(PATHS.map((path) => this.fixture.readNote(path))).toEqual(
      PATHS.map((path) => `${changedPaths.includes(path) ? NEW_LINE : OLD_LINE}${path}\n${this.typedTexts.get(path)}`),
    );
  }

  /** Takes the user's next step. Returns true if the last proposal has been fully reverted, and does nothing then. */
  advance(choice) {
    const { store } = this;
    const conflict = store.queryFirst('Conflict', { where: { state: 'open' } });
    const proposal = store.get(this.proposalId);
    if (conflict) {
      // A job that is killed in each of its attempts opens a Conflict without sides, and is not rolled back yet.
      if (conflict.get('kind') === 'apply' && conflict.get('sides')) this.expectNotes([]);
      store.setUserFields(conflict.id, { [conflict.get('kind') === 'apply' ? choice : 'take_theirs']: true });
    } else if (proposal?.state === 'applied') {
      const skippedNumbers = proposal.getList('skipped');
      const changes = queryChanges(store, proposal.id).filter(
        (change) => !skippedNumbers.includes(change.get('number')),
      );
      this.expectNotes(changes.map((change) => change.get('path')));
      store.setUserFields(proposal.id, { undo: true });
    } else {
      this.expectNotes([]);
      return true;
    }
    return false;
  }

  approveNewProposal() {
    const index = new NoteIndex(this.store, this.fixture.vault);
    const commands = PATHS.map((path) => ({ op: 'edit_note', path, old: OLD_LINE, new: NEW_LINE }));
    const changes = prepareChanges(commands, new AccessPolicy(FULL_ACCESS), index);
    this.proposalId = createProposal(this.store, index, changes, { agent: 'linker', summary: 'Edits' }).id;
    this.store.setUserFields(this.proposalId, { approve: true });
  }
}

/** Sets old modification times, so that no job waits for unsaved edits. */
function backdateNotes(fixture) {
  const time = new Date(Date.now() - 10_000);
  for (const path of PATHS) if (fixture.hasFile(path)) utimesSync(fixture.getFilePath(path), time, time);
}

test(
  `${KILL_COUNT} SIGKILLs during applies and undos, with edits before each restart, leave every write undoable`,
  { timeout: 120_000 + KILL_COUNT * 10_000 },
  async () => {
    const fixture = createCliFixture(Object.fromEntries(PATHS.map((path) => [path, `${OLD_LINE}${path}\n`])));
    await fixture.runJson('init');
    const cycle = new ProposalCycle(fixture);
    const kills = await fc.sample(fc.noBias(killArbitrary), { seed: SEED, numRuns: KILL_COUNT });

    for (const [
      killIndex,
      { writeCount, delayMicroseconds, editedPaths, editsLatestNote, choice },
    ] of kills.entries()) {
      const companion = fixture.spawnCli(['serve']);
      const deadline = Date.now() + STALL_TIMEOUT_MS;
      // A rollback lowers the count, so it is interrupted too.
      for (let observedCount = 0, lastCount = cycle.countWrites(); observedCount < writeCount; await sleep(2)) {
        expect(Date.now(), `progress before kill ${killIndex}: ${companion.err}`).toBeLessThan(deadline);
        const currentCount = cycle.countWrites();
        observedCount += Math.abs(currentCount - lastCount);
        lastCount = currentCount;
        if (cycle.isBusy()) continue;
        backdateNotes(fixture);
        if (cycle.advance(choice)) cycle.approveNewProposal();
        [observedCount, lastCount] = [0, cycle.countWrites()];
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMicroseconds / 1000);
      await companion.stop('SIGKILL');

      // The first unconcluded write is the one that the kill interrupted. Its note may be detached.
      const writes = cycle.store.queryNodes('Write', { where: { proposal: cycle.proposalId } });
      const latestPath = editsLatestNote && writes.find((write) => !write.get('concluded'))?.get('path');
      for (const path of latestPath ? [latestPath] : editedPaths) cycle.typeText(path, `typed${killIndex}\n`);
      backdateNotes(fixture);
      if (process.env.KILLS && (killIndex + 1) % 10 === 0) console.log(`${killIndex + 1} kills`);
    }

    await fixture.startCompanion();
    while (cycle.isBusy() || !cycle.advance('keep_mine')) await sleep(10);
  },
);
