import { parser, Table } from '@lezer/markdown';
import { BlockSyntax, lastDelimiterOffsets } from './blocks';
import { InlineSyntax } from './inline';
import { Links } from './links';

export type SyntaxTree = ReturnType<typeof parser.parse>;
export type SyntaxNode = SyntaxTree['topNode'];

const obsidianParser = parser.configure([Table, BlockSyntax, Links, InlineSyntax]);
const linkParser = obsidianParser.configure([
  { remove: ['IndentedCode', 'FencedCode', 'HTMLBlock', 'BlockComment', 'BlockMath', 'LinkDefinition', 'Table'] },
  { remove: ['InlineCode', 'InlineMath', 'HTMLTag'] },
]);

/** Parses Obsidian's dialect of Markdown. Node offsets are offsets in `text`. */
export function parseSyntaxTree(text: string): SyntaxTree {
  const source = normalizeSource(text);
  const context = obsidianParser.startParse(source);
  lastDelimiterOffsets.set(context, { '%%': source.lastIndexOf('%%'), $$: source.lastIndexOf('$$') });
  for (;;) {
    const tree = context.advance();
    if (tree) return tree;
  }
}

/** Parses `text` without the syntax that hides links: code, maths, comments and HTML. */
export function parseLinksOnly(text: string): SyntaxTree {
  return linkParser.parse(normalizeSource(text));
}

/**
 * Converts line endings to LF, which is all that the library supports, and stops the table parser from splitting a
 * wikilink at an unescaped `|`. Offsets are preserved.
 */
function normalizeSource(text: string): string {
  return text
    .replaceAll('\r\n', ' \n')
    .replaceAll('\r', '\n')
    .replace(/\[\[[^[\]\n|]*\|[^[\]\n]*\]\]/g, (wikilink) => wikilink.replaceAll('|', ' '));
}
