import { describe, expect, test } from 'vitest';
import {
  CREATE_COMMAND,
  TASK_PATH,
  createFinishedWork,
  createReplacer,
  editAndSync,
  listReplies,
  readTrailingText,
} from './scenarios';

describe('feedback', () => {
  test.each(['Use the tag #project instead', '#project is the tag', '!important keep it'])(
    '%j is sent to the agent verbatim',
    async (feedback) => {
      const { fixture, proposalPath } = await createFinishedWork([CREATE_COMMAND]);
      fixture.editNote(proposalPath, (text) =>
        text.replace('feedback:', `feedback: ${feedback}`).replace('[ ] Reject', '[x] Reject'),
      );
      await fixture.advanceTime(200);
      expect(listReplies(fixture)).toEqual([`I rejected your proposal. ${feedback}`]);
      await fixture.advanceTime();
      expect(listReplies(fixture)).toHaveLength(1);
      expect(fixture.readProperties(proposalPath).feedback).toBe(feedback);
    },
  );

  test('that is added after the rejection starts one run, even if it is reformatted', async () => {
    const { fixture, proposalPath } = await createFinishedWork([CREATE_COMMAND]);
    await editAndSync(fixture, proposalPath, createReplacer('state: pending', 'state: rejected'));
    for (const line of ['feedback: Shorter', 'feedback: "Shorter"'])
      await editAndSync(fixture, proposalPath, createReplacer(/feedback:.*/, line));
    expect(listReplies(fixture)).toEqual([expect.stringContaining('Shorter')]);
    expect(fixture.runs).toHaveLength(2);
  });

  test('that is typed with pauses on a rejected proposal starts one run', async () => {
    const { fixture, proposalPath } = await createFinishedWork([CREATE_COMMAND]);
    await fixture.triggerControl(proposalPath, 'reject');
    for (const feedback of ['Make', 'Make it', 'Make it shorter']) {
      fixture.setProperties(proposalPath, { feedback });
      await fixture.advanceTime(2000);
    }
    await fixture.advanceTime();
    expect(listReplies(fixture)).toEqual(['I rejected your proposal. Make it shorter']);
    expect(fixture.runs).toHaveLength(2);
  });

  test('on a superseded proposal is reported as not sent', async () => {
    const { fixture, proposalPath } = await createFinishedWork([CREATE_COMMAND]);
    fixture.setProperties(proposalPath, { reject: true, feedback: 'Shorter' });
    await fixture.advanceTime();
    fixture.runs[1].finish('Again', [CREATE_COMMAND]);
    await fixture.advanceTime();
    fixture.setProperties(proposalPath, { feedback: 'Longer' });
    await fixture.advanceTime();
    expect(fixture.readProperties(proposalPath)).toMatchObject({
      errand_problem: expect.stringContaining('Feedback not sent: the proposal has state "superseded"'),
      feedback: 'Longer',
    });
    expect(fixture.runs).toHaveLength(2);
  });
});

test.each(['And the rest', 'Done'])('%j, typed directly below the result, is sent as the reply', async (reply) => {
  const { fixture } = await createFinishedWork();
  await editAndSync(fixture, TASK_PATH, (text) =>
    text.replace('> Done\n', `> Done\n${reply}\n`).replace('run: false', 'run: true'),
  );
  expect(listReplies(fixture)).toEqual([reply]);
  expect(fixture.runs).toHaveLength(2);
  expect(readTrailingText(fixture, TASK_PATH)).toBe('');
});
