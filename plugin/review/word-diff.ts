import { diffArrays } from 'diff';
import type { ChangeDiff, DiffBlock } from '../../shared/notes/diff';

export interface DiffSegment {
  readonly kind: 'same' | 'removed' | 'added';
  readonly text: string;
}

/** One diff hunk: its `@@` header text, and its content as a sequence of unchanged, removed and added segments. */
export interface Hunk {
  readonly header: string;
  readonly segments: readonly DiffSegment[];
}

/** Text that exceeds either limit is displayed as one removal and one addition instead of a word diff. */
const MAX_WORD_DIFF_LENGTH = 20_000;
const MAX_EDIT_DISTANCE = 400;

/** Finds word boundaries, including in scripts that do not use spaces. */
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

export function buildWordDiff(diff: ChangeDiff): Hunk[] {
  return diff.map(({ header, blocks }) => ({ header, segments: buildSegments(blocks) }));
}

export function diffWords(before: string, after: string): DiffSegment[] {
  const changes =
    before.length + after.length <= MAX_WORD_DIFF_LENGTH &&
    diffArrays(splitWords(before), splitWords(after), { maxEditLength: MAX_EDIT_DISTANCE });
  if (!changes) return createReplacementSegments(before, after);

  const segments: DiffSegment[] = [];
  let [removed, added] = ['', ''];
  for (const [index, change] of changes.entries()) {
    const text = change.value.join('');
    // Merge a space between two replaced words into the replacement, so that a replaced phrase is not fragmented.
    const isJoiningSpace = text === ' ' && removed !== '' && added !== '' && index < changes.length - 1;
    if (change.removed || (isJoiningSpace && !change.added)) removed += text;
    if (change.added || (isJoiningSpace && !change.removed)) added += text;
    if (change.added || change.removed || isJoiningSpace) continue;
    segments.push(...createReplacementSegments(removed, added), { kind: 'same', text });
    [removed, added] = ['', ''];
  }
  return [...segments, ...createReplacementSegments(removed, added)];
}

function buildSegments(blocks: readonly DiffBlock[]): DiffSegment[] {
  const segments: DiffSegment[][] = [];
  let [removed, added] = ['', ''];
  const flushSegments = (): void => {
    segments.push(removed && added ? diffWords(removed, added) : createReplacementSegments(removed, added));
    [removed, added] = ['', ''];
  };
  for (const block of blocks) {
    const text = `${block.text}\n`;
    if (block.kind === 'removed') removed += text;
    else if (block.kind === 'added') added += text;
    else {
      flushSegments();
      segments.push([{ kind: 'same', text }]);
    }
  }
  flushSegments();
  return segments.flat();
}

function createReplacementSegments(removed: string, added: string): DiffSegment[] {
  const segments: DiffSegment[] = [
    { kind: 'removed', text: removed },
    { kind: 'added', text: added },
  ];
  return segments.filter(({ text }) => text !== '');
}

function splitWords(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}
