import { normalizeName } from '../../shared/paths';

/** A tag ends only at whitespace, at ASCII punctuation other than `_-/`, or at a character of two punctuation blocks. */
export const TAG_NAME = String.raw`[^\s!-,.:-@[-^\x60{-~\u2000-\u206f\u2e00-\u2e7f]+`;

const WHOLE_TAG_NAME_PATTERN = new RegExp(`^${TAG_NAME}$`);
const TAG_NAME_PATTERN = new RegExp(TAG_NAME, 'g');
/** Matches adjacent tags, except in a URL fragment, in a character reference or after a backslash. */
const POSSIBLE_TAGS_PATTERN = new RegExp(String.raw`(?<![A-Za-z\d/&\\])#${TAG_NAME}(?:#${TAG_NAME}){0,99}`, 'g');
const WORD_PREFIX_PATTERNS = [/^[\p{L}\p{N}\p{M}_/-]+/u, /^[\p{L}\p{N}\p{M}\p{Extended_Pictographic}_/-]+/u];

/** Returns true if `name`, which has no `#`, is a valid tag. */
export function isTagName(name: string): boolean {
  return WHOLE_TAG_NAME_PATTERN.test(name) && /\D/.test(name);
}

export function stripHashPrefix(name: string): string {
  return name.replace(/^#/, '');
}

export function normalizeTagNames(names: readonly string[]): string[] {
  return [...new Set(names.map(normalizeName))].filter(Boolean);
}

/** Returns each `#name` in `text` that may be intended as a tag, whether or not Obsidian indexes it. */
export function findPossibleTags(text: string): string[] {
  return (text.match(POSSIBLE_TAGS_PATTERN) ?? []).flatMap((match) => match.split('#').filter(isTagName));
}

/** Returns every word of `text` as a tag, for text in which tags need no `#`. */
export function splitIntoTagNames(text: string): string[] {
  return [...(text.match(TAG_NAME_PATTERN) ?? []), ...(text.match(/[\p{L}\p{N}\p{M}_/-]+/gu) ?? [])].filter(
    (name) => name !== '-',
  );
}

/** Returns `names`, and each name without the trailing punctuation that Obsidian includes in it, as in `#diary。`. */
export function addTrimmedTagNames(names: readonly string[]): string[] {
  return [...new Set(names)].flatMap((name) => [
    name,
    name.replace(/[_/-]{1,3}$/, ''),
    ...WORD_PREFIX_PATTERNS.map((pattern) => pattern.exec(name)?.[0] ?? ''),
  ]);
}
