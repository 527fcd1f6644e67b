import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture, createCliFixture } from '../../harness/cli-fixture';

describe('a backup made while an agent runs', () => {
  let fixture, key, overwriteError, restoreError, restoreResult, restoredWork, startCount;
  beforeAll(async () => {
    fixture = new CliFixture();
    await fixture.addScriptProvider(
      'slow',
      `writeSignal('starts'); await waitForSignal('release'); printResult('finished')`,
    );
    const companion = await fixture.startCompanion();
    key = await fixture.addWork('slow');
    await fixture.waitForSignal('starts');
    await fixture.runJson('backup', 'saved/b.db');
    overwriteError = (await fixture.runForEnvelope('backup', 'saved/b.db')).error;
    restoreError = (await fixture.runForEnvelope('restore', 'saved/b.db')).error;
    fixture.writeSignal('release');
    await fixture.runJson('work', 'wait', key);
    await fixture.runJson('work', 'wait', await fixture.addWork('slow'));
    await companion.stop();

    restoreResult = await fixture.runJson('restore', 'saved/b.db');
    await fixture.runCli('serve', '--until-idle');
    restoredWork = await fixture.runJson('work', 'list');
    startCount = fixture.readSignals('starts').length;
  });
  afterAll(() => fixture.close());

  test('is not overwritten by another backup', () => {
    expect(overwriteError.code).toBe('exists');
  });

  test('cannot be restored while a companion runs', () => {
    expect(restoreError.code).toBe('store_in_use');
  });

  test('is restored without deleting the previous store', () => {
    expect(fs.existsSync(restoreResult.previous)).toBe(true);
  });

  test('is restored with its unfinished work held until the user retries it', async () => {
    expect(restoreResult.held).toEqual([key]);
    expect(restoredWork).toMatchObject([
      { key, state: 'failed', error: expect.stringContaining('Held after a restore') },
    ]);
    expect(startCount).toBe(2);
    await fixture.runJson('work', 'retry', key);
    await fixture.runCli('serve', '--until-idle');
    expect(await fixture.runJson('work', 'show', key)).toMatchObject({ state: 'done' });
  });
});

async function createBackup() {
  const fixture = createCliFixture();
  const key = await fixture.addWork('linker');
  await fixture.runJson('backup', 'valid.db');
  return { fixture, key };
}

test('restore rejects a truncated backup without changing the store', async () => {
  const { fixture } = await createBackup();
  const backupBytes = fs.readFileSync(join(fixture.root, 'valid.db'));
  fs.writeFileSync(join(fixture.root, 'truncated.db'), backupBytes.subarray(0, 20_000));
  expect((await fixture.runForEnvelope('restore', 'truncated.db')).error.code).toBe('store_damaged');
  expect(await fixture.runJson('work', 'list')).toHaveLength(1);
});

test('restore replaces a corrupt store', async () => {
  const { fixture, key } = await createBackup();
  fs.writeFileSync(fixture.storeFile, 'not a database, '.repeat(500));
  await fixture.runJson('restore', 'valid.db');
  expect(await fixture.runJson('work', 'list')).toMatchObject([{ key }]);
});
