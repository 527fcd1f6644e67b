const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';
const KEY_LENGTH = 10;
const GENERATED_KEY_PATTERN = new RegExp(`^[a-z]-[${ALPHABET}]{${KEY_LENGTH}}$`);

/** Returns a random key such as `w-k3m9x2abcd`. Keys must be unique but not secret, so `Math.random` is sufficient. */
export function generateKey(prefix: string): string {
  let key = `${prefix}-`;
  for (let index = 0; index < KEY_LENGTH; index++) key += ALPHABET.charAt(Math.floor(Math.random() * ALPHABET.length));
  return key;
}

export function isGeneratedKey(key: string): boolean {
  return GENERATED_KEY_PATTERN.test(key);
}

export const MAX_PRIORITY = 999_999;

/**
 * Returns a key that sorts by `lane`, descending `priority`, then `time`. The tab sorts before any character of a lane
 * name.
 */
export function computeRank(lane: string, priority: number, time: number): string {
  const inverted = MAX_PRIORITY - Math.max(-MAX_PRIORITY, Math.min(MAX_PRIORITY, Math.round(priority)));
  return `${lane}\t${inverted.toString(36).padStart(5, '0')}${Math.round(time).toString(36).padStart(9, '0')}`;
}

/** Returns the bounds that contain every rank in `lane`. */
export function getLaneBounds(lane: string): { above: string; atMost: string } {
  return { above: `${lane}\t`, atMost: `${lane}\n` };
}

export function splitRank(rank: string): { lane: string; order: string } {
  const [lane = '', order = ''] = rank.split('\t');
  return { lane, order };
}
