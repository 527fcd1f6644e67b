import type { BlockContext, BlockParser, LeafBlock, Line, MarkdownConfig } from '@lezer/markdown';
import { LINK_TITLE } from './links';

/** The library takes quadratic time on deeply nested containers, so the rest of such a line is parsed as text. */
const MAX_CONTAINER_DEPTH = 100;
/** The library also takes quadratic time to merge quote marks into a paragraph, so a longer one is split. */
const MAX_NESTED_PARAGRAPH_LENGTH = 100_000;
const MAX_SCANNED_PARAGRAPH_LENGTH = 4096;
const FOOTNOTE_INDENT = 4;
const FOOTNOTE_LABEL_PATTERN = /^\[\^[^\s[\]]+\]:[ \t]*/;
const DEFINITION_PATTERN = new RegExp(
  String.raw`^(\[[^[\]]{1,999}\]:[ \t]*)(<[^<>]+>|[^\s<[]\S*)(?:[ \t]+${LINK_TITLE})?[ \t]*$`,
);

/** The offset of the last `%%` and `$$` in the document that each context parses. Block parsers cannot look ahead. */
export const lastDelimiterOffsets = new WeakMap<object, Readonly<Record<'%%' | '$$', number>>>();

/** Parses block comments, block maths, footnote definitions and link definitions. */
export const BlockSyntax: MarkdownConfig = {
  defineNodes: [
    { name: 'BlockComment', block: true },
    { name: 'BlockMath', block: true },
    { name: 'Footnote', block: true, composite: continueFootnote },
    'FootnoteLabel',
  ],
  remove: ['LinkReference'],
  parseBlock: [
    { name: 'Limits', parse: parseTooDeepLine, endLeaf: isNestedParagraphTooLong, before: 'IndentedCode' },
    createDelimitedBlockParser('BlockComment', '%%'),
    createDelimitedBlockParser('BlockMath', '$$'),
    { name: 'Footnote', parse: parseFootnote, endLeaf: (_, line) => matchFootnoteLabel(line) !== undefined },
    { name: 'LinkDefinition', parse: parseLinkDefinition },
  ],
};

/** Adds the current line from the index `start` as a paragraph, and advances to the next line. */
function consumeLineAsParagraph(context: BlockContext, line: Line, start: number): true {
  const [from, text] = [context.lineStart + start, line.text.slice(start)];
  context.addElement(context.elt('Paragraph', from, from + text.length, context.parser.parseInline(text, from)));
  context.nextLine();
  return true;
}

function parseTooDeepLine(context: BlockContext, line: Line): boolean {
  return context.depth > MAX_CONTAINER_DEPTH && consumeLineAsParagraph(context, line, line.pos);
}

function isNestedParagraphTooLong(context: BlockContext, _: Line, { content }: LeafBlock): boolean {
  return context.depth > 1 && content.length > MAX_NESTED_PARAGRAPH_LENGTH;
}

/**
 * A block starts with `delimiter` at the start of a line, if the next `delimiter` exists and is on a later line. The
 * content of a comment is parsed, because Obsidian indexes its tags and links.
 */
function createDelimitedBlockParser(name: string, delimiter: '%%' | '$$'): BlockParser {
  const isOpeningLine = (context: BlockContext, line: Line): boolean =>
    line.text.startsWith(delimiter, line.pos) &&
    !line.text.includes(delimiter, line.pos + 1) &&
    (lastDelimiterOffsets.get(context)?.[delimiter] ?? -1) > context.lineStart + line.text.length;
  return {
    name,
    // After an odd number of delimiters in a paragraph, the line closes an inline comment or formula instead.
    endLeaf: (context, line, { content }) =>
      isOpeningLine(context, line) &&
      (content.length > MAX_SCANNED_PARAGRAPH_LENGTH || content.split(delimiter).length % 2 === 1),
    parse(context, line) {
      if (!isOpeningLine(context, line)) return false;
      const from = context.lineStart + line.pos;
      const contentLines = [line.text.slice(line.pos + delimiter.length)];
      let closerIndex = -1;
      while (closerIndex < 0 && context.nextLine() && isInsideContainer(context, line)) {
        closerIndex = line.text.indexOf(delimiter);
        contentLines.push(closerIndex < 0 ? line.text : line.text.slice(0, closerIndex));
      }
      const children =
        delimiter === '%%' ? context.parser.parseInline(contentLines.join('\n'), from + delimiter.length) : [];
      const to = closerIndex < 0 ? context.prevLineEnd() : context.lineStart + closerIndex + delimiter.length;
      context.addElement(context.elt(name, from, to, children));
      return closerIndex < 0 || consumeLineAsParagraph(context, line, closerIndex + delimiter.length);
    },
  };
}

/** `Line.depth`, the number of containers that the line continues, is missing from the library's type declarations. */
function isInsideContainer(context: BlockContext, line: Line): boolean {
  return (line as Line & { depth: number }).depth >= context.depth;
}

function matchFootnoteLabel(line: Line): string | undefined {
  return line.text[line.pos] === '[' ? FOOTNOTE_LABEL_PATTERN.exec(line.text.slice(line.pos))?.[0] : undefined;
}

function parseFootnote(context: BlockContext, line: Line): null | false {
  const label = matchFootnoteLabel(line);
  if (label === undefined) return false;
  const from = context.lineStart + line.pos;
  context.startComposite('Footnote', line.pos);
  context.addElement(context.elt('FootnoteLabel', from, from + label.length));
  line.moveBase(line.pos + label.length);
  return null;
}

function continueFootnote(_: BlockContext, line: Line): boolean {
  if (line.pos === line.text.length) return true;
  if (line.indent < line.baseIndent + FOOTNOTE_INDENT) return false;
  line.moveBaseColumn(line.baseIndent + FOOTNOTE_INDENT);
  return true;
}

function parseLinkDefinition(context: BlockContext, line: Line): boolean {
  const match = line.text[line.pos] === '[' && DEFINITION_PATTERN.exec(line.text.slice(line.pos));
  if (!match) return false;
  const [definition, label = '', url = ''] = match;
  const from = context.lineStart + line.pos;
  const urlNode = context.elt('URL', from + label.length, from + label.length + url.length);
  context.addElement(context.elt('LinkReference', from, from + definition.length, [urlNode]));
  context.nextLine();
  return true;
}
