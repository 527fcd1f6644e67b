import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

const PATH = 'Errand/Work/Task.md';

async function importWorkNote(text) {
  const fixture = await createMirrorFixture({ 'Diary.md': '' });
  fixture.writeNote(PATH, text);
  await fixture.advanceTime();
  return fixture;
}

test.each([
  '\n---\nagent: linker\nrun: true\n---\nLink this.\n',
  '\ufeff \r\n---\r\nagent: linker\r\nrun: true\r\n---\r\nLink this.\r\n',
  '---\ragent: linker\rrun: true\r---\rLink this.\r',
])('the work note %j runs once', async (text) => {
  const fixture = await importWorkNote(text);
  fixture.runs[0].finish('Done');
  await fixture.advanceTime();
  expect(fixture.runs.map(({ prompt }) => prompt)).toEqual(['Link this.']);
  expect(fixture.readNote(PATH)).toMatch(/^\ufeff?---\s+agent: linker/);
  expect(fixture.readProperties(PATH).state).toBe('done');
});

test.each([
  ['—-\nagent: linker\nrun: true\n—-\nLink this.\n', 'between two lines'],
  ['\n---\nagent: linker\nrun: true\nLink this.\n', 'between two lines'],
  ['Title\n\n---\nagent: linker\nrun: true\n---\nLink this.\n', 'not at the start'],
  ['---\ntags: [a]\n---\n---\nagent: linker\nrun: true\n---\nLink this.\n', 'not at the start'],
  ['---\nagent: linker\nsubject: “[[Diary]]”\nrun: true\n---\nLink this.\n', 'curly quotes'],
])('the work note %j reports the cause', async (text, message) => {
  const fixture = await importWorkNote(text);
  expect(fixture.runs).toEqual([]);
  expect(fixture.readNote(PATH)).toContain(message);
});
