import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSource } from '../../companion/engine/compiler/parser';

const RUN_COUNT = Number(process.env.FUZZ ?? 400);

describe('the parser', () => {
  const atom = fc.oneof(fc.integer(), fc.boolean(), fc.string({ unit: 'binary' }));
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof({ maxDepth: 5 }, atom, fc.array(tie('tree'), { maxLength: 4 })),
  }));
  const printTree = (item, separator) =>
    Array.isArray(item)
      ? `(${item.map((child) => printTree(child, separator)).join(separator)})`
      : typeof item === 'string'
        ? `"${item.replace(/["\\]/g, '\\$&')}"`
        : typeof item === 'boolean'
          ? item
            ? '#t'
            : '#f'
          : String(item);
  const toPlainValue = (form) => (form.kind === 'list' ? form.items.map(toPlainValue) : form.value);

  test('parses a printed tree with any separator', async () => {
    const separators = fc.constantFrom(' ', '\r\n', '\t', ' ; (a "comment\n', '\u00a0');
    await fc.assert(
      fc.property(
        tree,
        separators,
        (item, separator) =>
          void expect(parseSource(printTree(item, separator), 'f').map(toPlainValue)).toEqual([item]),
      ),
      { seed: 2, numRuns: RUN_COUNT },
    );
  });

  test.each([
    ['(a\n  (b "c)', 'f:2:6: Unterminated string'],
    ['(a)\n (b (c)', 'f:2:2: Unclosed "("'],
    ['(a))', 'f:1:4: Unexpected ")"'],
    ['(a “b”)', 'f:1:4: Curly quotes'],
    ['('.repeat(100_000), 'f:1:65: List nesting exceeds the maximum depth of 64'],
  ])('reports syntax error %# with its line and column', (source, message) => {
    expect(() => parseSource(source, 'f')).toThrow(message);
  });
});
