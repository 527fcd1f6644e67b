import { normalizeName } from '../../shared/paths';

/** Words that identify no subject. They are never linked, even if they equal a title or alias. */
const STOP_WORDS = new Set(
  `about after all and any are before but can each for from has have here how index into its more new not note notes now
  one other our out readme see should some that the their then these this todo untitled use was were what when where
  which while who why will with you your`.split(/\s+/),
);
const MAX_SHORT_WORD_LENGTH = 3;

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(normalizeName(word));
}

/** Approximates articles, prepositions and conjunctions, which are short in most languages. */
export function isFunctionWord(word: string): boolean {
  return word.length <= MAX_SHORT_WORD_LENGTH || isStopWord(word);
}
