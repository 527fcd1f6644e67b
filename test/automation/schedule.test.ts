import { expect, test } from 'vitest';
import { waitUntil } from '../harness/wait';
import { AGENT_NOTE, createAutomatedAgent, formatAgentNote } from './automated-agent';

test('a schedule runs its agent repeatedly', async () => {
  const fixture = await createAutomatedAgent('schedule: every 1s', `writeSignal('runs', readRequest().instructions)`);
  await fixture.startCompanion();
  expect((await fixture.waitForSignal('runs', 2)).slice(0, 2)).toEqual(['File it.', 'File it.']);
});

test('editing a schedule updates errand_next_run in the agent note', async () => {
  const fixture = await createAutomatedAgent('schedule: every 1s', '');
  await fixture.startCompanion();
  fixture.writeOldNote(AGENT_NOTE, formatAgentNote('schedule: 0 8 29 2 * # leap days'));
  await waitUntil(() => /-02-29T08:00:00$/.test(fixture.readProperties(AGENT_NOTE).errand_next_run));
  expect(fixture.readNote(AGENT_NOTE)).toContain('schedule: 0 8 29 2 * # leap days\n');
});

async function introduceInvalidSchedule() {
  const fixture = await createAutomatedAgent('', 'printResult(readRequest().instructions)');
  await fixture.startCompanion();
  fixture.writeOldNote(AGENT_NOTE, '---\nprovider: script\nschedule: daily at breakfast\n---\nNew instructions.\n');
  return { fixture, problem: await fixture.waitForProblem(AGENT_NOTE) };
}

test('an invalid schedule is reported in the agent note and in Home.md', async () => {
  const { fixture, problem } = await introduceInvalidSchedule();
  expect(problem).toContain('Invalid schedule "daily at breakfast"');
  await waitUntil(() => fixture.readNote('Errand/Home.md').includes('daily at breakfast'));
});

test('an agent note with an invalid schedule keeps its last valid version active', async () => {
  const { fixture } = await introduceInvalidSchedule();
  expect((await fixture.runJson('work', 'wait', await fixture.addWork('filer'))).summary).toBe('File it.');
});

test('serve --until-idle exits while a retry is held for the next day', async () => {
  const fixture = await createAutomatedAgent('max_runs_per_day: 1', 'process.exit(1)');
  const key = await fixture.addWork('Filer');
  expect(await fixture.runCli('serve', '--until-idle')).toMatchObject({ code: 0 });
  expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'queued', attempts: 1 });
});
