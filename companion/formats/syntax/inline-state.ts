import type { InlineContext } from '@lezer/markdown';

/** The parser state of one inline section (a paragraph, heading or table cell). Offsets are document offsets. */
export class InlineState {
  /** The end offset of the last run of plain text. */
  textEnd = -1;
  openBracketCount = 0;
  /** The number of unclosed emphasis characters, by character. */
  readonly openEmphasisCounts = new Map<string, number>();
  private readonly nextOffsets = new Map<string, number>();

  constructor(readonly context: InlineContext) {}

  /**
   * Returns the offset of the first `needle` at or after `from`, or Infinity. The result is cached, which keeps many
   * unclosed delimiters linear, so `from` must not decrease between calls with the same `needle`.
   */
  findNext(needle: string, from: number): number {
    const cachedOffset = this.nextOffsets.get(needle) ?? -1;
    if (cachedOffset >= from) return cachedOffset;
    const index = this.context.text.indexOf(needle, from - this.context.offset);
    const offset = index < 0 ? Infinity : index + this.context.offset;
    this.nextOffsets.set(needle, offset);
    return offset;
  }
}

/** Sections are parsed one at a time, so one slot is enough. A WeakMap costs a fifth of the parse time. */
let currentState: InlineState | undefined;

export function getInlineState(context: InlineContext): InlineState {
  if (currentState?.context !== context) currentState = new InlineState(context);
  return currentState;
}

/** Runs `pattern`, which must be sticky or global, from the document offset `offset`. */
export function matchPatternAt(context: InlineContext, pattern: RegExp, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset - context.offset;
  return pattern.exec(context.text);
}

export function getCharacter(context: InlineContext, offset: number): string {
  return context.text.charAt(offset - context.offset);
}

export function addNode(context: InlineContext, name: string, from: number, to: number): number {
  return context.addElement(context.elt(name, from, to));
}

/** The return value of an inline parser that does not apply at the offset. */
export const NO_MATCH = -1;
