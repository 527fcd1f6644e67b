const UNSPACED_SCRIPT_PATTERN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]/gu;
const WORD_CHARACTER_PATTERN = /[\p{L}\p{N}]/u;
const MAX_PHRASES = 32;
const SNIPPET_CHARS_BEFORE = 80;
const SNIPPET_CHARS_AFTER = 160;

/**
 * Chinese and Japanese have no spaces between words, so each character becomes a token, and a character sequence is
 * searched as a phrase.
 */
export function segmentCjk(text: string): string {
  return text.normalize('NFKC').replace(UNSPACED_SCRIPT_PATTERN, ' $& ');
}

/** Splits `query` into words and "quoted phrases". No other query syntax is supported. */
export function parseQueryPhrases(query: string): string[] {
  return [...query.replace(/\p{Cc}/gu, ' ').matchAll(/"([^"]+)"|[^\s"、。,，]+/g)]
    .map(([word, quoted]) => quoted ?? word)
    .filter((phrase) => WORD_CHARACTER_PATTERN.test(phrase))
    .slice(0, MAX_PHRASES);
}

/**
 * Returns the part of `text` around the first match of the longest matching phrase, or of a phrase's prefix if no
 * phrase matches.
 */
export function extractSnippet(text: string, phrases: readonly string[]): string {
  const longestFirst = phrases.toSorted((a, b) => b.length - a.length);
  const stems = longestFirst.map((phrase) => phrase.slice(0, Math.max(3, phrase.length - 3)));
  let matchIndex = -1;
  for (const searchTerm of [...longestFirst, ...stems])
    if (matchIndex < 0) matchIndex = text.search(new RegExp(RegExp.escape(searchTerm), 'i'));
  const [from, to] = [Math.max(0, matchIndex - SNIPPET_CHARS_BEFORE), matchIndex + SNIPPET_CHARS_AFTER];
  const snippet = text.slice(from, to).replace(/\s+/g, ' ').trim().toWellFormed();
  return `${from > 0 ? '…' : ''}${snippet}${to < text.length ? '…' : ''}`;
}
