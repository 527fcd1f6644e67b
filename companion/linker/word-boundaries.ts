import type { Span } from '../formats/spans';

const UNSPACED_SCRIPTS =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const UNSPACED_PATTERN = new RegExp(`[${UNSPACED_SCRIPTS}]`, 'u');
/** Matches a character of a script in which a name can be followed by other letters without a space. */
export const SYLLABIC_PATTERN = new RegExp(`[${UNSPACED_SCRIPTS}\\p{sc=Hangul}]`, 'u');
/** A token is one syllabic character (composed or not), a word in any other script, or a punctuation character. */
export const TOKEN_PATTERN = new RegExp(
  `${SYLLABIC_PATTERN.source}[\\p{M}\\u1160-\\u11ff]*|[[\\p{L}\\p{N}\\p{M}\\u200c\\u200d]--${SYLLABIC_PATTERN.source}]+|[^\\s\\0]`,
  'gv',
);

/** Punctuation that joins a name to a word (`notes.md`, `a/b`, `don't`), or would change the syntax of the link. */
const JOINED_PREFIX_PATTERN = /[\p{L}\p{N}][-_/'’]$|[\\!@#^_.[\0]$/u;
const JOINED_SUFFIX_PATTERN = /^(?:[-_./\\@][\p{L}\p{N}]|['’](?!s\b)\p{L}|[([\0])/u;

/** Korean writes up to three particles, or a form of the copula, directly after a noun. */
const KOREAN_PARTICLES =
  '이 가 은 는 을 를 의 에 에서 에게 한테 께 께서 로 으로 로서 으로서 로써 으로써 와 과 랑 하고 도 만 뿐 들 부터 까지 보다 처럼 마다 조차 밖에 나 라고 라는 란 이다 였다 이었다 예요 이에요 입니다';
const KOREAN_SUFFIX_PATTERN = new RegExp(`^(?:${KOREAN_PARTICLES.replaceAll(' ', '|')}){0,3}(?!\\p{sc=Hangul})`, 'u');
const JAPANESE_COMPOUND_PATTERN = /^[\p{sc=Han}\p{sc=Katakana}ー]{2}$/u;
const KANA_PATTERN = /[\p{sc=Hiragana}\p{sc=Katakana}]/u;
/** The forms of する, which turns the preceding Japanese noun into a verb. */
const JAPANESE_VERB_SUFFIX_PATTERN = /^(?:す[るれ]|し(?!か)|さ[れせ]|でき)/;

/** The number of characters on each side of an offset that are segmented. It exceeds the length of a word. */
const CONTEXT_LENGTH = 24;
const WORD_SEGMENTER = new Intl.Segmenter('und', { granularity: 'word' });

/** Returns true if `span`, which consists of whole tokens, is not part of a longer word or compound in `text`. */
export function isWholeWord(text: string, { from, to }: Span): boolean {
  const [before, after] = sliceContext(text, { from, to });
  return (
    !JOINED_PREFIX_PATTERN.test(before) &&
    !JOINED_SUFFIX_PATTERN.test(after) &&
    !/\p{sc=Hangul}$/u.test(before) &&
    KOREAN_SUFFIX_PATTERN.test(after) &&
    !JAPANESE_VERB_SUFFIX_PATTERN.test(after) &&
    isWordBoundary(text, from) &&
    isWordBoundary(text, to)
  );
}

/** Returns the text just before and just after `span`, in composed form. */
export function sliceContext(text: string, { from, to }: Span): [before: string, after: string] {
  return [
    text.slice(Math.max(0, from - CONTEXT_LENGTH), from).normalize('NFC'),
    text.slice(to, to + CONTEXT_LENGTH).normalize('NFC'),
  ];
}

function isWordBoundary(text: string, offset: number): boolean {
  const [before, after] = sliceContext(text, { from: offset, to: offset });
  const [previous, next] = [[...before].at(-1) ?? '', [...after][0] ?? ''];
  if (!UNSPACED_PATTERN.test(previous) || !UNSPACED_PATTERN.test(next)) return true;
  // The segmenter splits Japanese compounds, which are runs of kanji and katakana. Chinese text has no kana.
  if (JAPANESE_COMPOUND_PATTERN.test(previous + next) && KANA_PATTERN.test(before + after)) return false;
  return WORD_SEGMENTER.segment(before + after).containing(before.length)?.index === before.length;
}
