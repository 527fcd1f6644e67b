import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatConflict } from '../../shared/notes/conflict';
import { parseDiff } from '../../shared/notes/diff';
import { formatProposal, parseChanges } from '../../shared/notes/proposal';
import { formatWithinLimit, truncateConflict, truncateProposal } from '../../shared/notes/size-limit';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { APPEND_COMMAND, createPendingProposal, readTrailingText, TASK_PATH, TASK_TEXT } from './scenarios';

/** About 6 MB of UTF-8, in 2 million characters. */
const LARGE_TEXT = `${'語'.repeat(999)}\n`.repeat(2000);

function expectNotesWithinLimit(fixture) {
  for (const path of fixture.listNotes('Errand'))
    expect(statSync(fixture.getFilePath(path)).size, path).toBeLessThan(5_000_000);
}

test('a proposal with a truncated diff applies the complete change', async () => {
  const { fixture, proposalPath } = await createPendingProposal({
    commands: [{ op: 'create_note', path: 'Large.md', content: LARGE_TEXT }, APPEND_COMMAND],
  });
  expectNotesWithinLimit(fixture);
  const [largeChange, smallChange] = parseChanges(fixture.readNote(proposalPath));
  expect(largeChange.warnings).toEqual([expect.stringContaining('Diff truncated')]);
  expect(smallChange).toMatchObject({ warnings: [], diff: expect.stringContaining('+ Two') });
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('applied');
  expect(fixture.readNote('Large.md') === LARGE_TEXT).toBe(true);
  expect(readTrailingText(fixture, proposalPath)).toBe('');
});

test('a work note truncates a large result and keeps a large prompt', async () => {
  const prompt = LARGE_TEXT.slice(0, 1_300_000);
  const fixture = await createMirrorFixture({ [TASK_PATH]: TASK_TEXT + prompt });
  fixture.runs[0].emitMessage(LARGE_TEXT);
  fixture.runs[0].finish(LARGE_TEXT);
  await fixture.advanceTime();
  expectNotesWithinLimit(fixture);
  const text = fixture.readNote(TASK_PATH);
  expect([text.includes(prompt), text.includes('(truncated)')]).toEqual([true, true]);
});

const LONG_PATH = `${'語'.repeat(70)}/${'語'.repeat(70)}.md`;
const LONG_MESSAGE = 'This change contains a query or script block. '.repeat(6);
const MAX_REGION_BYTES = 4_400_000;

test('a proposal with the maximum number of changes keeps every checkbox', () => {
  const change = {
    verb: 'Edit',
    label: 'Edit',
    path: LONG_PATH,
    exists: true,
    warnings: [LONG_MESSAGE],
    checked: true,
  };
  const diff = parseDiff(`@@ line 1\n+ ${'語'.repeat(200)}`);
  const changes = Array.from({ length: 10_000 }, (_, index) => ({ ...change, diff, number: index + 1 }));
  const data = { state: 'pending', summary: '', outcome: null, changes };
  const region = formatWithinLimit(MAX_REGION_BYTES, (maxLength) => formatProposal(truncateProposal(data, maxLength)));
  expect(Buffer.byteLength(region)).toBeLessThanOrEqual(MAX_REGION_BYTES);
  expect(parseChanges(region)).toHaveLength(10_000);
});

test('a conflict with the maximum number of changes stays within the limit', () => {
  const side = { path: LONG_PATH, reason: LONG_MESSAGE, mine: '語'.repeat(200), theirs: '語'.repeat(200) };
  const data = { kind: 'undo', choice: null, proposal: null, outcome: null, sides: Array(10_000).fill(side) };
  const region = formatWithinLimit(MAX_REGION_BYTES, (maxLength) => formatConflict(truncateConflict(data, maxLength)));
  expect(Buffer.byteLength(region)).toBeLessThanOrEqual(MAX_REGION_BYTES);
});
