import type { InlineContext, MarkdownConfig } from '@lezer/markdown';
import { isTagName, TAG_NAME } from '../tag-names';
import { addNode, getCharacter, getInlineState, matchPatternAt, NO_MATCH } from './inline-state';

/** Matches wherever an inline parser may apply. */
const SYNTAX_START_PATTERN = /[\\`<[\]#$*_]|!\[|%[%>]|==|~~|:\/\/|www\./g;
/** The library scans to the end of the section for each unclosed code span, so their number must be bounded. */
const LONG_BACKTICK_RUN_PATTERN = /`{33,}/y;
const TAG_PATTERN = new RegExp(`#(${TAG_NAME})`, 'y');
const EMPHASIS_MARK_PATTERN = /\*+|_+|==|~~/y;
const DELIMITER_PATTERN = /%%|<%|%>/y;
const DELIMITER_NODES: Readonly<Record<string, string>> = {
  '%%': 'CommentMark',
  '<%': 'TemplaterStart',
  '%>': 'TemplaterEnd',
};
const DOLLAR_RUN_PATTERN = /\$+/y;
/** Matches an HTML tag or an autolink. No match contains a second `<`, which keeps the total scan linear. */
const HTML_TAG_PATTERN =
  /<(?:\/?[a-z][\w-]*(?:\s+[a-z:_][\w.:-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^'<]*'|"[^"<]*"))?){0,99}\s*\/?|[\w.+-]+[:@][^\s<>]+)>/iy;

/** Parses Obsidian's inline syntax other than links. `Character` always matches, so it runs last. */
export const InlineSyntax: MarkdownConfig = {
  defineNodes: ['Tag', 'InlineMath', ...Object.values(DELIMITER_NODES)],
  remove: ['Entity', 'HardBreak'],
  parseInline: [
    { name: 'Text', parse: parseText, before: 'Escape' },
    { name: 'HTMLTag', parse: parseHtml },
    { name: 'Emphasis', parse: parseEmphasisMark },
    { name: 'Tag', parse: parseTag },
    { name: 'InlineMath', parse: parseMath },
    { name: 'Delimiter', parse: parseDelimiter },
    { name: 'Character', parse: (context, _, offset) => consumeText(context, offset + 1), after: 'LinkEnd' },
  ],
};

function consumeText(context: InlineContext, to: number): number {
  return (getInlineState(context).textEnd = to);
}

/** Skips plain text in one step. Otherwise the library calls every inline parser for every character. */
function parseText(context: InlineContext, _: number, from: number): number {
  const to = context.offset + (matchPatternAt(context, SYNTAX_START_PATTERN, from)?.index ?? context.text.length);
  const length = to - from || matchPatternAt(context, LONG_BACKTICK_RUN_PATTERN, from)?.[0].length;
  return length ? consumeText(context, from + length) : NO_MATCH;
}

/** A tag starts after whitespace or directly after other syntax, but not directly after plain text: `(#a)` is no tag. */
function parseTag(context: InlineContext, _: number, from: number): number {
  if (getCharacter(context, from) !== '#') return NO_MATCH;
  const state = getInlineState(context);
  if (state.textEnd === from && /\S/.test(getCharacter(context, from - 1))) return NO_MATCH;
  const rawName = matchPatternAt(context, TAG_PATTERN, from)?.[1] ?? '';
  const name = state.openEmphasisCounts.get('_') ? rawName.replace(/_{1,3}$/, '') : rawName;
  return isTagName(name) ? addNode(context, 'Tag', from, from + 1 + name.length) : NO_MATCH;
}

/**
 * Consumes a paired emphasis, highlight or strikethrough mark, so that a tag can follow it. It creates no node. Unlike
 * CommonMark, Obsidian lets `_` open emphasis inside a word.
 */
function parseEmphasisMark(context: InlineContext, _: number, from: number): number {
  const mark = matchPatternAt(context, EMPHASIS_MARK_PATTERN, from)?.[0];
  if (!mark) return NO_MATCH;
  const state = getInlineState(context);
  const [character, to] = [mark.charAt(0), from + mark.length];
  const openCount = state.openEmphasisCounts.get(character) ?? 0;
  const isClosing = openCount > 0 && /\S/.test(getCharacter(context, from - 1));
  const isOpening = /\S/.test(getCharacter(context, to)) && state.findNext(mark.slice(0, 2), to) < Infinity;
  if (!isClosing && !isOpening) return consumeText(context, to);
  state.openEmphasisCounts.set(character, isClosing ? Math.max(0, openCount - mark.length) : openCount + mark.length);
  return to;
}

function parseMath(context: InlineContext, _: number, from: number): number {
  const opener = matchPatternAt(context, DOLLAR_RUN_PATTERN, from)?.[0];
  if (!opener) return NO_MATCH;
  const contentFrom = from + opener.length;
  const contentTo = opener.length > 2 ? Infinity : getInlineState(context).findNext(opener, contentFrom);
  const isMath =
    contentTo < Infinity &&
    (opener === '$$' || isInlineMath(context.slice(contentFrom, contentTo), getCharacter(context, contentTo + 1)));
  return isMath ? addNode(context, 'InlineMath', from, contentTo + opener.length) : consumeText(context, contentFrom);
}

/** Returns false if the dollar signs around `content` belong to prices. */
function isInlineMath(content: string, nextCharacter: string): boolean {
  const isPriceBeforeLink = /^\d/.test(content) && /\]\]|\]\(/.test(content);
  return content === content.trim() && !/\d/.test(nextCharacter) && !isPriceBeforeLink;
}

/** Obsidian indexes the links and tags in inline comments and Templater commands, so only the delimiters are nodes. */
function parseDelimiter(context: InlineContext, _: number, from: number): number {
  const nodeName = DELIMITER_NODES[matchPatternAt(context, DELIMITER_PATTERN, from)?.[0] ?? ''];
  return nodeName ? addNode(context, nodeName, from, from + 2) : NO_MATCH;
}

function parseHtml(context: InlineContext, _: number, from: number): number {
  if (getCharacter(context, from) !== '<') return NO_MATCH;
  if (context.slice(from, from + 4) === '<!--') {
    const closerOffset = getInlineState(context).findNext('-->', from + 2);
    return closerOffset < Infinity ? addNode(context, 'Comment', from, closerOffset + 3) : NO_MATCH;
  }
  const tag = matchPatternAt(context, HTML_TAG_PATTERN, from)?.[0];
  return tag ? addNode(context, 'HTMLTag', from, from + tag.length) : NO_MATCH;
}
