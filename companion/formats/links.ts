import { parseLinkTarget, parseMarkdownTarget } from '../../shared/markdown/wikilinks';
import type { Span } from './spans';
import { parseLinksOnly, type SyntaxNode } from './syntax/parser';

/** A link or embed whose target is a file in the vault. `from` and `to` delimit the raw text of `target`. */
export interface Link extends Span {
  readonly style: 'wiki' | 'markdown';
  /** The decoded link target, without heading or label. */
  readonly target: string;
  /** The display text, if the link has one. */
  readonly label?: string;
  /** Set if the link is inside a single-quoted YAML string or between angle brackets. */
  readonly quoting?: 'single' | 'angle';
}

const URL_SCHEME_PATTERN = /^[a-z][a-z\d+.-]*:/i;
const SRC_ATTRIBUTE_PATTERN =
  /\bsrc[ \t]{0,9}=[ \t]{0,9}(?:"([^"\n]{1,2000})"|'([^'\n]{1,2000})'|([^\s"'<>]{1,2000}))/gi;

/** Returns the link of a `WikilinkText` or `URL` node, or null if it is external or points into the same note. */
export function readLink(node: SyntaxNode, text: string): Link | null {
  const source = text.slice(node.from, node.to);
  if (node.name === 'WikilinkText') {
    const target = parseLinkTarget(source);
    const from = node.from + source.indexOf(target);
    const label = source.includes('|') ? source.slice(source.indexOf('|') + 1).trim() : undefined;
    return target ? { style: 'wiki', target, label, from, to: from + target.length } : null;
  }
  const hasAngleBrackets = source.startsWith('<') && source.endsWith('>');
  const [rawTarget] = (hasAngleBrackets ? source.slice(1, -1) : source).split('#');
  if (!rawTarget || URL_SCHEME_PATTERN.test(rawTarget)) return null;
  const from = node.from + Number(hasAngleBrackets);
  const { parent, prevSibling: closingBracket } = node;
  return {
    style: 'markdown',
    target: parseMarkdownTarget(rawTarget.replace(/\\(?=[!-/:-@[-`{-~])/g, '')),
    label: parent?.name === 'Link' ? text.slice(parent.from + 1, closingBracket?.from) : undefined,
    from,
    to: from + rawTarget.length,
    ...(hasAngleBrackets && { quoting: 'angle' }),
  };
}

/** Returns every link in `text`, even in code, maths, comments and HTML. */
export function scanLinks(text: string): Link[] {
  if (!text.includes('[[') && !text.includes('](')) return [];
  const links: Link[] = [];
  parseLinksOnly(text).iterate({
    enter({ name, node }) {
      const link = name === 'WikilinkText' || name === 'URL' ? readLink(node, text) : null;
      if (link) links.push(link);
    },
  });
  return links;
}

/** Returns the local files that the HTML `src` attributes in `text` reference. */
export function scanHtmlSources(text: string): string[] {
  return [...text.matchAll(SRC_ATTRIBUTE_PATTERN)]
    .map((match) => match[1] ?? match[2] ?? match[3] ?? '')
    .filter((source) => !URL_SCHEME_PATTERN.test(source))
    .map((source) => parseMarkdownTarget(source.split('?')[0] ?? ''));
}

/** Returns the target of everything in `text` that may reference a file. */
export function scanReferences(text: string): string[] {
  return [...scanLinks(text).map(({ target }) => target), ...scanHtmlSources(text)];
}
