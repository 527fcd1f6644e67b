import { expect, test } from 'vitest';
import { HOME_PATH, createPendingProposal, createReplacer, editAndSync, readTrailingText } from './scenarios';

test('user text is preserved in every part of a proposal note', async () => {
  const { fixture, proposalPath } = await createPendingProposal();
  await fixture.advanceTime();
  await editAndSync(fixture, proposalPath, (text) =>
    `${text}at the end\n`
      .replace('state: pending', '# a comment\nmine: 007\nstate: pending')
      .replace('## 1 change', '## 1 change\nin the list')
      .replace('- [ ] Approve', '- [x] Approve - beside the checkbox'),
  );
  expect(fixture.readNote(proposalPath)).toMatch(
    /# a comment\nmine: 007\nstate: applied[^]*in the list\n- beside the checkbox\n\nat the end\n$/,
  );
});

test.each([false, true])(
  'Home.md preserves exactly the user lines, even those that resemble generated lines (companion stopped: %s)',
  async (isStopped) => {
    const { fixture, proposalPath } = await createPendingProposal();
    await fixture.advanceTime();
    const userText = '- TODO: ask Anna about the invoice\n- from Anna\n![[Mine.base]]';
    if (isStopped) await fixture.stop();
    fixture.editNote(HOME_PATH, createReplacer('## All work', `${userText}\n## All work`));
    fixture.setProperties(proposalPath, { reject: true });
    if (isStopped) await fixture.start();
    await fixture.advanceTime();
    expect(readTrailingText(fixture, HOME_PATH)).toBe(userText);
  },
);

test('user text in the generated region of Home.md moves to the end of the note', async () => {
  const { fixture, proposalPath } = await createPendingProposal();
  await fixture.advanceTime();
  fixture.editNote(HOME_PATH, createReplacer('## All work', 'in Home\n## All work'));
  await fixture.triggerControl(proposalPath, 'approve');
  expect(fixture.readNote(HOME_PATH)).toMatch(/%% errand:end %%\n\nin Home\n$/);
});

test.each(['approve: maybe', 'approve: [false'])(
  'a user line in the problem callout for %j is preserved when the callout is removed',
  async (invalidLine) => {
    const { fixture, proposalPath } = await createPendingProposal();
    await fixture.advanceTime();
    await editAndSync(fixture, proposalPath, createReplacer('approve: false', invalidLine));
    await fixture.stop();
    fixture.editNote(proposalPath, (text) =>
      text.replace(invalidLine, 'approve: false').replace(/\[!failure\].*\n.*\n/, '$&> ask Anna\n'),
    );
    await fixture.start();
    await fixture.advanceTime();
    expect(readTrailingText(fixture, proposalPath)).toBe('> ask Anna');
    expect(fixture.readNote(proposalPath)).not.toContain('[!failure]');
  },
);
