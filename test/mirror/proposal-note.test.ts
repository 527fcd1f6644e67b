import { describe, expect, test } from 'vitest';
import { splitNote } from '../../shared/markdown/frontmatter';
import {
  APPEND_COMMAND,
  CREATE_COMMAND,
  HOME_PATH,
  createPendingProposal,
  createReplacer,
  editAndSync,
  saveAndSync,
} from './scenarios';

const checkApprove = createReplacer('approve: false', 'approve: true');

function reverseProperties(text) {
  const { opening, yaml, closing, body } = splitNote(text);
  const properties = yaml.split(/^(?=\S)/m);
  return opening + properties.toReversed().join('') + closing + body;
}

describe('a proposal', () => {
  test.each([
    ...['True', 'yes', '"true"', 'true # fine'].map((value) => [
      value,
      createReplacer('approve: false', `approve: ${value}`),
    ]),
    ...['- [X] Approve', '* [x] Approve', '1. [x] approve', '- [x] Approve ✅ 2027-01-02 ^ab12'].map((line) => [
      line,
      createReplacer('- [ ] Approve', line),
    ]),
    ['a capitalized key', createReplacer('approve: false', 'Approve: true')],
    ['an additional capitalized key', createReplacer('reject: false', 'reject: false\nApprove: true')],
    ['state: Approved', createReplacer('state: pending', 'state: Approved')],
    ['a save with CRLF and a BOM', (text) => `\ufeff${checkApprove(text).replaceAll('\n', '\r\n')}`],
    ['a save with reordered keys', (text) => reverseProperties(checkApprove(text))],
    [
      'a save with reformatted lists',
      (text) => checkApprove(text).replace(':\n  - all', ': [all]').replaceAll('- [x]', '+ [x]'),
    ],
  ])('is approved by %s', async (_, editText) => {
    const { fixture, proposalPath } = await createPendingProposal();
    await editAndSync(fixture, proposalPath, editText);
    expect(fixture.readNote('A.md')).toBe('One\nTwo\n');
    expect(fixture.readProperties(proposalPath).state).toBe('applied');
    expect(fixture.readNote(proposalPath)).toMatch(/- \[ \] Undo\s+%% errand:end %%\s+$/);
    expect(fixture.readNote(proposalPath)).not.toMatch(/^approve: (?!false)|errand_problem/im);
  });

  test('is not approved by a partial save until the save completes', async () => {
    const { fixture, proposalPath, approvedText } = await createPendingProposal();
    for (const length of [0, 20, approvedText.indexOf('%%'), approvedText.indexOf('+ Two')]) {
      const partialText = approvedText.slice(0, length);
      fixture.writeNote(proposalPath, partialText);
      await fixture.advanceTime(500);
      expect([fixture.readNote('A.md'), fixture.readNote(proposalPath)]).toEqual(['One\n', partialText]);
    }
    await saveAndSync(fixture, proposalPath, approvedText);
    expect(fixture.readNote('A.md')).toBe('One\nTwo\n');
  });

  test.each([
    [
      'approve: false\nreject: false',
      'approve: true\nreject: true',
      'Conflicting controls are checked: approve and reject',
    ],
    [
      'state: pending\napprove: false\nreject: false',
      'state: approved\napprove: false\nreject: true',
      'Conflicting controls are checked: reject and approve',
    ],
    ['approve: false', 'approve: maybe', 'must be true or false'],
    ['state: pending', 'state: aproved', 'cannot be edited from "pending" to "aproved"'],
    ['approve: false', 'approve: true\nnote: a: b', 'Invalid frontmatter'],
    ['approve: false', 'approve: false\napprove: true', 'duplicate property "approve"'],
    ['---\nstate', '---js\nstate', 'must be between two lines that contain only'],
    ['---\nstate', '\n---\nstate', 'not at the start of this note'],
    ['- [ ] Approve', '<<<<<<< HEAD\n- [x] Approve\n=======\n- [ ] Approve\n>>>>>>> phone', 'merge conflict'],
  ])('with %j edited to %j reports a problem until the edit is reverted', async (from, to, message) => {
    const { fixture, proposalPath } = await createPendingProposal();
    fixture.editNote(proposalPath, createReplacer(from, to));
    await fixture.advanceTime(9000);
    expect(fixture.readNote(proposalPath)).toContain(to);
    expect(fixture.readNote(proposalPath)).toContain(message);
    expect(fixture.readNote(HOME_PATH)).toContain(message);
    expect(fixture.ontology.queryNodes('Proposal').map(({ state }) => state)).toEqual(['pending']);

    await editAndSync(fixture, proposalPath, createReplacer(to, from));
    expect(fixture.readNote(proposalPath) + fixture.readNote(HOME_PATH)).not.toContain(message);
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  });
});

describe('the checkbox status [-]', () => {
  test('does not approve a proposal', async () => {
    const { fixture, proposalPath } = await createPendingProposal();
    await editAndSync(fixture, proposalPath, createReplacer('[ ] Approve', '[-] Approve'));
    expect(fixture.readProperties(proposalPath).state).toBe('pending');
  });

  test('deselects a change', async () => {
    const { fixture, proposalPath } = await createPendingProposal({ commands: [CREATE_COMMAND, APPEND_COMMAND] });
    await editAndSync(fixture, proposalPath, createReplacer('[x] **1.', '[-] **1.'));
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
    expect(fixture.readUserFiles()).toEqual({ 'A.md': 'One\nTwo\n' });
  });
});

describe("a change's heading", () => {
  const notes = { 'In/A.md': 'One\n', 'Other.md': 'Other\n' };
  const appendCommand = { ...APPEND_COMMAND, path: 'In/A.md' };

  test.each([
    ['Create New.md', 'Create Renamed.md'],
    ['[[In/A|A]]', '[[Other]]'],
    ['[[In/A|A]]', '[[Missing]]'],
    ['[[In/A|A]]', '[[In/A|Other]]'],
    ['Append to', 'Trash'],
  ])('with %j edited to %j blocks approval until it is restored', async (from, to) => {
    const { fixture, proposalPath } = await createPendingProposal({ notes, commands: [CREATE_COMMAND, appendCommand] });
    await fixture.advanceTime();
    fixture.editNote(proposalPath, createReplacer(from, to));
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('pending');
    expect(fixture.readProperties(proposalPath).errand_problem).toContain('the heading of change');
    expect(fixture.hasFile(CREATE_COMMAND.path)).toBe(false);
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  });

  test.each([
    ['[[B]]', false],
    ['[[In/B|A]] ✅ 2027-01-02', false],
    ['[[In/B|B]]', true],
  ])('may link to a renamed note as %s (companion stopped: %s)', async (link, isStopped) => {
    const { fixture, proposalPath } = await createPendingProposal({ notes, commands: [appendCommand] });
    await fixture.advanceTime();
    if (isStopped) await fixture.stop();
    fixture.moveFile('In/A.md', 'In/B.md');
    fixture.editNote(proposalPath, (text) => text.replace('[[In/A|A]]', link).replace('[ ] Approve', '[x] Approve'));
    if (isStopped) await fixture.start();
    await fixture.advanceTime();
    expect(fixture.readProperties(proposalPath).state).toBe('applied');
    expect(fixture.readNote('In/B.md')).toBe('One\nTwo\n');
  });
});
