import { describe, expect, test } from 'vitest';
import { parseNote } from '../../companion/mirror/codecs/parsed-note';
import { setProperties } from '../../shared/markdown/frontmatter';
import { CONTROLS, getAvailableControls, readControls } from '../../shared/notes/controls';
import { mergeInBothDirections, mergeVersions } from '../harness/merge';
import { createMirrorFixture } from '../harness/mirror-fixture';
import {
  APPEND_COMMAND,
  CREATE_COMMAND,
  createPendingProposal,
  createReplacer,
  readTrailingText,
  saveAndSync,
  TASK_PATH,
  TASK_TEXT,
} from './scenarios';

/** Returns `text` with `control` checked, once for each form that `text` offers. */
function checkInEachForm(text, { name, label, equivalentState }) {
  return [
    setProperties(text, { [name]: true }),
    setProperties(text, { [name]: 'yes' }),
    text.replace(`- [ ] ${label}`, `- [x] ${label}`),
    text.replace(`- [ ] ${label}`, `- [x] ${label} ✅ 2040-03-01`),
    equivalentState ? setProperties(text, { state: equivalentState }) : text,
  ].filter((checkedText) => checkedText !== text);
}

/** Returns one text for each state and set of displayed controls that a note of `kind` can have. */
async function recordNoteVersions(kind) {
  const fixture = await createMirrorFixture({ 'A.md': 'One\n', [TASK_PATH]: TASK_TEXT.replace('run: true\n', '') });
  const versions = new Map();
  const recordAfter = async (step) => {
    await step();
    for (const delayMs of [50, 50, 3000]) {
      await fixture.advanceTime(delayMs);
      for (const path of fixture.listNotes('Errand').filter((notePath) => notePath.endsWith('.md'))) {
        const { text, properties, body } = parseNote(fixture.readNote(path));
        if (properties.errand_kind === kind) versions.set(`${properties.state} ${body.regions.controls}`, text);
      }
    }
  };
  const check = (path, name) => recordAfter(() => fixture.setProperties(path, { [name]: true }));
  const createProposal = (path) => fixture.createProposal([{ op: 'edit_note', path, old: 'One', new: 'Two' }]);

  await recordAfter(() => undefined);
  await check(TASK_PATH, 'run');
  await check(TASK_PATH, 'cancel');
  await check(TASK_PATH, 'retry');
  await recordAfter(() => fixture.runs.at(-1).fail('Not signed in.'));
  await check(TASK_PATH, 'retry');
  await recordAfter(() => fixture.runs.at(-1).finish('Done', [APPEND_COMMAND, CREATE_COMMAND]));
  const [proposalPath] = fixture.listNotes('Errand/Proposals');
  await recordAfter(() => {
    fixture.writeNote('A.md', 'One\n');
    fixture.setProperties(proposalPath, { approve: true });
  });
  await check(proposalPath, 'undo');
  const conflictingPath = await createProposal('A.md');
  fixture.writeNote('A.md', 'Other\n');
  await check(conflictingPath, 'approve');
  await check(fixture.listNotes('Errand/Conflicts')[0], 'keep_mine');
  // These states differ from a recorded one only in `state`.
  const [from, to] = kind === 'work' ? ['running', 'queued'] : ['rejected', 'superseded'];
  const texts = [...versions.values()];
  return [...new Set([...texts, ...texts.map(createReplacer(`state: ${from}`, `state: ${to}`))])];
}

/** Returns the names of the controls that `text` checks. An invalid note checks none, because it is ignored. */
function listCheckedControls(kind, text, renderedStates) {
  let note;
  try {
    note = parseNote(text);
  } catch {
    return [];
  }
  const { state } = note.properties;
  return [
    ...readControls(kind, note.properties, note.body.regions.controls ?? '').checked,
    ...CONTROLS[kind].filter(
      ({ equivalentState }) => state && equivalentState === state && !renderedStates.includes(state),
    ),
  ].map(({ name }) => name);
}

/**
 * Returns `base` as format 1 wrote it, with only the available controls, and `remote` as it is then written over it, with
 * the other properties appended. The pair is not shifted, because its controls are not adjacent. Returns no pair if `remote` has an initial state, which cannot follow another one.
 */
function createUpgradePair(kind, base, remote) {
  if (['draft', 'pending', 'open'].includes(remote.properties.state)) return [];
  const names = CONTROLS[kind].filter(({ states }) => !states.includes(base.properties.state)).map(({ name }) => name);
  const setAll = (text, value) => setProperties(text, Object.fromEntries(names.map((name) => [name, value])));
  const baseText = setAll(base.text.replace(/^%% \[ \].*\n/gm, ''), undefined);
  return [[parseNote(baseText), parseNote(setAll(setAll(remote.text, undefined), false)), [0]]];
}

/** Inserts `length` characters into the frontmatter of `text` before the controls, which moves all of them. */
function shiftNote(text, length) {
  return length > 0 ? text.replace('---\n', `---\n#${'~'.repeat(length)}\n`) : text;
}

/** diff-match-patch searches within 500 characters, so the shifts cover that distance. */
const SHIFT_STEP = Number(process.env.ERRAND_SHIFT_STEP ?? 470);
const SHIFTS = Array.from({ length: 600 / SHIFT_STEP + 1 }, (_, index) => index * SHIFT_STEP);

test.each([
  ['work', 6],
  ['proposal', 7],
  ['conflict', 2],
])(
  'no merge of two states of a %s note checks another control',
  { timeout: SHIFTS.length * 45_000 },
  async (kind, stateCount) => {
    const versions = (await recordNoteVersions(kind)).map(parseNote);
    expect(new Set(versions.map(({ properties }) => properties.state)).size).toBe(stateCount);
    const versionPairs = versions.flatMap((base) =>
      versions.flatMap((remote) => [[base, remote, SHIFTS], ...createUpgradePair(kind, base, remote)]),
    );
    const failures = [];
    for (const [base, remote, shifts] of versionPairs)
      for (const control of getAvailableControls(kind, base.properties.state))
        for (const checkedText of checkInEachForm(base.text, control))
          for (const shift of new Set(shifts.flatMap((length) => [length, -length]))) {
            const mergedTexts = mergeInBothDirections(
              shiftNote(base.text, -shift),
              shiftNote(checkedText, -shift),
              shiftNote(remote.text, shift),
            );
            const states = [base.properties.state, remote.properties.state];
            for (const text of mergedTexts)
              if (listCheckedControls(kind, text, states).some((name) => name !== control.name))
                failures.push({ control: control.name, states, shift, text });
          }
    expect(failures.slice(0, 3)).toEqual([]);
  },
);

describe.each([0, 1])('a merge in direction %i', (direction) => {
  /** Saves the merge of each form of `control`, checked in `baseText`, with the current text of `path`. */
  async function mergeEachForm(fixture, path, baseText, control, assertResult) {
    for (const checkedText of checkInEachForm(baseText, control)) {
      await saveAndSync(fixture, path, mergeInBothDirections(baseText, checkedText, fixture.readNote(path))[direction]);
      assertResult();
      expect(readTrailingText(fixture, path)).toBe('');
    }
  }

  test.each(['approve', 'reject'])('of %s with an applied proposal does not undo it', async (name) => {
    const { fixture, proposalPath } = await createPendingProposal();
    const pendingText = fixture.readNote(proposalPath);
    await fixture.triggerControl(proposalPath, 'approve');
    const control = CONTROLS.proposal.find((candidate) => candidate.name === name);
    await mergeEachForm(fixture, proposalPath, pendingText, control, () =>
      expect([fixture.readNote('A.md'), fixture.readProperties(proposalPath).state]).toEqual(['One\nTwo\n', 'applied']),
    );
    expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
  });

  test.each([
    ['failed', 'fail'],
    ['done', 'finish'],
  ])('of cancel with %s work does not run it again', async (state, method) => {
    const fixture = await createMirrorFixture({ [TASK_PATH]: TASK_TEXT });
    const runningText = fixture.readNote(TASK_PATH);
    fixture.runs[0][method]('Ended');
    await fixture.advanceTime();
    await mergeEachForm(fixture, TASK_PATH, runningText, CONTROLS.work[1], () =>
      expect([fixture.runs.length, fixture.readProperties(TASK_PATH).state]).toEqual([1, state]),
    );
  });
});

test.each(['tru', '', '0', '99'])('a merge that sets errand_rev to %j does not repeat an approval', async (value) => {
  const { fixture, proposalPath, approvedText } = await createPendingProposal();
  await saveAndSync(fixture, proposalPath, approvedText);
  await fixture.triggerControl(proposalPath, 'undo');
  await saveAndSync(fixture, proposalPath, approvedText.replace(/errand_rev: .*/, `errand_rev: ${value}`));
  expect(fixture.readNote('A.md')).toBe('One\n');
});

describe('a selection that is merged with a rewritten pending proposal', () => {
  const commands = [1, 2, 3].map((number) => ({ ...CREATE_COMMAND, path: `New ${number}.md` }));

  /** Unchecks change 4 and approves on the first revision, after a rename that lengthens a path by `nameLength`. */
  async function mergeSelection(nameLength) {
    const { fixture, proposalPath, approvedText } = await createPendingProposal({
      commands: [APPEND_COMMAND, APPEND_COMMAND, ...commands],
    });
    const baseText = fixture.readNote(proposalPath);
    await fixture.advanceTime();
    fixture.moveFile('A.md', `${'A'.repeat(nameLength + 1)}.md`);
    await fixture.advanceTime();
    const localText = approvedText.replace('[x] **4.', '[ ] **4.');
    await saveAndSync(fixture, proposalPath, mergeVersions(baseText, localText, fixture.readNote(proposalPath)));
    return { fixture, proposalPath };
  }

  test('is applied if the checkboxes moved by a few characters', async () => {
    const { fixture } = await mergeSelection(5);
    expect(commands.map(({ path }) => fixture.hasFile(path))).toEqual([true, false, true]);
  });

  test.each([25, 100, 230])('needs a second approval if a path grew by %i characters', async (nameLength) => {
    const { fixture, proposalPath } = await mergeSelection(nameLength);
    expect(fixture.readProperties(proposalPath)).toMatchObject({
      state: 'pending',
      errand_problem: expect.stringContaining('Review the checkboxes'),
    });
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  });
});
