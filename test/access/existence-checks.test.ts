import { expect, test } from 'vitest';
import { createPrivateFixture } from './private-fixture';

const NOTES = { 'Home.md': 'See [[Plan]].\n', 'Plan.md': 'A plan\n' };
const HIDDEN_NOTES = { 'Clinic.md': '#health marzipan\n', 'Old/Therapy.md': '#health marzipan\n' };

/** Returns the results of the `propose` calls, each a list of commands, without the random keys. */
async function proposeAll(notes, calls) {
  const { fixture, mcp } = await createPrivateFixture(notes, ['#health']);
  const results = [];
  for (const commands of calls) results.push(await mcp.callTool('propose', { commands, summary: 'Test' }));
  return { fixture, output: JSON.stringify(results).replaceAll(/\b[pw]-[a-z\d]+/g, 'key') };
}

const buildMove = (to) => ({ op: 'move_note', path: 'Plan.md', to });
const buildEdit = (old) => ({ op: 'edit_note', path: 'Home.md', old, new: 'Gone' });

test.each([
  ['creating a note at its path', [[{ op: 'create_note', path: 'Clinic.md', content: 'New' }]]],
  ['creating a note at its path in another case', [[{ op: 'create_note', path: 'clinic.md', content: 'New' }]]],
  ['appending to it', [[{ op: 'append_note', path: 'Clinic.md', text: 'New' }]]],
  ['editing it', [[{ op: 'edit_note', path: 'Clinic.md', old: 'marzipan', new: 'x' }]]],
  ['trashing it', [[{ op: 'trash_note', path: 'Clinic.md' }]]],
  ['moving a note to its path', [[buildMove('Clinic.md')]]],
  ['editing the short link that a move writes', [[buildMove('New/Therapy.md'), buildEdit('[[Therapy]]')]]],
  ['editing the long link that a move writes', [[buildMove('New/Therapy.md'), buildEdit('[[New/Therapy]]')]]],
])('%s does not reveal that a private note exists', async (_, calls) => {
  const [withHidden, withoutHidden] = await Promise.all([
    proposeAll({ ...NOTES, ...HIDDEN_NOTES }, calls),
    proposeAll(NOTES, calls),
  ]);
  expect(withHidden.output).toBe(withoutHidden.output);
});

test('approving a note at the path of a private note opens a conflict and keeps that note', async () => {
  const commands = [{ op: 'create_note', path: 'Clinic.md', content: 'New' }];
  const { fixture } = await proposeAll({ ...NOTES, ...HIDDEN_NOTES }, [commands]);
  const [{ key }] = await fixture.runJson('proposal', 'list');
  await fixture.runJson('proposal', 'approve', key);
  await fixture.runCli('serve', '--until-idle');
  expect(await fixture.runJson('proposal', 'show', key)).toMatchObject({ state: 'conflicted' });
  expect(fixture.readNote('Clinic.md')).toBe(HIDDEN_NOTES['Clinic.md']);
});
