import { hasMisplacedFrontmatter, splitNote } from '../../shared/markdown/frontmatter';
import { readLink, type Link } from './links';
import { Frontmatter } from './properties';
import { containsOffset, shiftSpan, subtractSpans, type Span } from './spans';
import { parseSyntaxTree, type SyntaxNode } from './syntax/parser';

/** An inline tag. The span excludes the `#`. */
export interface Tag extends Span {
  readonly name: string;
}

export interface Heading extends Span {
  readonly level: number;
  /** The source text without the heading marks. */
  readonly title: string;
}

export interface Code extends Span {
  /** The first word of a fenced block's info string, in lower case. Empty for other code. */
  readonly language: string;
  readonly isInline: boolean;
  /** The code, without fences and container prefixes. */
  readonly content: readonly Span[];
}

/** The nodes that hide their content from Obsidian's index, other than code. */
const UNINDEXED_NODES = new Set(
  'BlockMath InlineMath HTMLBlock HTMLTag Comment CommentBlock ProcessingInstructionBlock'.split(' '),
);
const OTHER_NON_PROSE_NODES = new Set(
  'Wikilink Embed Link Image Brackets LinkReference BareURL FootnoteLabel Tag Escape BlockComment'.split(' '),
);
const QUERY_LANGUAGE_PATTERN = /^(?:query|base|dataview|datacore|tasks)/;

/** A note's body as Obsidian indexes it. All offsets are offsets in the whole text, and all lists are sorted. */
export class MarkdownStructure {
  readonly links: Link[] = [];
  readonly tags: Tag[] = [];
  readonly headings: Heading[] = [];
  readonly tables: Span[] = [];
  readonly code: Code[] = [];
  /** Maths and HTML, in which Obsidian indexes no link or tag. */
  readonly unindexedSpans: Span[] = [];
  /** The raw text of the destinations of inline links, including external ones and headings. */
  readonly destinations: Span[] = [];
  private readonly otherNonProseSpans: Span[] = [];
  /** The start offsets of the unclosed inline comment and Templater command. */
  private readonly openerOffsets = new Map<'comment' | 'templater', number>();
  private readonly bodyOffset: number;

  constructor(private readonly text: string) {
    const parts = splitNote(text);
    this.bodyOffset = text.length - parts.body.length;
    // Obsidian parses misplaced frontmatter as Markdown. Blank lines in place of frontmatter preserve the offsets.
    const source = hasMisplacedFrontmatter(parts)
      ? text
      : `${' '.repeat(Math.max(0, this.bodyOffset - 1))}${this.bodyOffset > 0 ? '\n' : ''}${parts.body}`;
    parseSyntaxTree(source).iterate({ enter: (cursor) => this.visitNode(cursor) });
  }

  /**
   * Returns the spans of plain prose: the body without links of any kind, bracketed text, code, maths, comments, HTML,
   * Templater commands, escapes, tags and headings. Emphasis, list, quote and table marks are included.
   */
  getProseSpans(): Span[] {
    return subtractSpans({ from: this.bodyOffset, to: this.text.length }, [
      ...this.headings,
      ...this.code,
      ...this.unindexedSpans,
      ...this.otherNonProseSpans,
    ]);
  }

  isInTable(offset: number): boolean {
    return containsOffset(this.tables, offset);
  }

  /** Returns the source of the search, Base, Dataview and Tasks queries. */
  getQueries(): string[] {
    return this.code.flatMap(({ language, isInline, content }) => {
      if (!isInline && !QUERY_LANGUAGE_PATTERN.test(language)) return [];
      const source = content.map(({ from, to }) => this.text.slice(from, to)).join('');
      return !isInline || /^\s*\$?=/.test(source) ? source : [];
    });
  }

  private visitNode(cursor: Pick<SyntaxNode, 'name' | 'from' | 'to' | 'node'>): void {
    const { name, from, to } = cursor;
    if (UNINDEXED_NODES.has(name)) this.unindexedSpans.push({ from, to });
    else if (OTHER_NON_PROSE_NODES.has(name)) this.otherNonProseSpans.push({ from, to });

    if (name === 'Tag') this.tags.push({ from: from + 1, to, name: this.text.slice(from + 1, to) });
    else if (name === 'Table') this.tables.push({ from, to });
    else if (name === 'WikilinkText' || name === 'URL') this.addLink(cursor.node);
    else if (name === 'InlineCode' || name === 'FencedCode' || name === 'CodeBlock') this.addCode(cursor.node);
    else if (name.includes('Heading')) this.addHeading(cursor.node);
    else if (name === 'TemplaterStart') this.openerOffsets.getOrInsert('templater', from);
    else if (name === 'TemplaterEnd') this.closeSpan('templater', to);
    else if (name === 'CommentMark' && !this.closeSpan('comment', to)) this.openerOffsets.set('comment', from);
  }

  /** Records the span from the unclosed opener of `kind` up to `to`. Returns false if there is no such opener. */
  private closeSpan(kind: 'comment' | 'templater', to: number): boolean {
    const from = this.openerOffsets.get(kind);
    if (from !== undefined) this.otherNonProseSpans.push({ from, to });
    return this.openerOffsets.delete(kind);
  }

  private addLink(node: SyntaxNode): void {
    const labelIndex = node.name === 'URL' ? -1 : this.text.slice(node.from, node.to).indexOf('|');
    if (node.parent?.name !== 'LinkReference')
      this.destinations.push({ from: node.from, to: labelIndex < 0 ? node.to : node.from + labelIndex });
    const link = readLink(node, this.text);
    if (link) this.links.push(link);
  }

  private addCode(node: SyntaxNode): void {
    const { from, to } = node;
    const isInline = node.name === 'InlineCode';
    const info = isInline ? null : node.getChild('CodeInfo');
    const language = info ? (this.text.slice(info.from, info.to).toLowerCase().split(/\s/)[0] ?? '') : '';
    const content = isInline
      ? [{ from: node.firstChild?.to ?? from, to: node.lastChild?.from ?? to }]
      : node.getChildren('CodeText').map((child) => ({ from: child.from, to: child.to }));
    this.code.push({ from, to, language, isInline, content });
  }

  private addHeading(node: SyntaxNode): void {
    const { name, from, to } = node;
    const title = subtractSpans({ from, to }, [...node.getChildren('HeaderMark'), ...node.getChildren('QuoteMark')])
      .map((span) => this.text.slice(span.from, span.to))
      .join('');
    this.headings.push({ from, to, level: Number(name.at(-1)), title: title.trim() });
  }
}

export function parseMarkdownStructure(text: string): MarkdownStructure {
  return new MarkdownStructure(text);
}

/** Returns the links in a note's properties and body, sorted by offset. */
export function extractAllLinks(text: string): Link[] {
  const parts = splitNote(text);
  const propertyLinks = hasMisplacedFrontmatter(parts) ? [] : new Frontmatter(parts.yaml).getLinks();
  return [...propertyLinks.map((link) => shiftSpan(link, parts.opening.length)), ...parseMarkdownStructure(text).links];
}
