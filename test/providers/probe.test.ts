import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { probeProvider } from '../../companion/providers/probe';
import { createCliFixture } from '../harness/cli-fixture';

test('probeProvider reports a missing program', async () => {
  const { env } = createCliFixture();
  expect(await probeProvider('custom', { kind: 'claude', command: [], env })).toMatchObject({
    ok: false,
    detail: 'The program "claude" was not found.',
  });
});

test('probeProvider reports the stderr of a program that fails to start', async () => {
  const { env, root } = createCliFixture();
  writeFileSync(join(root, 'stub.mjs'), 'console.error("Native binary not installed"); process.exit(1)');
  const { detail } = await probeProvider('custom', { kind: 'claude', command: ['node', join(root, 'stub.mjs')], env });
  expect(detail).toContain('failed to start: Native binary not installed');
});
