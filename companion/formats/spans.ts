/** A range of offsets in a text. `to` is exclusive. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export function shiftSpan<T extends Span>(span: T, distance: number): T {
  return { ...span, from: span.from + distance, to: span.to + distance };
}

/** Returns the non-empty parts of `range` that `spans` do not cover. `spans` may be unsorted and may overlap. */
export function subtractSpans(range: Span, spans: readonly Span[]): Span[] {
  const gaps: Span[] = [];
  let offset = range.from;
  for (const { from, to } of [...spans.toSorted((a, b) => a.from - b.from), { from: range.to, to: range.to }]) {
    if (from > offset) gaps.push({ from: offset, to: from });
    offset = Math.max(offset, to);
  }
  return gaps;
}

/** Returns true if one of `spans`, which must be sorted and disjoint, contains `offset`. */
export function containsOffset(spans: readonly Span[], offset: number): boolean {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle]?.to ?? Infinity) <= offset) low = middle + 1;
    else high = middle;
  }
  return (spans[low]?.from ?? Infinity) <= offset;
}
