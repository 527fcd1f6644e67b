import {
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  parseDocument,
  Parser,
  visit,
  type Pair,
  type YAMLMap,
} from 'yaml';
import { ErrandError, formatError } from '../error';
import { LIMITS } from '../limits';

export type Properties = Record<string, unknown>;

/** A note split at its frontmatter delimiters. `opening + yaml + closing + body` equals the original text. */
export interface NoteParts {
  readonly opening: string;
  readonly yaml: string;
  readonly closing: string;
  readonly body: string;
  readonly eol: '\n' | '\r\n' | '\r';
}

/** After leading whitespace, `---` opens frontmatter only if a property follows. Otherwise it is a horizontal rule. */
const OPENING_PATTERN =
  /^(?:\ufeff?---[ \t]*(?:\r\n?|\n)|\s+---[ \t]*(?:\r\n?|\n)(?=\s*["']?[\p{L}\p{N}_][\p{L}\p{N}_ -]{0,200}["']?:\s))/u;

/**
 * Splits `text` into frontmatter and body. Only a bare `---` opens frontmatter, so `---js` is body text and is never
 * evaluated. Whitespace before the frontmatter is part of `opening`; see `hasMisplacedFrontmatter`.
 */
export function splitNote(text: string): NoteParts {
  const eol = (/\r?\n/.exec(text)?.[0] ?? (text.includes('\r') ? '\r' : '\n')) as NoteParts['eol'];
  const opening = OPENING_PATTERN.exec(text)?.[0];
  const closing =
    opening === undefined ? null : /(?<fence>^|[\r\n])---[ \t]*(?:\r\n?|\n|$)/.exec(text.slice(opening.length));
  if (opening === undefined || !closing) {
    const byteOrderMark = text.startsWith('\ufeff') ? '\ufeff' : '';
    return { opening: byteOrderMark, yaml: '', closing: '', body: text.slice(byteOrderMark.length), eol };
  }
  const yamlEnd = opening.length + closing.index + (closing.groups?.fence?.length ?? 0);
  const bodyStart = opening.length + closing.index + closing[0].length;
  return {
    opening,
    yaml: text.slice(opening.length, yamlEnd),
    closing: text.slice(yamlEnd, bodyStart),
    body: text.slice(bodyStart),
    eol,
  };
}

/** Returns true if whitespace precedes the frontmatter. Obsidian then ignores the properties. */
export function hasMisplacedFrontmatter({ opening, closing }: NoteParts): boolean {
  return closing !== '' && !/^\ufeff?---/.test(opening);
}

/** Replaces each CR that is not part of CRLF with LF, which preserves offsets. */
export function normalizeCarriageReturns(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
}

export function parseProperties(yaml: string): Properties {
  return toProperties(parseYaml(yaml));
}

function toProperties(document: Document): Properties {
  try {
    return (document.toJS({ maxAliasCount: LIMITS.yamlAliases }) as Properties | null) ?? {};
  } catch (error) {
    throw new FrontmatterError(formatError(error));
  }
}

/** Quotes the free-text property `name` if YAML would parse a `#tag` in it as a comment or a `!word` as a type tag. */
export function quoteFreeTextProperty(yaml: string, name: string): string {
  if (!/[#!]/.test(yaml)) return yaml;
  const { contents } = parseYaml(yaml);
  const { key, value } = (isMap(contents) && !contents.flow && findPair(contents.items, name)) || {};
  if (!isScalar(key) || !isScalar(value) || value.type !== 'PLAIN') return yaml;
  const from = yaml.indexOf(':', key.range?.[1]) + 1;
  const end = value.source ? (value.range?.[1] ?? from) : from;
  const rawValue = yaml.slice(from, end + yaml.slice(end).search(/[\r\n]|$/));
  if (!/\s#|^\s*!(?!!)/.test(rawValue)) return yaml;
  const trimmedLines = rawValue
    .trim()
    .split('\n')
    .map((line) => line.trim());
  return `${yaml.slice(0, from)} ${JSON.stringify(trimmedLines.join(' '))}${yaml.slice(from + rawValue.length)}`;
}

/** Returns the value of the property `name`. The key is matched case-insensitively. */
export function getProperty(properties: Properties, name: string): unknown {
  const key = Object.hasOwn(properties, name)
    ? name
    : Object.keys(properties).find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return key === undefined ? undefined : properties[key];
}

/**
 * Returns a comparison key for `value` that ignores linter rewrites: quoting, list order, and scalar versus one-item
 * list.
 */
export function normalizePropertyValue(value: unknown): string {
  const items = [value ?? []]
    .flat()
    .map((item) => (typeof item === 'string' ? item.trim().replace(/^#/, '') : JSON.stringify(item)));
  return JSON.stringify(items.filter(Boolean).sort());
}

/**
 * Copies the property `name` from `source` to `text` with its formatting, or removes it if `source` does not have it.
 */
export function copyProperty(source: string, text: string, name: string): string {
  const [sourceParts, targetParts] = [splitNote(source), splitNote(text)];
  const updatedParts = splitNote(setProperties(text, { [name]: getProperty(parseProperties(sourceParts.yaml), name) }));
  const [sourceRange, updatedRange] = [sourceParts.yaml, updatedParts.yaml].map((yaml) => {
    const { contents } = parseYaml(yaml);
    const pair = isMap(contents) && !contents.flow ? findPair(contents.items, name) : undefined;
    return pair && detectIndent(yaml) === detectIndent(targetParts.yaml) ? getPairRange(pair, yaml) : undefined;
  });
  // Preserve the user's trailing comment, which may be newer than `source`.
  const yaml =
    sourceRange && updatedRange && sourceRange.comment === updatedRange.comment
      ? updatedParts.yaml.slice(0, updatedRange.from) +
        sourceParts.yaml.slice(sourceRange.from, sourceRange.to) +
        updatedParts.yaml.slice(updatedRange.to)
      : updatedParts.yaml;
  return updatedParts.opening + yaml + updatedParts.closing + updatedParts.body;
}

/**
 * Sets the properties in `changes`, and removes those whose value is undefined. Splices by source range, because
 * reserializing would drop comments and rewrite `007`, dates and list styles. Throws if another property would change.
 * An edit also removes whitespace before the frontmatter, because Obsidian would not show the new value otherwise.
 */
export function setProperties(text: string, changes: Properties): string {
  const { opening, yaml, closing, body, eol } = splitNote(text);
  const document = parseYaml(yaml);
  const { contents } = document;
  // Flow-style (JSON) frontmatter cannot be spliced by line. Convert it to block style, as Obsidian does on save.
  const block = isMap(contents) && contents.flow ? convertToBlockStyle(contents, yaml, eol) : yaml;
  const map = block === yaml ? contents : reparseYaml(block, changes).document.contents;
  const result = spliceProperties(block, isMap(map) ? map.items : [], changes, eol);
  if (result === yaml) return text;
  assertOtherPropertiesUnchanged(document, result, changes);
  if (closing) return opening.replace(/^(\ufeff?)\s*/, '$1') + result + closing + body;
  return result ? `${opening}---${eol}${result}---${eol}${body}` : text;
}

/** Converts a flow map to one line per property and per comment, preserving the source text of the values. */
function convertToBlockStyle({ items }: YAMLMap, yaml: string, eol: string): string {
  const lines: string[] = [];
  let offset = 0;
  const copyCommentsUpTo = (end: number): void => void lines.push(...(yaml.slice(offset, end).match(/#.*/g) ?? []));
  const consumeNode = (node: unknown): string => {
    const [start = offset, end = offset] = (isNode(node) && node.range) || [];
    if (start === end) return '';
    copyCommentsUpTo(start);
    offset = end;
    const anchor = isNode(node) && node.anchor ? `&${node.anchor} ` : '';
    return anchor + yaml.slice(start, end).replaceAll('\n', '\n  ');
  };
  for (const { key, value } of items) {
    const name = consumeNode(key).replace(/^"(?!(?:true|false|null)")([a-z_][\w-]*)"$/i, '$1');
    lines.push(`${name}: ${consumeNode(value)}`.trimEnd());
  }
  copyCommentsUpTo(yaml.length);
  return lines.map((line) => line + eol).join('');
}

function assertOtherPropertiesUnchanged(before: Document, yaml: string, changes: Properties): void {
  const pairs = isMap(before.contents) ? before.contents.items : [];
  const changed = new Set(Object.keys(changes).flatMap((name) => [name, getParsedKey(findPair(pairs, name)) ?? name]));
  const serializeOtherProperties = (properties: Properties): string =>
    JSON.stringify(Object.entries(properties).filter(([name]) => !changed.has(name)));
  if (
    serializeOtherProperties(toProperties(before)) !== serializeOtherProperties(reparseYaml(yaml, changes).properties)
  )
    throw createFrontmatterWriteError(changes, 'The edit would also modify another property.');
}

/** Returns the key of `pair` after YAML parsing: `007` becomes `7`. */
function getParsedKey(pair: Pair | undefined): string | undefined {
  return isScalar(pair?.key) ? pair.key.toString() : undefined;
}

function reparseYaml(yaml: string, changes: Properties): { document: Document; properties: Properties } {
  try {
    const document = parseYaml(yaml);
    return { document, properties: toProperties(document) };
  } catch (error) {
    if (!(error instanceof FrontmatterError)) throw error;
    throw createFrontmatterWriteError(changes, `The result would be invalid: ${error.reason}.`);
  }
}

function createFrontmatterWriteError(changes: Properties, cause: string): ErrandError {
  return new ErrandError(
    'bad_frontmatter',
    `Cannot write ${Object.keys(changes).slice(0, 3).join(', ').slice(0, 80)} without corrupting the note's properties. ${cause}`,
    'Use plain "name: value" lines without YAML anchors (&) or aliases (*).',
  );
}

function spliceProperties(yaml: string, pairs: readonly Pair[], changes: Properties, eol: string): string {
  const indent = detectIndent(yaml);
  const formatProperty = (key: string, value: unknown, flow = false): string => {
    const document = new Document({ [key]: value }, { aliasDuplicateObjects: false });
    const node = document.get(key, true);
    if (isSeq(node)) node.flow = flow;
    return document
      .toString({
        lineWidth: 0,
        nullStr: '',
        blockQuote: false,
        doubleQuotedAsJSON: true,
        flowCollectionPadding: false,
      })
      .split('\n')
      .slice(0, -1)
      .map((line) => indent + (line.endsWith(' ') ? line.slice(0, -1) : line) + eol)
      .join('');
  };

  const splices: { from: number; to: number; text: string }[] = [];
  let appended = '';
  for (const [name, value] of Object.entries(changes)) {
    const pair = findPair(pairs, name);
    if (!pair) {
      if (value !== undefined) appended += formatProperty(name, value);
      continue;
    }
    const { from, to, comment } = getPairRange(pair, yaml);
    const replacementText =
      value === undefined
        ? comment && `${indent}${comment.trimStart()}${eol}`
        : formatProperty(getSourceKey(pair), value, isSeq(pair.value) && pair.value.flow).replace(
            eol,
            () => comment + eol,
          );
    splices.push({ from, to, text: replacementText });
  }

  let result = yaml;
  for (const { from, to, text: replacement } of splices.sort((a, b) => b.from - a.from))
    result = result.slice(0, from) + replacement + result.slice(to);
  // Insert new properties before the `...` document end marker, if there is one.
  const end = result.search(/^\.\.\.(?:\s|$)/m);
  return end < 0 ? result + appended : result.slice(0, end) + appended + result.slice(end);
}

function getSourceKey({ key }: Pair): string {
  return String(isScalar(key) ? key.source : '');
}

function findPair(pairs: readonly Pair[], name: string): Pair | undefined {
  return (
    pairs.find((pair) => getSourceKey(pair) === name) ??
    pairs.find((pair) => getSourceKey(pair).toLowerCase() === name.toLowerCase())
  );
}

function detectIndent(yaml: string): string {
  return /^( *)[^\s#]/m.exec(yaml)?.[1] ?? '';
}

/** Returns the offset range of the lines that a property occupies, and the trailing comment of the last line. */
function getPairRange({ key, value }: Pair, rawYaml: string): { from: number; to: number; comment: string } {
  const yaml = normalizeCarriageReturns(rawYaml);
  const [keyStart = 0, keyEnd = 0] = (isNode(key) && key.range) || [];
  const valueEnd = (isNode(value) && value.range?.[1]) || keyEnd;
  const end = yaml.slice(0, Math.max(valueEnd, keyEnd)).trimEnd().length;
  const to = yaml.indexOf('\n', end) + 1 || yaml.length;
  return {
    from: yaml.lastIndexOf('\n', keyStart) + 1,
    to,
    comment: /^[^#\s]*([ \t]+#.*)/.exec(yaml.slice(end, to))?.[1] ?? '',
  };
}

/** Parses `rawYaml`. Throws `bad_frontmatter` if it is invalid or exceeds one of `LIMITS`. */
export function parseYaml(rawYaml: string): Document {
  const yaml = normalizeCarriageReturns(rawYaml);
  if (yaml.length > LIMITS.frontmatterLength)
    throw new FrontmatterError(
      `the frontmatter has ${yaml.length} characters; the maximum is ${LIMITS.frontmatterLength}`,
    );
  if (isNestedTooDeeply(yaml)) throw new FrontmatterError(`nesting exceeds the maximum depth of ${LIMITS.yamlNesting}`);
  const document = parseDocument(yaml, { logLevel: 'error', uniqueKeys: false });
  const [error] = document.errors;
  if (error) {
    const line = error.linePos?.[0].line ?? 0;
    const cause = /^[^:]*:\u00a0/.test(yaml.split('\n')[line - 1] ?? '')
      ? 'the colon is followed by a non-breaking space instead of a space'
      : error.message.replace(/ at line \d+[^]*/, '');
    throw new FrontmatterError(`${cause}, on line ${line + 1}`);
  }
  if (document.contents !== null && !isMap(document.contents))
    throw new FrontmatterError('expected a mapping of "name: value" lines');
  // The library's `uniqueKeys` check takes quadratic time.
  const keys = new Set<string>();
  for (const pair of isMap(document.contents) ? document.contents.items : []) {
    if (keys.has(getSourceKey(pair)))
      throw new FrontmatterError(`duplicate property "${getSourceKey(pair).slice(0, 80)}"`);
    keys.add(getSourceKey(pair));
  }
  let aliasCount = 0;
  if (yaml.includes('*'))
    visit(document, {
      Alias(_, { source }, ancestors) {
        // Resolving an alias scans the whole document.
        if (++aliasCount > LIMITS.yamlAliases)
          throw new FrontmatterError(`the number of aliases exceeds the maximum of ${LIMITS.yamlAliases}`);
        if (ancestors.some((node) => isNode(node) && node.anchor === source))
          throw new FrontmatterError(`alias *${source.slice(0, 80)} is a circular reference`);
      },
    });
  return document;
}

/**
 * Returns true as soon as the depth exceeds `LIMITS.yamlNesting`, without recursion. The parser stack has two extra
 * entries: the document and a scalar.
 */
function isNestedTooDeeply(yaml: string): boolean {
  // Each level needs an indicator character, so most frontmatter does not have to be parsed twice.
  if ((yaml.match(/[[{:?-]/g)?.length ?? 0) < LIMITS.yamlNesting / 2) return false;
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(yaml)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > LIMITS.yamlNesting + 2) return true;
  }
  return false;
}

class FrontmatterError extends ErrandError {
  constructor(readonly reason: string) {
    super('bad_frontmatter', `Invalid frontmatter: ${reason}.`, 'Correct the properties in source mode.');
  }
}
