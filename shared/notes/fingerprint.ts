/**
 * Returns a short hash of `line` that ignores whitespace and punctuation, to identify a generated line after
 * reformatting.
 */
export function computeFingerprint(line: string): string {
  const normalizedText =
    line.normalize('NFC').replace(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu, '') || line.trim();
  let hash = 0x811c9dc5;
  for (let index = 0; index < normalizedText.length; index++)
    hash = Math.imul(hash ^ normalizedText.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}
