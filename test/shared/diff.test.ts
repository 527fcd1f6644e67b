import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDiff, parseDiff } from '../../shared/notes/diff';

/** Lines that favour the characters of the diff syntax. */
const lineArbitrary = fc.oneof(
  fc.string({ unit: fc.constantFrom('+', '-', ' ', '@@', '\t', '\r', 'a') }),
  fc.string({ unit: 'binary' }).map((text) => text.replaceAll('\n', '')),
);
const blockArbitrary = fc.record({
  kind: fc.constantFrom('context', 'removed', 'added'),
  text: fc.array(lineArbitrary, { minLength: 1, maxLength: 3 }).map((lines) => lines.join('\n')),
});
const hunkArbitrary = fc.record({
  header: lineArbitrary.map((line) => line.trim()),
  // The text format has no boundary between adjacent blocks of the same kind.
  blocks: fc
    .array(blockArbitrary)
    .map((blocks) => blocks.filter(({ kind }, index) => kind !== blocks[index - 1]?.kind)),
});

test('parseDiff inverts formatDiff', async () => {
  await fc.assert(
    fc.property(fc.array(hunkArbitrary, { maxLength: 4 }), (diff) => {
      expect(parseDiff(formatDiff(diff))).toEqual(diff);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('parseDiff treats a line with no prefix as context', () => {
  expect(parseDiff('@@ line 1\nplain\n\n+ new')).toEqual([
    {
      header: 'line 1',
      blocks: [
        { kind: 'context', text: 'plain\n' },
        { kind: 'added', text: 'new' },
      ],
    },
  ]);
});
