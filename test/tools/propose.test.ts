import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { createMcpFixture } from './mcp-fixture';

const proposeAppend = (mcp, text, replace) =>
  mcp.callForText('propose', { commands: [{ op: 'append_note', path: 'A.md', text }], replace, summary: 'Count on' });

test('the server lists eight tools, none of which approves a proposal', async () => {
  const { mcp } = await createMcpFixture();
  expect((await mcp.client.listTools()).tools.map(({ name }) => name).join(' ')).toBe(
    'read_note read_attachment search_notes list_notes list_tags get_links query_graph propose',
  );
});

test('the definition of propose documents the operations', async () => {
  const { mcp } = await createMcpFixture();
  const { description, inputSchema } = (await mcp.client.listTools()).tools.find(({ name }) => name === 'propose');
  expect(description).toContain('- edit_note (path, old, new): ');
  expect(inputSchema.properties.commands.items.properties.op.enum).toContain('move_note');
});

test("an interactive client's proposal is applied only after approval", async () => {
  const { fixture, mcp } = await createMcpFixture({ 'A.md': 'one\n' });
  await fixture.startCompanion();
  const [key] = /p-\w+/.exec(await proposeAppend(mcp, 'two\n', false));
  const note = await waitUntil(async () => (await fixture.runJson('proposal', 'show', key)).note);
  expect(fixture.readNote('A.md')).toBe('one\n');
  fixture.setProperties(note, { approve: true });
  await fixture.waitForState(note, 'applied');
  expect(fixture.readNote('A.md')).toBe('one\ntwo\n');
});

test("replace supersedes an interactive client's previous proposal", async () => {
  const { fixture, mcp } = await createMcpFixture({ 'A.md': 'one\n' });
  await proposeAppend(mcp, 'too\n', false);
  const [key] = /p-\w+/.exec(await proposeAppend(mcp, 'two\n', true));
  const proposals = await fixture.runJson('proposal', 'list');
  expect(proposals.map(({ state }) => state).sort()).toEqual(['pending', 'superseded']);
  await fixture.runJson('proposal', 'approve', key);
  await fixture.runCli('serve', '--until-idle');
  expect(fixture.readNote('A.md')).toBe('one\ntwo\n');
});

test('propose returns lint warnings only for newly introduced content outside templates', async () => {
  const { fixture, mcp } = await createMcpFixture({ 'Old.md': '---\nrating: high\n---\n{{date}}\n' });
  mkdirSync(fixture.getFilePath('Templates'));
  fixture.writeNote('.obsidian/types.json', '{"types": {"rating": "number", "due": "date"}}');
  fixture.writeNote('.obsidian/templates.json', '{"folder": "Templates"}');
  const content = '---\nrating: 4\ndue: soon\n---\n{{date:YYYY}}\n';
  const output = await mcp.callForText('propose', {
    commands: [
      { op: 'create_note', path: 'New.md', content },
      { op: 'create_note', path: 'Templates/Day.md', content },
      { op: 'append_note', path: 'Old.md', text: 'More' },
      { op: 'set_property', path: 'Old.md', key: 'due', value: 7 },
    ],
  });
  expect(output.split('\n').slice(2)).toEqual([
    'New.md: property "due" must be a date such as 2027-01-31 in this vault; got "soon".',
    'New.md: {{date:YYYY}} is an unexpanded template placeholder. It is not substituted when the change is applied.',
    'Old.md: property "due" must be a date such as 2027-01-31 in this vault; got 7.',
  ]);
});
