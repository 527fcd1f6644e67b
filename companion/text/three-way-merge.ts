import { combineEdits, computeWordEdits, type TextEdit } from './text-edits';

/**
 * An edit at the first and the last offset at which it produces the same text. In repeated text, a diff may choose any
 * offset in that range.
 */
interface SlidingEdit {
  readonly first: TextEdit;
  readonly last: TextEdit;
  readonly isWholeLines: boolean;
}

/**
 * Three-way merges `mine` and `theirs` against `base`. Returns null if the edits conflict, or if their positions are
 * too ambiguous to exclude a conflict.
 */
export function mergeTexts(base: string, mine: string, theirs: string): string | null {
  if (mine === base || mine === theirs) return theirs;
  if (theirs === base) return mine;
  if (base !== '' && !base.endsWith('\n')) {
    // Append a line ending, so that the last line is handled like any other whole line.
    const eol = (base + mine).includes('\r\n') ? '\r\n' : '\n';
    const merged = mergeTexts(base + eol, mine + eol, theirs + eol);
    return merged?.endsWith(eol) ? merged.slice(0, -eol.length) : null;
  }
  const [myEdits, theirEdits] = [computeSlidingEdits(base, mine), computeSlidingEdits(base, theirs)];
  const myUniqueEdits = excludeSharedEdits(myEdits, theirEdits);
  if (hasAnyConflict(base, myUniqueEdits, excludeSharedEdits(theirEdits, myEdits))) return null;
  // Of two insertions at one offset, the whole-line insertion comes first, so that the other stays on its original
  // line.
  const edits = [...myUniqueEdits, ...theirEdits].sort((x, y) => Number(y.isWholeLines) - Number(x.isWholeLines));
  const combineAtPosition = (position: 'first' | 'last'): string | null =>
    combineEdits(
      base,
      edits.map((edit) => edit[position]),
    );
  const merged = combineAtPosition('last') ?? combineAtPosition('first');
  return merged === null || hasDuplicatedChange(base, mine, theirs, merged) ? null : merged;
}

function computeSlidingEdits(base: string, changedText: string): SlidingEdit[] {
  return computeWordEdits(base, changedText).map((edit, index, allEdits) =>
    toSlidingEdit(base, edit, allEdits[index - 1]?.to ?? 0, allEdits[index + 1]?.from ?? base.length),
  );
}

function toSlidingEdit(base: string, edit: TextEdit, lowerBound: number, upperBound: number): SlidingEdit {
  const { from, to, text } = edit;
  const isLineStart = (offset: number): boolean => offset === 0 || base[offset - 1] === '\n';
  if (from < to && text !== '')
    return { first: edit, last: edit, isWholeLines: isLineStart(from) && isLineStart(to) && text.endsWith('\n') };

  const slidingText = text || base.slice(from, to);
  const contextText = base.slice(lowerBound, from) + slidingText + base.slice(to, upperBound);
  let [minOffset, maxOffset] = [from - lowerBound, from - lowerBound];
  while (minOffset > 0 && contextText[minOffset - 1] === contextText[minOffset - 1 + slidingText.length]) minOffset--;
  while (
    maxOffset + slidingText.length < contextText.length &&
    contextText[maxOffset] === contextText[maxOffset + slidingText.length]
  )
    maxOffset++;
  const offsets = Array.from({ length: maxOffset - minOffset + 1 }, (_, step) => minOffset + step);
  const lineOffsets = offsets.filter(
    (offset) => isLineStart(lowerBound + offset) && contextText[offset + slidingText.length - 1] === '\n',
  );
  const createEditAtOffset = (offset: number): TextEdit => ({
    from: lowerBound + offset,
    to: lowerBound + offset + to - from,
    text: text && contextText.slice(offset, offset + text.length),
  });
  return {
    first: createEditAtOffset(lineOffsets[0] ?? minOffset),
    last: createEditAtOffset(lineOffsets.at(-1) ?? maxOffset),
    isWholeLines: lineOffsets.length > 0,
  };
}

function excludeSharedEdits(edits: readonly SlidingEdit[], otherEdits: readonly SlidingEdit[]): SlidingEdit[] {
  const getEditKey = ({ last }: SlidingEdit): string => `${last.from} ${last.to} ${last.text}`;
  const sharedKeys = new Set(otherEdits.map(getEditKey));
  return edits.filter((edit) => !sharedKeys.has(getEditKey(edit)));
}

function hasAnyConflict(base: string, mine: readonly SlidingEdit[], theirs: readonly SlidingEdit[]): boolean {
  let startIndex = 0;
  return mine.some((a) => {
    while ((theirs[startIndex]?.last.to ?? Infinity) < a.first.from) startIndex++;
    for (let index = startIndex, b = theirs[index]; b && b.first.from <= a.last.to; b = theirs[++index])
      if (isConflict(base, a, b)) return true;
    return false;
  });
}

/**
 * Returns true if `a` and `b`, two different edits whose ranges overlap or are adjacent, cannot be merged
 * automatically.
 */
function isConflict(base: string, a: SlidingEdit, b: SlidingEdit): boolean {
  if (!a.isWholeLines || !b.isWholeLines) {
    const [lineEdit, wordEdit] = a.isWholeLines ? [a, b] : [b, a];
    return !lineEdit.isWholeLines || wordEdit.first.from < lineEdit.last.to;
  }
  const isInsertion = ({ last }: SlidingEdit): boolean => last.from === last.to;
  return (isInsertion(a) && isInsertion(b)) || hasContentOverlap(base, a, b) || hasContentOverlap(base, b, a);
}

/**
 * Returns true if the edit's range overlaps the text that `other` covers. Blank lines around that text are excluded,
 * because they belong to neither adjacent paragraph.
 */
function hasContentOverlap(base: string, { first, last }: SlidingEdit, other: SlidingEdit): boolean {
  const coveredText = base.slice(other.first.from, other.last.to);
  const from = other.last.to - coveredText.trimStart().length;
  const to = other.first.from + coveredText.trimEnd().length;
  return from < to && first.from < to && last.to > from;
}

/**
 * Returns true if both sides added the same line, or both removed a copy of it, and `merged` contains that change
 * twice.
 */
function hasDuplicatedChange(base: string, mine: string, theirs: string, merged: string): boolean {
  const [baseCounts, myCounts, theirCounts, mergedCounts] = [
    countLines(base),
    countLines(mine),
    countLines(theirs),
    countLines(merged),
  ];
  return [...baseCounts.keys(), ...myCounts.keys()].some((line) => {
    const getCountDelta = (counts: Map<string, number>): number =>
      (counts.get(line) ?? 0) - (baseCounts.get(line) ?? 0);
    const [myDelta, theirDelta] = [getCountDelta(myCounts), getCountDelta(theirCounts)];
    return (
      myDelta * theirDelta > 0 &&
      Math.abs(getCountDelta(mergedCounts)) > Math.max(Math.abs(myDelta), Math.abs(theirDelta)) &&
      /[\p{L}\p{N}]/u.test(line)
    );
  });
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split(/\r?\n/)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
