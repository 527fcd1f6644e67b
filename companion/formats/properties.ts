import matter from 'gray-matter';
import { isAlias, isMap, isNode, isScalar, isSeq, visit, type Document, type Pair } from 'yaml';
import { normalizeCarriageReturns, parseYaml } from '../../shared/markdown/frontmatter';
import { scanLinks, type Link } from './links';
import { shiftSpan, type Span } from './spans';
import { findPossibleTags, isTagName, splitIntoTagNames, stripHashPrefix } from './tag-names';

/** gray-matter takes quadratic time on consecutive blank lines. */
const MAX_WHITESPACE_LENGTH = 1000;
/** Matches a `tags` or `tag` key, with all lines up to the next unindented key. */
const TAG_PROPERTY_PATTERN = /^[ \t]{0,99}["'“‘]?tags?["'”’]?[ \t]{0,99}[:：](.*(?:\n(?![^\s#-].*:).*){0,9999})/gim;

/** A note's frontmatter, with the source range of each value. */
export class Frontmatter {
  /** Null if the YAML is invalid, in which case Obsidian ignores all properties. */
  readonly document: Document | null;

  constructor(private readonly yaml: string) {
    this.document = yaml ? parseFrontmatter(yaml) : null;
  }

  /** Returns the value node of the property `name`, which must be lower case. */
  getValueNode(name: string): unknown {
    return this.getPairs().find((pair) => getKeyName(pair) === name)?.value;
  }

  /** Returns the YAML from the key of the property `name` up to the next key, or '' if there is no such property. */
  getPropertySource(name: string): string {
    const pairs = this.getPairs();
    const index = pairs.findIndex((pair) => getKeyName(pair) === name);
    if (index < 0) return '';
    const { from } = getRange(pairs[index]?.key);
    return normalizeCarriageReturns(this.yaml.slice(from, getRange(pairs[index + 1]?.key).from || undefined));
  }

  /** Returns the strings of the list or text property `name`. Obsidian does not split text at commas. */
  getStrings(name: string): string[] {
    return this.getItems(this.getValueNode(name)).flatMap((item) => readString(item) ?? []);
  }

  /** Returns the tags that Obsidian shows. */
  getTags(): string[] {
    return this.getItems(this.getValueNode('tags')).flatMap((item) => readTagName(item) ?? []);
  }

  /** Returns everything that may be intended as a tag. In invalid YAML, that is every word. */
  getPossibleTags(): string[] {
    if (!this.document) return splitIntoTagNames(this.yaml);
    const items = this.getPairs().flatMap((pair) =>
      /^tags?$/.test(getKeyName(pair)) ? this.getItems(pair.value) : [],
    );
    return [
      ...items.flatMap((node) => splitIntoTagNames(isScalar(node) ? (node.source ?? '') : this.getSource(node))),
      ...findPossiblePropertyTags(this.yaml),
      ...findPossibleTags(this.yaml),
    ];
  }

  /** Returns the links in the values, including unquoted wikilinks, which YAML parses as nested lists. */
  getLinks(): Link[] {
    if (!this.yaml.includes('[')) return [];
    if (!this.document) return scanLinks(this.yaml);
    const links: Link[] = [];
    visit(this.document, {
      Node: (key, node) => {
        if (key === 'key') return visit.SKIP;
        if (!isScalar(node) && !(isSeq(node) && /^\[\[(?!["'])[^[\]]+\]\]$/.test(this.getSource(node)))) return;
        const type = isScalar(node) ? node.type : undefined;
        for (const link of scanLinks(this.getSource(node)))
          links.push(shiftSpan(unescapeLink(link, type), getRange(node).from));
        return visit.SKIP;
      },
    });
    return links;
  }

  private getPairs(): Pair[] {
    return isMap(this.document?.contents) ? this.document.contents.items : [];
  }

  /** Returns the items of the list `node`, or else `node` itself, with YAML aliases resolved. */
  private getItems(node: unknown): unknown[] {
    const value = this.resolveAlias(node);
    return isSeq(value) ? value.items.map((item) => this.resolveAlias(item)) : [value];
  }

  private getSource(node: unknown): string {
    const { from, to } = getRange(node);
    return this.yaml.slice(from, to);
  }

  private resolveAlias(node: unknown): unknown {
    return isAlias(node) && this.document ? node.resolve(this.document) : node;
  }
}

/** Returns the words after each `tags:` key in `text`, which does not have to be valid YAML. */
export function findPossiblePropertyTags(text: string): string[] {
  return [...text.replace(/\r\n?/g, '\n').matchAll(TAG_PROPERTY_PATTERN)].flatMap(([, value = '']) =>
    splitIntoTagNames(value),
  );
}

/** Returns the tag that Obsidian shows for an item of the `tags` property, or null if it shows none. */
export function readTagName(node: unknown): string | null {
  const name = stripHashPrefix(readString(node) ?? '');
  return isTagName(name) ? name : null;
}

function getKeyName({ key }: Pair): string {
  return isScalar(key) ? String(key.value).toLowerCase() : '';
}

function readString(node: unknown): string | null {
  return isScalar(node) && typeof node.value === 'string' ? node.value.trim() : null;
}

export function getRange(node: unknown): Span {
  const [from = 0, to = 0] = (isNode(node) && node.range) || [];
  return { from, to };
}

function unescapeLink(link: Link, scalarType: string | undefined): Link {
  if (scalarType === 'QUOTE_SINGLE')
    return { ...link, ...(link.style === 'wiki' && { quoting: 'single' }), target: link.target.replaceAll("''", "'") };
  if (scalarType !== 'QUOTE_DOUBLE' || !link.target.includes('\\')) return link;
  try {
    return { ...link, target: String(parseYaml(`target: "${link.target}"`).get('target')) };
  } catch {
    return link; // The target ends inside an escape sequence.
  }
}

/**
 * Runs gray-matter with `yaml`, which Obsidian uses, as its only engine. The default engines evaluate JavaScript and
 * read `2024_01` as a number. Passing options also disables gray-matter's unbounded cache.
 */
function parseFrontmatter(yaml: string): Document | null {
  if (yaml.match(/\s{100,}/g)?.some(({ length }) => length > MAX_WHITESPACE_LENGTH)) return null;
  const refuseLanguage = (): never => {
    throw new Error('Frontmatter must be YAML.');
  };
  // The engine's input starts with the line break after the opening delimiter.
  const parseBlock = (block: string): object => ({ document: parseYaml(block.slice(1)) });
  try {
    const { data, content } = matter(`---\n${yaml}\n---\n`, {
      engines: { yaml: parseBlock, javascript: refuseLanguage, json: refuseLanguage },
    });
    // gray-matter also ends the block at a line such as `----x`, and does not call the engine if there are only comments.
    return content === '' ? ((data as { document?: Document }).document ?? parseYaml('')) : null;
  } catch {
    return null;
  }
}
