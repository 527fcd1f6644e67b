import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

const AGENT_NOTE = 'Errand/Agents/Helper.md';
const APPEND_COMMAND = { op: 'append_note', path: 'A.md', text: 'marzipan' };

/** Runs Helper with a provider that may read private notes and proposes `commands`. The provider `cloud` may not. */
async function runWithPrivateAccess(commands) {
  const fixture = createCliFixture({
    'A.md': 'A\n',
    'Diary/Monday.md': 'marzipan\n',
    [AGENT_NOTE]: '---\nprovider: local\n---\nHelp.\n',
  });
  await fixture.runJson('private', 'add', 'Diary');
  await fixture.addScriptProvider('local', `printResult('marzipan', ${JSON.stringify(commands)})`, '--allow-private');
  await fixture.addScriptProvider('cloud', `writeSignal('cloud', JSON.stringify(readRequest())); printResult('Done')`);
  await fixture.startCompanion();
  const work = await fixture.runJson('work', 'wait', await fixture.addWork('Helper'));
  const changeProvider = async () => {
    fixture.setProperties(AGENT_NOTE, { provider: 'cloud' });
    await waitUntil(async () =>
      (await fixture.runJson('agent', 'list')).some(({ name, provider }) => name === 'Helper' && provider === 'cloud'),
    );
  };
  const expectRefusal = async () => {
    const failedWork = await waitUntil(async () =>
      (await fixture.runJson('work', 'list')).find(({ state }) => state === 'failed'),
    );
    expect(failedWork.error).toContain('includes text from a run of provider "local"');
    expect(fixture.readSignals('cloud')).toEqual([]);
  };
  return { fixture, work, changeProvider, expectRefusal };
}

test('a reply is not sent to a provider without --allow-private', async () => {
  const { fixture, work, changeProvider, expectRefusal } = await runWithPrivateAccess([]);
  await changeProvider();
  await fixture.runJson('work', 'reply', work.key, 'And then?');
  await expectRefusal();
});

test('a revision of a proposal is not sent to a provider without --allow-private', async () => {
  const { fixture, work, changeProvider, expectRefusal } = await runWithPrivateAccess([APPEND_COMMAND]);
  await changeProvider();
  await fixture.runJson('proposal', 'reject', work.proposal.key, '--feedback', 'Shorter');
  await expectRefusal();
});

test('a hand-off is not sent to a provider without --allow-private', async () => {
  const handOff = { op: 'add_work', agent: 'cloud', prompt: 'marzipan' };
  const { fixture, work, expectRefusal } = await runWithPrivateAccess([handOff]);
  await fixture.runJson('proposal', 'approve', work.proposal.key);
  await expectRefusal();
});

test('a new task of the same agent runs with the new provider', async () => {
  const { fixture, changeProvider } = await runWithPrivateAccess([]);
  await changeProvider();
  expect(await fixture.runJson('work', 'wait', await fixture.addWork('Helper'))).toMatchObject({ state: 'done' });
  expect(fixture.readSignals('cloud').join()).not.toContain('marzipan');
});
