import type { DelimiterType, InlineContext, MarkdownConfig } from '@lezer/markdown';
import { addNode, getCharacter, getInlineState, matchPatternAt, NO_MATCH } from './inline-state';

const MAX_BRACKET_DEPTH = 32;
const BRACKET: DelimiterType = {};
const IMAGE_PREFIX = '![';

export const LINK_TITLE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|\([^()\n]*\))`;
const DESTINATION_PATTERN = new RegExp(
  String.raw`(\(\s{0,9})(<[^<>\n]*>|[^\s()]*(?:\([^\s()]*\)[^\s()]*){0,99})(?:\s{1,9}${LINK_TITLE})?\s{0,9}\)`,
  'y',
);
const BARE_URL_PATTERN = /(?::\/\/|www\.)[^\s<>[\]`*]+/y;

/**
 * Parses wikilinks, embeds, Markdown links, images and bare URLs. The library's link parsers are replaced because they
 * take quadratic time, and because they let `[PDF]` in a label invalidate the enclosing link.
 */
export const Links: MarkdownConfig = {
  defineNodes: ['Wikilink', 'Embed', 'WikilinkText', 'Brackets', 'BareURL'],
  remove: ['Image'],
  parseInline: [
    { name: 'Wikilink', parse: parseWikilink, before: 'Link' },
    { name: 'Link', parse: parseOpeningBracket },
    { name: 'LinkEnd', parse: parseClosingBracket },
    { name: 'BareURL', parse: parseBareUrl },
  ],
};

function parseWikilink(context: InlineContext, _: number, from: number): number {
  const isEmbed = getCharacter(context, from) === '!';
  const textFrom = from + (isEmbed ? 3 : 2);
  if (context.slice(textFrom - 2, textFrom) !== '[[') return NO_MATCH;
  const state = getInlineState(context);
  const textTo = state.findNext(']]', textFrom);
  if (textTo === textFrom || textTo >= Math.min(state.findNext('\n', textFrom), state.findNext('[[', textFrom - 1)))
    return NO_MATCH;
  return context.addElement(
    context.elt(isEmbed ? 'Embed' : 'Wikilink', from, textTo + 2, [context.elt('WikilinkText', textFrom, textTo)]),
  );
}

function parseOpeningBracket(context: InlineContext, _: number, from: number): number {
  const to = from + (getCharacter(context, from) === '!' ? IMAGE_PREFIX.length : 1);
  if (getCharacter(context, to - 1) !== '[') return NO_MATCH;
  const state = getInlineState(context);
  if (state.openBracketCount >= MAX_BRACKET_DEPTH || state.findNext(']', to) === Infinity) return NO_MATCH;
  state.openBracketCount++;
  return context.addDelimiter(BRACKET, from, to, true, false);
}

/** Without a destination, the node is `Brackets`: a reference link, footnote, checkbox, callout type or inline field. */
function parseClosingBracket(context: InlineContext, _: number, offset: number): number {
  if (getCharacter(context, offset) !== ']') return NO_MATCH;
  const state = getInlineState(context);
  const index = state.openBracketCount > 0 ? context.findOpeningDelimiter(BRACKET) : null;
  const opener = index === null ? null : context.getDelimiterAt(index);
  if (index === null || !opener) return NO_MATCH;
  state.openBracketCount--;
  const children = context.takeContent(index);
  const match = matchPatternAt(context, DESTINATION_PATTERN, offset + 1);
  if (!match) return context.addElement(context.elt('Brackets', opener.from, offset + 1, children));
  const [destination, prefix = '', url = ''] = match;
  const urlFrom = offset + 1 + prefix.length;
  const isImage = opener.to - opener.from === IMAGE_PREFIX.length;
  return context.addElement(
    context.elt(isImage ? 'Image' : 'Link', opener.from, offset + 1 + destination.length, [
      ...(isImage ? [] : children), // Alternative text is not Markdown.
      context.elt('LinkMark', offset, offset + 1),
      context.elt('URL', urlFrom, urlFrom + url.length),
    ]),
  );
}

function parseBareUrl(context: InlineContext, _: number, offset: number): number {
  const url = matchPatternAt(context, BARE_URL_PATTERN, offset)?.[0];
  if (!url) return NO_MATCH;
  // The scheme has already been consumed as plain text.
  const precedingText =
    getInlineState(context).textEnd === offset ? context.slice(Math.max(context.offset, offset - 20), offset) : '';
  return addNode(context, 'BareURL', offset - (/[a-z]*$/i.exec(precedingText)?.[0].length ?? 0), offset + url.length);
}
