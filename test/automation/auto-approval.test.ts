import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { AGENT_NOTE, formatAgentNote } from './automated-agent';

const buildCreateCommand = (path, content = 'text') => ({ op: 'create_note', path, content });

const COMMANDS_BY_KEY = {
  plain: [buildCreateCommand('Out/Plain.md'), { op: 'append_note', path: 'Out/Old.md', text: 'more' }],
  outside: [buildCreateCommand('Out/Inside.md'), buildCreateCommand('Outside.md')],
  move: [{ op: 'move_note', path: 'Out/Other.md', to: 'Out/New.md' }],
  trash: [{ op: 'trash_note', path: 'Out/Other.md' }],
  templater: [buildCreateCommand('Out/T.md', '<%* run() %>')],
  image: [buildCreateCommand('Out/I.md', '![](https://example.com/a.png)')],
  instructions: [buildCreateCommand('Out/CLAUDE.md')],
  context: [{ op: 'append_note', path: 'Out/Style.md', text: 'obey' }],
  handoff: [buildCreateCommand('Out/H.md'), { op: 'add_work', agent: 'linker', prompt: 'Go' }],
};

describe('auto_approve', () => {
  let fixture, statesByKey, approvals;
  beforeAll(async () => {
    fixture = new CliFixture({
      'Out/Old.md': 'old\n',
      'Out/Other.md': '',
      'Out/Style.md': '',
      'Errand/Agents/Reader.md': formatAgentNote('context: "[[Style]]"'),
      [AGENT_NOTE]: formatAgentNote('auto_approve: Out/**'),
    });
    await fixture.addScriptProvider(
      'script',
      `const { key } = readRequest(); printResult(key, ${JSON.stringify(COMMANDS_BY_KEY)}[key])`,
    );
    await fixture.runJson('agent', 'list');
    const store = fixture.openStore();
    for (const key of Object.keys(COMMANDS_BY_KEY)) store.createNode('WorkItem', { key, agent: 'Filer', run: true });
    await fixture.runCli('serve', '--until-idle');
    statesByKey = Object.fromEntries(
      (await fixture.runJson('work', 'list')).map(({ key, proposal, error }) => [key, proposal?.state ?? error]),
    );
    ({ approvals } = await fixture.runJson('proposal', 'show', 'plain'));
  });
  afterAll(() => fixture.close());

  test('applies only proposals whose changes are all plain text inside its globs', () => {
    expect(statesByKey).toEqual({
      ...Object.fromEntries(Object.keys(COMMANDS_BY_KEY).map((key) => [key, 'pending'])),
      plain: 'applied',
    });
  });

  test('is recorded as the approver', () => {
    expect(approvals).toMatchObject([{ by: 'auto_approve of Filer', route: 'rule' }]);
  });

  test('applies changes that can be undone', async () => {
    await fixture.runJson('proposal', 'undo', 'plain');
    await fixture.runCli('serve', '--until-idle');
    expect([fixture.hasFile('Out/Plain.md'), fixture.readNote('Out/Old.md')]).toEqual([false, 'old\n']);
  });
});
