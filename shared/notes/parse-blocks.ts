/** Parses generated Markdown into plain text, for display without a Markdown renderer. */
import { stripZeroWidthSpaces } from '../markdown/escape';

/** A callout or a paragraph. A paragraph has `kind` 'text' and an empty `title`. */
export interface TextBlock {
  readonly kind: string;
  readonly title: string;
  readonly text: string;
}

const OPEN_LINK_PATTERN = /^(\w+) \[(.*)\]\(obsidian:[^()\s]*\)$/;

/** The inverse of `escapeMarkdown`. */
export function unescapeMarkdown(markdown: string): string {
  return stripZeroWidthSpaces(markdown).replace(/\\([\\`<[\]$&#~])/g, '$1');
}

export function parseBlocks(markdown: string): TextBlock[] {
  return markdown
    .split(/(?:\r?\n){2,}/)
    .map((block) => block.replace(/^[\r\n]+/, '').trimEnd())
    .filter(Boolean)
    .map((block) => {
      const [, kind, title = '', body = ''] = /^> \[!(\w+)\]-? ?(.*)\r?\n?([^]*)/.exec(block) ?? [];
      return kind
        ? {
            kind,
            title: unescapeMarkdown(title.replace(OPEN_LINK_PATTERN, '$1 $2')),
            text: unescapeMarkdown(body.replace(/^> ?/gm, '')),
          }
        : { kind: 'text', title: '', text: unescapeMarkdown(block.replace(/^\*stderr:\*/gm, 'stderr:')) };
    });
}

/**
 * Parses one part of a transcript, without the heading on its first line and the link to the next part on its last.
 * Agent text is escaped, so it cannot contain a wikilink.
 */
export function parseTranscript(body: string): TextBlock[] {
  return parseBlocks(body.replace(/^\*\*.*/, '').replace(/\n[^\n[]*\[\[[^[\]\n]+\]\]\.?\s*$/, ''));
}
