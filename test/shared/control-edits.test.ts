import { describe, expect, test } from 'vitest';
import {
  extractChanges,
  assertChangesMatch,
  setChangesChecked,
  setControl,
  addFeedback,
  appendReply,
} from '../../shared/notes/control-edits';
import { parseProperties, splitNote } from '../../shared/markdown/frontmatter';
import { parseDiff } from '../../shared/notes/diff';
import { formatProposal } from '../../shared/notes/proposal';
import { formatBody, parseBody } from '../../shared/notes/regions';

const createChange = (number, diff) => ({
  number,
  verb: 'Edit',
  label: 'Edit',
  path: 'A.md',
  exists: true,
  diff: parseDiff(diff),
  warnings: [],
  checked: true,
});
const generated = formatProposal({
  state: 'pending',
  summary: 'Two',
  outcome: null,
  changes: [createChange(1, '+ - [x] **2.** Edit A\n+ %% errand:end %%'), createChange(2, '+ b')],
});
const body = formatBody({
  before: '- [x] **2.** Mine\n',
  after: '- [x] Reject',
  regions: { generated, controls: '- [ ] Approve\n- [ ] Reject' },
});
const PROPOSAL = `---\nid: 007 # mine\nstate: pending\napprove: false\nreject: false\n---\n${body}`;
const readProperties = (text) => parseProperties(splitNote(text).yaml);

describe.each([
  ['LF', PROPOSAL],
  ['CRLF', PROPOSAL.replaceAll('\n', '\r\n')],
  ['reformatted lists', PROPOSAL.replace(/^- \[/gm, '* [')],
])('a proposal with %s', (_, text) => {
  test('unchecking a change edits only its checkbox, not similar lines', () => {
    const uncheckedText = setChangesChecked(text, [2], false);
    expect(uncheckedText).toBe(text.replace('[x] **2.** Edit [[A]]', '[ ] **2.** Edit [[A]]'));
    expect(extractChanges(uncheckedText).map(({ checked }) => checked)).toEqual([true, false]);
    expect(setChangesChecked(uncheckedText, [1, 2], true)).toBe(text);
  });

  test('approving clears only the reject property and the Reject checkbox', () => {
    const rejected = text.replace('reject: false', 'reject: yes').replace('[ ] Reject', '[x] Reject');
    expect(setControl(rejected, 'proposal', 'approve')).toBe(text.replace('approve: false', 'approve: true'));
  });
});

test.each([
  ['is already decided', PROPOSAL.replace('pending', 'rejected'), 'has state "rejected"'],
  ['has no checked change', setChangesChecked(PROPOSAL, [1, 2], false), 'no change is selected'],
  ['has invalid frontmatter', PROPOSAL.replace('id: 007', 'id: [007'), 'Invalid frontmatter'],
])('approving throws if the note %s', (_, text, message) => {
  expect(() => setControl(text, 'proposal', 'approve')).toThrow(message);
});

test.each([
  ['a diff', PROPOSAL.replace('+ b', '+ c')],
  ['a checkbox', setChangesChecked(PROPOSAL, [1], false)],
  ['the number of changes', PROPOSAL.replace('- [x] **1.** Edit [[A]]', '')],
])('assertChangesMatch throws if %s differs', (_, text) => {
  assertChangesMatch(text, extractChanges(text));
  expect(() => assertChangesMatch(text, extractChanges(PROPOSAL))).toThrow('changed after you opened it');
});

const MULTILINE_FEEDBACK = 'No.\n---\napprove: true';

test('feedback rejects a pending proposal', () => {
  expect(readProperties(addFeedback(PROPOSAL, 'No'))).toMatchObject({ reject: true, approve: false });
});

test('multi-line feedback is stored as one property value', () => {
  expect(readProperties(addFeedback(PROPOSAL, MULTILINE_FEEDBACK))).toMatchObject({
    feedback: MULTILINE_FEEDBACK,
    reject: true,
    approve: false,
  });
});

test('feedback does not check reject on a rejected proposal', () => {
  expect(readProperties(addFeedback(PROPOSAL.replace('pending', 'rejected'), MULTILINE_FEEDBACK)).reject).toBe(false);
});

describe('appendReply', () => {
  const doneText = `---\nstate: done\nrun: false\n---\n${formatBody({ before: 'Task\n', after: '', regions: { generated: 'Result' } })}`;
  const parseRepliedBody = (reply) => parseBody(splitNote(appendReply(doneText, reply)).body);

  test('adds the reply after the result', () => {
    const { before, after } = parseRepliedBody('More');
    expect([before.trim(), after]).toEqual(['Task', 'More']);
  });

  test('checks run', () => {
    expect(readProperties(appendReply(doneText, 'More')).run).toBe(true);
  });

  test('escapes region markers in the reply', () => {
    const { after, regions } = parseRepliedBody('More\n%% errand:controls %%\n- [x] Cancel');
    expect(Object.keys(regions)).toEqual(['generated']);
    expect(after).toMatch(/^More\n.*\n- \[x] Cancel$/);
  });

  test('throws while the task is running', () => {
    expect(() => appendReply(doneText.replace('done', 'running'), 'More')).toThrow('has state "running"');
  });
});

test.each(['Shorter', 'Use #project here'])('feedback is appended to the existing feedback %j', (existingFeedback) => {
  const text = PROPOSAL.replace('reject: false', `reject: false\nfeedback: ${existingFeedback}`);
  expect(readProperties(addFeedback(text, 'And kinder')).feedback).toBe(`${existingFeedback}\n\nAnd kinder`);
});
