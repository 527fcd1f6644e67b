import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

const APPEND_COMMANDS = [{ op: 'append_note', path: 'Note.md', text: 'two\n' }];
const FAILURE_PATTERN = /^Failed: The agent exited with code 3[^(]*$/;

/** Starts a companion with a mock notify-send, which records each text as a `notifications` signal. */
async function startWithMockNotifier() {
  const fixture = createCliFixture({ 'Note.md': '' });
  writeFileSync(join(fixture.env.PATH, 'notify-send'), '#!/bin/sh\nprintf "%s\\n" "$4" >> "$SIGNALS/notifications"\n', {
    mode: 0o755,
  });
  await fixture.addScriptProvider('broken', 'process.exit(3)');
  await fixture.startCompanion();
  return fixture;
}

// Only Linux uses notify-send.
describe.runIf(process.platform === 'linux')('a desktop notification', () => {
  test('is sent for a new proposal, with markup escaped', async () => {
    const fixture = await startWithMockNotifier();
    await fixture.createProposal(APPEND_COMMANDS, '<b>$(true)</b>');
    expect(await fixture.waitForSignal('notifications')).toEqual(['Proposal to review: &lt;b>$(true)&lt;/b>']);
  });

  test('is sent for failed work', async () => {
    const fixture = await startWithMockNotifier();
    await fixture.addWork('broken', '--max-attempts', '1');
    expect(await fixture.waitForSignal('notifications')).toEqual([expect.stringMatching(FAILURE_PATTERN)]);
  });

  test('is not sent while notifications is false', async () => {
    const fixture = await startWithMockNotifier();
    fixture.updateConfig({ notifications: false });
    const store = fixture.openStore();
    await fixture.createProposal(APPEND_COMMANDS, 'Suppressed');
    // A suppressed notification has no observable effect, so wait until its 1 s batch delay has certainly elapsed.
    await waitUntil(
      () =>
        fixture.readNote('Errand/Home.md').includes('Suppressed') &&
        Date.now() - store.queryFirst('Proposal', { descending: true }).get('created_at') > 2500,
    );
    fixture.updateConfig({ notifications: true });
    await fixture.addWork('broken', '--max-attempts', '1');
    expect(await fixture.waitForSignal('notifications')).toEqual([expect.stringMatching(FAILURE_PATTERN)]);
  });
});
