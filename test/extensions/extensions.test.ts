import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitForExit, waitUntil } from '../harness/wait';
import { installExtension } from './install-extension';

const EXTENSION_SOURCE = `
  import { appendFileSync } from 'node:fs';
  export default {
    kernels: { fetch: { run: () => 'fetched' }, crawl: { slow: true, run: () => 1 }, spin: { pure: true, run() { for (;;); } } },
    handlers: { stamp: { run: ({ node }) => 'stamped ' + node.fields.name } },
    providers: { busy: { run() { appendFileSync(process.env.SIGNALS + '/pid', process.pid + '\\n'); for (;;); } } },
  };`;
const SUPERTAG = '(supertag "Thing" (natural-key "name") (field "name" (type "text")) (field "result" (type "text")))';

/** Returns rules that evaluate `effect` when a Thing is created. */
const buildRules = (effect) => `${SUPERTAG} (action "a" (on created "Thing") (effect ${effect}))`;

async function createExtensionFixture() {
  const fixture = createCliFixture();
  await fixture.runJson('status');
  installExtension(fixture, 'tools.mjs', EXTENSION_SOURCE);
  return fixture;
}

function loadRuleFile(fixture, effect) {
  writeFileSync(join(fixture.root, 'local.scm'), buildRules(effect));
  return fixture.runForEnvelope('ontology', 'load', 'local.scm');
}

test('a provider in a synchronous infinite loop can be cancelled', async () => {
  const fixture = await createExtensionFixture();
  await fixture.startCompanion();
  const key = await fixture.addWork('busy');
  const [pid] = await fixture.waitForSignal('pid');
  await fixture.runJson('work', 'cancel', key);
  await waitForExit(pid);
});

test('an extension that fails to load does not disable the others', async () => {
  const fixture = await createExtensionFixture();
  await fixture.startCompanion();
  installExtension(fixture, 'broken.mjs', 'export default { providers: ');
  installExtension(fixture, 'exits.mjs', 'process.exit(0)');
  await waitUntil(
    () =>
      /Failed to load extension \S*broken\.mjs/.test(fixture.readNote('Errand/Home.md')) &&
      /Failed to load extension \S*exits\.mjs/.test(fixture.readNote('Errand/Home.md')),
  );
  await fixture.addWork('busy');
  await fixture.waitForSignal('pid');
});

test('a rule note cannot call a privileged kernel', async () => {
  const fixture = await createExtensionFixture();
  fixture.writeOldNote('Errand/Rules/Things.md', `\`\`\`scheme\n${buildRules('(call "fetch")')}\n\`\`\`\n`);
  expect((await fixture.runForEnvelope('ontology', 'check')).error.message).toContain(
    'Rules from the vault cannot call the privileged kernel "fetch"',
  );
});

test('an action with an automatic trigger cannot call a slow kernel', async () => {
  const fixture = await createExtensionFixture();
  expect((await loadRuleFile(fixture, '(call "crawl")')).error.message).toContain(
    'Only manual actions can call the slow kernel "crawl"',
  );
});

test('work add cannot use a handler as an agent', async () => {
  const fixture = await createExtensionFixture();
  await fixture.startCompanion();
  expect((await fixture.runForEnvelope('work', 'add', '--agent', 'handler:stamp', 'x')).ok).toBe(false);
});

test('a loaded rule file can use privileged kernels and handlers', async () => {
  const fixture = await createExtensionFixture();
  await fixture.startCompanion();
  await loadRuleFile(fixture, '(set! "result" (call "fetch")) (enqueue! (handler "stamp") (key "stamping"))');
  expect((await fixture.runJson('node', 'set', 'Thing:one')).fields.result).toBe('fetched');
  expect(await fixture.runJson('work', 'wait', 'stamping')).toMatchObject({ state: 'done', summary: 'stamped one' });
});

test('a kernel timeout fails only the action that called the kernel', async () => {
  const fixture = await createExtensionFixture();
  await loadRuleFile(fixture, '(call "spin")');
  expect((await fixture.runJson('node', 'set', 'Thing:one')).key).toBe('one');
  expect((await fixture.runJson('status')).problems).toEqual([expect.stringContaining('Kernel "spin" timed out')]);
});
