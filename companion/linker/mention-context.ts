import type { Span } from '../formats/spans';
import { isFunctionWord, isStopWord } from './function-words';
import { sliceContext, SYLLABIC_PATTERN } from './word-boundaries';

/** What the spelling and the adjacent words of one mention indicate about its meaning. */
export interface MentionContext {
  /** `initial` is a capital that the start of a sentence may explain. `proper` is any other capital. */
  readonly casing: 'lower' | 'initial' | 'proper' | 'uncased';
  /** True for several content words, which rarely have a second meaning. */
  readonly isPhrase: boolean;
  /** True if the mention is part of a longer capitalized name, such as "York" in "New York". */
  readonly isInLongerName: boolean;
  /** True if a content word is adjacent, so that the mention may be a verb or part of a compound. */
  readonly hasAdjacentContentWord: boolean;
}

const CASED_WORD = '[\\p{Lu}\\p{Ll}\\p{M}]+';
const PREVIOUS_WORD_PATTERN = new RegExp(`(${CASED_WORD})[ \\u00a0]$`, 'u');
const NEXT_WORD_PATTERN = new RegExp(`^[ \\u00a0](${CASED_WORD})`, 'u');
/** Matches text after which a capital is not explained by a sentence, list item, table cell or quotation starting. */
const MID_SENTENCE_PATTERN = /[\p{L}\p{N},;→][*_=~]*[ \u00a0]*[*_=~(]*$/u;
const CAPITALIZED_PATTERN = /^\p{Lu}./u;
/** Three Han or Hangul syllables, or five characters of another syllabic script, are as specific as two words. */
const SYLLABIC_PHRASE_PATTERN = new RegExp(`[\\p{sc=Han}\\p{sc=Hangul}]{3}|${SYLLABIC_PATTERN.source}{5}`, 'u');

export function getMentionContext(linkableText: string, span: Span): MentionContext {
  const mention = linkableText.slice(span.from, span.to).normalize('NFC');
  const [before, after] = sliceContext(linkableText, span);
  const words = mention.split(/[\s-]+/);
  const previousMatch = PREVIOUS_WORD_PATTERN.exec(before);
  const [previousWord, nextWord] = [previousMatch?.[1] ?? '', NEXT_WORD_PATTERN.exec(after)?.[1] ?? ''];
  const followsCapital = CAPITALIZED_PATTERN.test(previousWord);
  const followsName = followsCapital && MID_SENTENCE_PATTERN.test(before.slice(0, previousMatch?.index));
  // After a content word that starts a sentence, the capital may belong to a longer name, as in "Lake Placid is".
  const isMidSentence = MID_SENTENCE_PATTERN.test(before) && !(followsCapital && !isFunctionWord(previousWord));
  return {
    casing: getCasing(mention, isMidSentence),
    isPhrase: words.filter((word) => !isStopWord(word)).length > 1 || SYLLABIC_PHRASE_PATTERN.test(mention),
    isInLongerName:
      (followsName && CAPITALIZED_PATTERN.test(mention)) ||
      (CAPITALIZED_PATTERN.test(nextWord) && CAPITALIZED_PATTERN.test(words.at(-1) ?? '')),
    hasAdjacentContentWord: !isFunctionWord(previousWord) || !isFunctionWord(nextWord),
  };
}

function getCasing(mention: string, isMidSentence: boolean): MentionContext['casing'] {
  if (!/\p{Lu}/u.test(mention)) return /\p{Ll}/u.test(mention) ? 'lower' : 'uncased';
  return isMidSentence || /.\p{Lu}/u.test(mention) ? 'proper' : 'initial';
}
