import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createServiceSpec } from '../../companion/service/platforms/service-manager';
import { windows } from '../../companion/service/platforms/windows';
import { createCliFixture } from '../harness/cli-fixture';

/** Stops the Windows task of `fixture`'s vault with a `schtasks.exe` that only records its operations. */
async function stopWindowsTask(fixture) {
  const program = join(fixture.env.PATH, 'schtasks.exe');
  writeFileSync(program, '#!/bin/sh\necho "$1" >> "$0.calls"', { mode: 0o755 });
  vi.stubEnv('PATH', fixture.env.PATH);
  onTestFinished(() => vi.unstubAllEnvs());
  await windows.stop(createServiceSpec(fixture.openStore(), { name: 'vault', vault: fixture.vault }));
  return readFileSync(`${program}.calls`, 'utf8');
}

test('stopping the Windows task shuts the companion down cleanly', async () => {
  const fixture = createCliFixture();
  await fixture.addScriptProvider('slow', `writeSignal('started'); keepAlive()`);
  const service = await fixture.startCompanion('--service');
  const key = await fixture.addWork('slow');
  await fixture.waitForSignal('started');
  expect(await stopWindowsTask(fixture)).toBe('/Change\n/End\n');
  expect(await service.closed).toBe(0);
  expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'queued', attempts: 0 });
});

test('stopping the Windows task does not stop a companion in a terminal', async () => {
  const fixture = createCliFixture();
  await fixture.startCompanion();
  await stopWindowsTask(fixture);
  expect(await fixture.runJson('service', 'status')).toMatchObject({ running: true });
});

test('service status names the error that ended the companion', async () => {
  const fixture = createCliFixture({
    'Errand/Home.md': '---\nerrand_store: s-other\nerrand_companion: running\nerrand_host: laptop\n---\n',
  });
  await fixture.runCli('serve', '--service');
  expect((await fixture.runCli('service', 'status')).out).toMatch(/not running\. It failed at .*on host laptop/);
});
