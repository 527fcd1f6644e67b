import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { createReplacer, editAndSync } from './scenarios';

const AGENT_PATH = 'Errand/Agents/Scribe.md';
const INVALID_TEXT = '---\r\nProvider: linker\r\nweb: maybe\r\n---\r\nBe brief.\r\n';

test('an invalid setting is reported in the agent note until it is corrected', async () => {
  const fixture = await createMirrorFixture({ [AGENT_PATH]: INVALID_TEXT });
  expect(fixture.readProperties(AGENT_PATH).errand_problem).toContain('true or false');
  await editAndSync(fixture, AGENT_PATH, createReplacer('web: maybe', 'web: no'));
  expect(fixture.readNote(AGENT_PATH)).toBe(INVALID_TEXT.replace('maybe', 'no'));
  expect(fixture.ontology.findByKey('Agent', 'scribe').get('instructions')).toBe('Be brief.');
});
