import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture, createCliFixture } from '../../harness/cli-fixture';

test('doctor passes on a newly initialised vault', async () => {
  const fixture = createCliFixture();
  await fixture.runJson('init');
  expect((await fixture.runJson('doctor')).map(({ name }) => name)).toEqual(
    expect.arrayContaining(['node', 'sqlite', 'store', 'vault', 'plugin']),
  );
});

test('doctor recommends errand restore for a corrupt store', async () => {
  const fixture = createCliFixture();
  await fixture.addWork('linker');
  writeFileSync(fixture.storeFile, 'not a database, '.repeat(500));
  expect((await fixture.runForEnvelope('doctor')).data).toContainEqual(
    expect.objectContaining({ name: 'store', ok: false, fix: expect.stringContaining('errand restore') }),
  );
});

describe('failed health checks', () => {
  let fixture, doctorResult;
  beforeAll(async () => {
    fixture = new CliFixture();
    await fixture.runJson('init');
    await fixture.runJson('provider', 'add', 'missing', '--kind', 'command', '--', 'no-such-program');
    fixture.writeNote('.obsidian/plugins/errand/manifest.json', '{"version": "0.0.1"}');
    doctorResult = await fixture.runCli('doctor');
  });
  afterAll(() => fixture.close());

  test('are printed by doctor, each with a fix', () => {
    expect(doctorResult).toMatchObject({
      code: 1,
      out: expect.stringMatching(
        /FAIL {2}plugin: .*0\.0\.1.*\n +Fix: Run errand init[^]*FAIL {2}provider missing: .*\n +Fix: /,
      ),
    });
  });

  test('are listed by status', async () => {
    expect(await fixture.runJson('status')).toMatchObject({
      companion: { running: false },
      problems: [expect.stringContaining('plugin'), expect.stringContaining('provider missing')],
    });
  });
});
