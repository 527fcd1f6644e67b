import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';

describe('errand init', () => {
  let fixture, existingProvider, detectedProviders;
  beforeAll(async () => {
    fixture = new CliFixture();
    for (const name of ['claude', 'codex', 'gemini'])
      writeFileSync(join(fixture.env.PATH, name), '#!/bin/sh\necho >> "$SIGNALS/started"\n', { mode: 0o755 });
    mkdirSync(join(fixture.env.PATH, 'opencode'));
    await fixture.runJson('provider', 'add', 'Codex', '--kind', 'codex', '--', '/custom/codex');
    await fixture.runJson('init');
    [, existingProvider, ...detectedProviders] = await fixture.runJson('provider', 'list');
  });
  afterAll(() => fixture.close());

  test('adds a provider for each agent CLI on PATH', () => {
    expect(detectedProviders).toMatchObject([
      { name: 'claude', kind: 'claude', command: [join(fixture.env.PATH, 'claude')] },
      { name: 'gemini', kind: 'acp' },
    ]);
  });

  test('does not overwrite an existing provider', () => {
    expect(existingProvider).toMatchObject({ name: 'Codex', command: ['/custom/codex'] });
  });

  test('does not start the detected programs', () => {
    expect(fixture.readSignals('started')).toEqual([]);
  });
});
