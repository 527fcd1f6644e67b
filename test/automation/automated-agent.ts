import { createCliFixture } from '../harness/cli-fixture';

export const AGENT_NOTE = 'Errand/Agents/Filer.md';

export const formatAgentNote = (settings) => `---\nprovider: script\n${settings}\n---\nFile it.\n`;

/** Creates a vault with `notes` and the agent Filer, which has the YAML `settings` and runs the script `source`. */
export async function createAutomatedAgent(settings, source, notes = {}) {
  const fixture = createCliFixture({ ...notes, [AGENT_NOTE]: formatAgentNote(settings) });
  await fixture.addScriptProvider('script', source);
  return fixture;
}
