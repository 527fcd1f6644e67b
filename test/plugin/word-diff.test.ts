import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffTexts } from '../../companion/changes/propose/compute-diff';
import { findLinkChanges } from '../../plugin/review/link-changes';
import { buildWordDiff, diffWords } from '../../plugin/review/word-diff';

const DELIMITERS = { same: ['', ''], removed: ['⟨', '⟩'], added: ['«', '»'] };
const formatSegments = (segments) => segments.map(({ kind, text }) => DELIMITERS[kind].join(text)).join('');
const joinSegmentsExcept = (segments, excludedKind) =>
  segments.map(({ kind, text }) => (kind === excludedKind ? '' : text)).join('');

test.each([
  ['two barows here', 'two barrows here', 'two ⟨barows⟩«barrows» here'],
  ['see the old plan now', 'see a new rota now', 'see ⟨the old plan⟩«a new rota» now'],
  ['the garlic is', 'the [[Garlic|garlic]] is', 'the «[[Garlic|»garlic«]]» is'],
  ['我们明天去北京。', '我们明天去上海。', '我们明天去⟨北京⟩«上海»。'],
  ['私は東京に行きます', '私は京都に行きます', '私は⟨東京⟩«京都»に行きます'],
])('diffWords marks the changed words from %s to %s', (before, after, expected) => {
  expect(formatSegments(diffWords(before, after))).toBe(expected);
});

test('both texts can be reconstructed from the segments', async () => {
  const text = fc
    .array(fc.constantFrom('a', 'bed', ' ', ' ', '\n', '東京', '[[', '👩‍🌾', '.'))
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const segments = diffWords(before, after);
      expect([joinSegmentsExcept(segments, 'added'), joinSegmentsExcept(segments, 'removed')]).toEqual([before, after]);
    }),
  );
});

test('a long rewrite is one removal and one addition', () => {
  const buildWords = (prefix) => Array.from({ length: 1000 }, (_, index) => prefix + index).join(' ');
  expect(diffWords(buildWords('a'), buildWords('b')).map(({ kind }) => kind)).toEqual(['removed', 'added']);
});

test('a note’s own list markers and @@ are text, not diff syntax', () => {
  const hunks = buildWordDiff(diffTexts('Top\n', 'Top\n- one\n@@ two\n+ three\n'));
  expect(hunks.map(({ header, segments }) => [header, formatSegments(segments)])).toEqual([
    ['line 2', 'Top\n«- one\n@@ two\n+ three\n»'],
  ]);
});

test('findLinkChanges lists only links whose target changed', () => {
  const diff = diffTexts('[[A|x]] [[B]] [c](https://a.example/1)\n', '[[A|y]] [[C#h]] [c](https://b.example/1)\n');
  expect(findLinkChanges(buildWordDiff(diff))).toEqual({
    removed: ['B', 'https://a.example/1'],
    added: ['C#h', 'https://b.example/1'],
  });
});
