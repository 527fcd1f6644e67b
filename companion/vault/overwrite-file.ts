import { hash } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
  writeSync,
} from 'node:fs';

/**
 * Returns the content that `overwriteFile` produces between its two steps. A longer text is appended to first, which
 * cannot overwrite a concurrent append and fails before any byte is changed if the disk is full. A shorter text is
 * truncated last.
 */
function getIntermediateContent(before: Buffer, after: Buffer): Buffer {
  return after.length > before.length
    ? Buffer.concat([before, after.subarray(before.length)])
    : Buffer.concat([after, before.subarray(after.length)]);
}

/** Returns a label, valid in a file name, with which `repairInterruptedWrite` recognizes the intermediate content. */
export function formatRepairLabel(before: Buffer, after: Buffer): string {
  const content = getIntermediateContent(before, after);
  if (content.equals(before) || content.equals(after)) return 'atomic'; // The write has only one step.
  return `${Math.min(before.length, after.length)}-${hash('sha1', content)}`;
}

/** Truncates the intermediate content to the shorter of the two texts. Any other content is left as it is. */
export function repairInterruptedWrite(file: string, label: string): void {
  const [length, expectedHash] = label.split('-');
  if (expectedHash === hash('sha1', readFileSync(file))) truncateSync(file, Number(length));
}

/** Returns true if `content` is `before`, or the result of an interrupted `overwriteFile`. */
export function canOverwrite(content: Buffer, before: Buffer, after: Buffer): boolean {
  return content.equals(before) || content.equals(getIntermediateContent(before, after));
}

/**
 * Changes the content of `file` from `before` to `after` in the same inode. Returns false if it has other content. All
 * buffers are prepared first, so that only a comparison runs between the last read and the write.
 */
export function overwriteFile(file: string, before: Buffer, after: Buffer): boolean {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const intermediateContent = getIntermediateContent(before, after);
  const buffer = Buffer.alloc(intermediateContent.length + 1);
  const descriptor = openSync(file, 'r+');
  const readContent = (): Buffer => buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0));
  try {
    const content = readContent();
    const isUnwritten = content.equals(before);
    if (!isUnwritten && !content.equals(intermediateContent)) return content.equals(after);
    try {
      if (isUnwritten && after.length > before.length) {
        const tail = after.subarray(before.length);
        appendFileSync(file, tail);
        if (!readContent().subarray(0, after.length).equals(intermediateContent)) {
          removeTail(file, descriptor, tail);
          return false;
        }
      }
      writeRange(descriptor, after, start, Math.min(before.length, after.length));
      if (after.length < before.length) ftruncateSync(descriptor, after.length);
      return true;
    } catch (error) {
      // Restoring `before` needs no additional disk space.
      ftruncateSync(descriptor, before.length);
      writeRange(descriptor, before, start, before.length);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}

function removeTail(file: string, descriptor: number, tail: Buffer): void {
  const content = readFileSync(file);
  if (content.subarray(-tail.length).equals(tail)) ftruncateSync(descriptor, content.length - tail.length);
}

function writeRange(descriptor: number, bytes: Buffer, start: number, end: number): void {
  for (let offset = start; offset < end;) offset += writeSync(descriptor, bytes, offset, end - offset, offset);
}
