import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';

async function startFirstCompanion() {
  const fixture = createCliFixture();
  const firstCompanion = await fixture.startCompanion();
  return { fixture, firstCompanion, otherStoreEnv: { ERRAND_HOME: `${fixture.env.ERRAND_HOME}-other` } };
}

test('a second companion for the same vault is rejected, whichever store it uses', async () => {
  const { fixture, otherStoreEnv } = await startFirstCompanion();
  for (const env of [{}, otherStoreEnv]) {
    const secondCompanion = fixture.spawnCli(['serve'], env);
    expect(await secondCompanion.closed).toBe(1);
    expect(secondCompanion.err).toContain('already running');
  }
});

test('serve --take-over stops the companion of another store', async () => {
  const { fixture, firstCompanion, otherStoreEnv } = await startFirstCompanion();
  await fixture.waitUntilReady(fixture.spawnCli(['serve', '--take-over'], otherStoreEnv));
  await firstCompanion.closed;
  expect(firstCompanion.out + firstCompanion.err).toContain('took over the vault lock');
});
