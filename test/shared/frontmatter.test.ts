import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseProperties, setProperties, splitNote } from '../../shared/markdown/frontmatter';

const buildNestedYaml = (depth) => Array.from({ length: depth }, (_, level) => `${' '.repeat(level)}k:\n`).join('');
const EXPONENTIAL_ALIASES = Array.from(
  { length: 9 },
  (_, index) => `k${index + 1}: &k${index + 1} [${Array(9).fill(`*k${index}`)}]\n`,
).join('');

test.each([
  ['deeply nested brackets', `k: ${'['.repeat(100_000)}`, 'nesting exceeds the maximum depth of 64'],
  ['deeply nested dashes', `k:\n${'- '.repeat(100_000)}x`, 'nesting exceeds the maximum depth of 64'],
  ['deep indentation', buildNestedYaml(70), 'nesting exceeds the maximum depth of 64'],
  ['exponential alias expansion', `k0: &k0 x\n${EXPONENTIAL_ALIASES}`, 'alias'],
  ['oversized frontmatter', `k: ${'x'.repeat(300_000)}`, 'the maximum is 262144'],
  ['a duplicate key', 'k: 1\n"k": 2\n', 'duplicate property "k"'],
  ['a list', '- a\n', 'expected a mapping of "name: value" lines'],
])('parseProperties rejects %s', (_, yaml, cause) => {
  expect(() => parseProperties(yaml)).toThrow(cause);
});

test('parseProperties accepts nesting at the maximum depth', () => {
  expect(parseProperties(buildNestedYaml(64))).toHaveProperty('k.k.k');
});

test('parseProperties does not count brackets in a string as nesting', () => {
  expect(parseProperties(`k: "${'['.repeat(99)}"`).k).toHaveLength(99);
});

test('parseProperties accepts 20,000 keys', () => {
  expect(
    Object.keys(parseProperties(Array.from({ length: 20_000 }, (_, index) => `k${index}: 1\n`).join(''))),
  ).toHaveLength(20_000);
});

test('setProperties round-trips any value without changing other bytes', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'-:# \n\r\t"\'[]0e\u00a0\u2028') }),
  );
  const value = fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text));
  const existingProperty = fc.constantFrom('', 'k:\n', 'k: [a]\n', 'k:\n- a\n', 'k: >\n  a\n', 'k: "a\n  b"\n');
  await fc.assert(
    fc.property(value, existingProperty, fc.constantFrom('\n', '\r\n'), (newValue, property, eol) => {
      const buildNote = (propertyLines) =>
        `---\nid: 007 # mine\n${propertyLines}z: [a,  b]\n---\nBody`.replaceAll('\n', eol);
      const updatedText = setProperties(buildNote(property), { k: newValue });
      expect(parseProperties(splitNote(updatedText).yaml)).toEqual({ id: 7, k: newValue, z: ['a', 'b'] });
      expect(setProperties(updatedText, { k: undefined })).toBe(buildNote(''));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['a: 1\n...\n', 'a: 1\nrun: false\n...\n'],
  [
    '# mine\n{"id": 007, "run": true, # why\n"z": ["#a",\n 1.10]} # last\n',
    '# mine\nid: 007\nrun: false\n# why\nz: ["#a",\n   1.10]\n# last\n',
  ],
])('setting a property in %j preserves the other lines', (yaml, expected) => {
  expect(setProperties(`---\n${yaml}---\n`, { run: false })).toBe(`---\n${expected}---\n`);
});

test.each(['run: &a true\nmine: *a\n', 'first: &a 1\nrun: &a 2\nmine: *a\n'])(
  'setProperties throws if the edit would change an alias in %j',
  (yaml) => {
    expect(() => setProperties(`---\n${yaml}---\n`, { run: false })).toThrow('Cannot write run without corrupting');
  },
);
