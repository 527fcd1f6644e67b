import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRIMITIVES } from '../../companion/engine/compiler/primitives';
import { ErrandError } from '../../shared/error';
import { createTestOntology } from '../harness/test-ontology';

const RUN_COUNT = Number(process.env.FUZZ ?? 400);
const CELL_SUPERTAG =
  '(supertag "Cell" (field "n" (type "number")) (field "t" (type "text")) (field "l" (type "number") (multi #t)))';

/** Returns a function that runs `effect` on a Cell node and returns that node. */
function createEvaluator() {
  const { ontology } = createTestOntology();
  const loadEffect = (effect) =>
    ontology.rules.loadSources([
      {
        file: 'Errand/Rules/r.md',
        origin: 'vault',
        text: `${CELL_SUPERTAG}\n(action "go" (on manual "Cell") (effect ${effect}))`,
      },
    ]);
  loadEffect('nil');
  const { id } = ontology.createNode('Cell', {});
  return (effect) => (loadEffect(effect), ontology.rules.traceAction('go', id, false), ontology.requireNode(id));
}

describe('the evaluator', () => {
  test('agrees with JavaScript on arithmetic, if and let', async () => {
    const evaluate = createEvaluator();
    const { expression } = fc.letrec((tie) => ({
      expression: fc.oneof(
        { maxDepth: 4 },
        fc.integer({ min: -9, max: 9 }).map((n) => [`${n}`, n]),
        fc.tuple(tie('expression'), tie('expression'), fc.nat(4)).map(
          ([[a, x], [b, y], op]) =>
            [
              [`(+ ${a} ${b})`, x + y],
              [`(- ${a} ${b})`, x - y],
              [`(max ${a} ${b})`, Math.max(x, y)],
              [`(if (< ${a} 0) ${b} 1)`, x < 0 ? y : 1],
              [`(let ((v ${a})) (+ v v ${b}))`, 2 * x + y],
            ][op],
        ),
      ),
    }));
    await fc.assert(
      fc.property(expression, ([source, value]) => void expect(evaluate(`(set! "n" ${source})`).get('n')).toBe(value)),
      { seed: 3, numRuns: RUN_COUNT / 4 },
    );
  });

  test('throws only ErrandError for any program', { timeout: 90_000 + RUN_COUNT * 20 }, async () => {
    const evaluate = createEvaluator();
    const heads = [
      ...PRIMITIVES.keys(),
      'and',
      'or',
      'if',
      'cond',
      'let',
      'with',
      'for-each',
      'map',
      'create!',
      'query',
      'count',
      'call',
      'enqueue!',
      'lambda',
      'n',
      'agent',
      'constructor',
      '__proto__',
    ];
    const atom = fc.constantFrom(
      'self',
      'it',
      'nil',
      'else',
      '1',
      '0',
      '-2.5',
      '#t',
      '#f',
      '""',
      '()',
      '"n"',
      '"t"',
      '"l"',
      '"Cell"',
      '"WorkItem"',
      '"work"',
      '"helper"',
      '"__proto__"',
      '"rank"',
      '"next-run"',
      '"get-ready-batch"',
      '"list-selected-changes"',
      '"state"',
    );
    const { form } = fc.letrec((tie) => ({
      form: fc.oneof(
        { maxDepth: 4 },
        atom,
        fc
          .tuple(fc.constantFrom(...heads), fc.array(tie('form'), { maxLength: 3 }))
          .map(([head, args]) => `(${head} ${args.join(' ')})`),
      ),
    }));
    let successCount = 0;
    const expectNoInternalError = (source) => {
      try {
        evaluate(source);
        successCount++;
      } catch (error) {
        expect(error, String(error.stack)).toBeInstanceOf(ErrandError);
      }
    };
    await fc.assert(
      fc.property(
        fc.oneof(
          { weight: 9, arbitrary: form },
          { weight: 1, arbitrary: fc.string({ unit: fc.constantFrom(...'()"\\; a1#t\n') }) },
        ),
        expectNoInternalError,
      ),
      { seed: 4, numRuns: RUN_COUNT },
    );
    expect(successCount).toBeGreaterThan(RUN_COUNT / 20);
  });

  test.each([
    [
      'nested loops',
      `${'(for-each (list 1 2 3 4 5 6 7 8 9) '.repeat(12)}nil${')'.repeat(12)}`,
      /exceeds the maximum of \d+ steps/,
    ],
    [
      'exponential text growth',
      `(let ((a "xxxxxxxx")) ${'(let ((a (concat a a a a))) '.repeat(20)}a${')'.repeat(21)}`,
      /Concatenated text has \d+ characters|steps/,
    ],
    [
      'exponential list growth',
      `(let ((a (list 1 1))) ${'(let ((a (list a a a a))) '.repeat(20)}a${')'.repeat(21)}`,
      /exceeds the maximum of \d+ steps/,
    ],
    ['function definitions', '(lambda (x) x)', /r\.md:2:\d+: Unknown function lambda/],
  ])('rejects %s', (_, source, message) => {
    expect(() => createEvaluator()(source)).toThrow(message);
  });
});
