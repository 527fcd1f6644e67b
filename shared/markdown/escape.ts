/**
 * Inserted into agent text to prevent its execution without changing its appearance. A code fence is insufficient:
 * Templater executes `<%` in any rendered text, and Dataview executes any code element that starts with `=`.
 */
const ZERO_WIDTH_SPACE = '\u200b';

// eslint-disable-next-line no-control-regex -- these are the characters to be removed
const ANSI_ESCAPE_PATTERN = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\))/g;
const CONTROL_CHARACTER_PATTERN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\u2028\u2029\u{e0000}-\u{e007f}]/gu;

/**
 * Replaces control and bidirectional characters, which could hide or reorder displayed text, with `\u{...}` escapes.
 */
export function escapeControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARACTER_PATTERN, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

/** Strips ANSI escape sequences (colors, cursor movement) from `text` and escapes the remaining control characters. */
export function sanitizeTerminalText(text: string): string {
  const lines = `${text.replace(ANSI_ESCAPE_PATTERN, '')}\n`.replace(/\r+\n?/g, (run) =>
    run.endsWith('\n') ? '\n' : run,
  );
  return escapeControlCharacters(lines.slice(0, -1));
}

function escapeTemplateSyntax(text: string): string {
  return text.replace(/<(?=%)|%(?=%)|:(?=:)/g, `$&${ZERO_WIDTH_SPACE}`);
}

/** Removes the zero-width spaces that escaping inserted, for display as plain text. */
export function stripZeroWidthSpaces(text: string): string {
  return text.replaceAll(ZERO_WIDTH_SPACE, '');
}

/** Escapes links, tags, checkboxes, HTML, math and code in `text`. Emphasis and lists are preserved. */
export function escapeMarkdown(text: string): string {
  return escapeTemplateSyntax(sanitizeTerminalText(text))
    .replace(/[\\`<[\]$]|&(?=#?\w+;)|#(?=[^\s#])|~(?=~~)/g, '\\$&')
    .replace(/^[\s>*+\-\d.)]*=?/gm, (start) => start.replace('=', `${ZERO_WIDTH_SPACE}=`));
}

export function escapeMarkdownLine(text: string): string {
  return escapeMarkdown(text.replace(/\s+/g, ' ').trim());
}

/** Escapes `text` for a frontmatter property, where Obsidian parses links but does not render Markdown. */
export function escapePropertyValue(text: string): string {
  return escapeTemplateSyntax(sanitizeTerminalText(text).replace(/\s+/g, ' ').trim()).replace(
    /\[(?=\[)|\](?=\()|<|`/g,
    `$&${ZERO_WIDTH_SPACE}`,
  );
}

/** Wraps `text` in a code fence longer than any backtick sequence in it, so that `text` cannot close the block. */
export function formatCodeBlock(text: string, language = 'text'): string {
  const body = escapeTemplateSyntax(escapeControlCharacters(text)).replace(/^(\s*)(?=\$?=)/, `$1${ZERO_WIDTH_SPACE}`);
  let maxBacktickCount = 2;
  for (const [run] of body.matchAll(/`{3,}/g)) maxBacktickCount = Math.max(maxBacktickCount, run.length);
  const fence = '`'.repeat(maxBacktickCount + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** Formats an Obsidian callout. `title` and `body` must already be escaped. */
export function formatCallout(kind: string, title: string, body: string, isCollapsed = false): string {
  const header = `> [!${kind}]${isCollapsed ? '-' : ''} ${title}`;
  return body ? `${header}\n${body.replace(/^/gm, '> ').replace(/^> $/gm, '>')}` : header;
}

/** Returns a wikilink to `path`, or the escaped path if it contains characters that are invalid in a wikilink. */
export function formatWikilink(path: string, label?: string): string {
  if (/[#|^[\]<`$\p{Cc}]|%%|::/u.test(path)) return escapeMarkdownLine(path);
  const target = path.replace(/\.md$/i, '');
  return label === undefined || label === target ? `[[${target}]]` : `[[${target}|${label}]]`;
}

const ACTIVE_CONTENT_PATTERNS: readonly [RegExp, string][] = [
  [/<%/, 'Templater code'],
  [
    /(?:```|~~~)\s*(?:dataview|datacore|js-engine|meta-bind|button|run-|tasks|templater|customjs|quickadd)|`\s*\$?=/i,
    'a query or script block',
  ],
  // Markdown has many URL syntaxes, so match every image except a wikilink embed or a plain local path.
  [
    /!\[(?!\[[^[\]]{1,300}\]\](?![([]))(?![^[\]`\\]{0,300}\]\((?![/\s])[^:&\\<)[]{1,300}\))/,
    'an image that may load from the web',
  ],
  [/<\/?[a-z][a-z\d-]*(?:[\s/>]|$)/i, 'HTML'],
  [/\b(?:obsidian|javascript|file):(?=\S)/i, 'a link that runs an action'],
];

/** Returns a description of each kind of content in `text` that would execute or load a resource in a note. */
export function detectActiveContent(text: string): string[] {
  return ACTIVE_CONTENT_PATTERNS.filter(([pattern]) => pattern.test(text)).map(([, description]) => description);
}
