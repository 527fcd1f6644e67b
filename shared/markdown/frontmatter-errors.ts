import type { NoteParts } from './frontmatter';

const CURLY_QUOTED_PATTERN = /^[“”„‘’‚«»][^]*[“”‘’«»]$/;
/** Matches a line of dashes before a property. Smart punctuation replaces `--` with a longer dash. */
const MALFORMED_FRONTMATTER_PATTERN = /^\s*[-–—]{1,5}[ \t\u00a0]*[\r\n]+[\w"-]{1,60}:\s/;

export const DELIMITER_ERROR = 'Invalid frontmatter: the properties must be between two lines that contain only "---".';

/** Returns true if the note starts with properties that are unclosed or have invalid delimiters. */
export function hasMalformedFrontmatter({ closing, body }: NoteParts): boolean {
  return !closing && MALFORMED_FRONTMATTER_PATTERN.test(body);
}

/** Returns true if a `---` line in the body is directly followed by properties that include `name`. */
export function hasPropertyInBody({ body }: NoteParts, name: string): boolean {
  return new RegExp(String.raw`^---[ \t]*\r?\n(?:\w+:.*\r?\n){0,20}${name}:`, 'im').test(body);
}

/** Returns a message if `value`, or an item of it, is enclosed in curly quotes, which YAML keeps as part of the text. */
export function findCurlyQuoteError(name: string, value: unknown): string | null {
  const item = [value].flat().find((item) => typeof item === 'string' && CURLY_QUOTED_PATTERN.test(item));
  return typeof item === 'string'
    ? `The value ${item.slice(0, 80)} of "${name}" has curly quotes. Replace them with straight quotes (").`
    : null;
}
