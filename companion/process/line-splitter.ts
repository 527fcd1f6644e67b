import { LIMITS } from '../../shared/limits';

const NEWLINE = 0x0a;

export const TRUNCATION_MARKER = ' [truncated]';

/** Splits a byte stream on 0x0A only (readline also splits on U+2028). Buffers at most `LIMITS.lineBytes` per line. */
export class LineSplitter {
  private bufferedParts: Buffer[] = [];
  private lineByteCount = 0;

  pushChunk(chunk: Buffer): string[] {
    const firstNewline = chunk.indexOf(NEWLINE);
    if (firstNewline < 0) {
      this.bufferPart(chunk);
      return [];
    }
    const lastNewline = chunk.lastIndexOf(NEWLINE);
    this.bufferPart(chunk.subarray(0, firstNewline));
    const lines = [
      this.takeLine(),
      ...(lastNewline > firstNewline ? chunk.toString('utf8', firstNewline + 1, lastNewline).split('\n') : []),
    ];
    this.bufferPart(chunk.subarray(lastNewline + 1));
    return lines.map((line) => (line.endsWith('\r') ? line.slice(0, -1) : line));
  }

  /** Returns the final line if it has no trailing newline, or an empty array. */
  flushRemainder(): string[] {
    return this.lineByteCount > 0 ? [this.takeLine()] : [];
  }

  private bufferPart(part: Buffer): void {
    const remainingBytes = LIMITS.lineBytes - this.lineByteCount;
    if (remainingBytes > 0 && part.length > 0) this.bufferedParts.push(part.subarray(0, remainingBytes));
    this.lineByteCount += part.length;
  }

  private takeLine(): string {
    const line =
      Buffer.concat(this.bufferedParts).toString() + (this.lineByteCount > LIMITS.lineBytes ? TRUNCATION_MARKER : '');
    this.bufferedParts = [];
    this.lineByteCount = 0;
    return line;
  }
}
