import { describe, expect, test } from 'vitest';
import { setProperties } from '../../shared/markdown/frontmatter';
import { createProposalAndTask, createReplacer, editAndSync, saveAndSync, TASK_PATH, TASK_TEXT } from './scenarios';

describe('saving an old revision', () => {
  test('does not revert or reapply an applied proposal', async () => {
    const { fixture, proposalPath, approvedText } = await createProposalAndTask();
    const pendingText = fixture.readNote(proposalPath);
    for (const text of [approvedText, pendingText, approvedText]) await saveAndSync(fixture, proposalPath, text);
    expect([fixture.readNote('A.md'), fixture.readProperties(proposalPath).state]).toEqual(['One\nTwo\n', 'applied']);
  });

  test('does not reapply an undone proposal', async () => {
    const { fixture, proposalPath, approvedText } = await createProposalAndTask();
    const pendingText = fixture.readNote(proposalPath);
    await saveAndSync(fixture, proposalPath, approvedText);
    await fixture.triggerControl(proposalPath, 'undo');
    for (const text of [approvedText, setProperties(pendingText, { state: 'approved' })])
      await saveAndSync(fixture, proposalPath, text);
    expect([fixture.readNote('A.md'), fixture.readProperties(proposalPath).state]).toEqual(['One\n', 'undone']);
  });

  test('does not cancel or restart a retried task', async () => {
    const { fixture } = await createProposalAndTask();
    const cancelledText = setProperties(fixture.readNote(TASK_PATH), { cancel: true });
    await saveAndSync(fixture, TASK_PATH, cancelledText);
    await fixture.triggerControl(TASK_PATH, 'retry');
    for (const text of [cancelledText, TASK_TEXT]) await saveAndSync(fixture, TASK_PATH, text);
    expect([fixture.runs.length, fixture.readProperties(TASK_PATH).state]).toEqual([2, 'running']);
  });

  test.each([{ approve: true }, { state: 'approved' }])('with %j approves a pending proposal', async (properties) => {
    const { fixture, proposalPath } = await createProposalAndTask();
    const oldText = fixture.readNote(proposalPath);
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readProperties(proposalPath).errand_rev).toBe(2);
    await saveAndSync(fixture, proposalPath, setProperties(oldText, properties));
    expect(fixture.readNote('A.md')).toBe('One\nTwo\n');
  });

  test('keeps a word that another device added to the same revision', async () => {
    const { fixture } = await createProposalAndTask();
    await editAndSync(fixture, TASK_PATH, createReplacer('\nGo on', '\nGo on tomorrow'));
    const syncedText = fixture.readNote(TASK_PATH);
    await editAndSync(fixture, TASK_PATH, createReplacer('\nGo on', '\nGo on here'));
    await fixture.triggerControl(TASK_PATH, 'cancel');
    await saveAndSync(fixture, TASK_PATH, syncedText.replace('\nGo on', '\nGo on fast'));
    expect(fixture.readNote(TASK_PATH)).toMatch(/\nGo on (fast here|here fast) tomorrow\n/);
  });

  test('with an edited prompt merges it with the edits of newer revisions', async () => {
    const { fixture } = await createProposalAndTask();
    const oldText = fixture.readNote(TASK_PATH);
    await fixture.triggerControl(TASK_PATH, 'cancel');
    await editAndSync(fixture, TASK_PATH, createReplacer('\nGo on', '\nPlease. Go on'));
    await saveAndSync(fixture, TASK_PATH, oldText.replace('\nGo on', '\nGo on and'));
    await saveAndSync(fixture, TASK_PATH, oldText.replace('\nGo on', '\nGo on and on'));
    expect(fixture.readNote(TASK_PATH)).toContain('---\nPlease. Go on and on\n');
  });
});
