import { ErrandError } from '../../../shared/error';
import { escapePropertyValue } from '../../../shared/markdown/escape';
import { findCurlyQuoteError } from '../../../shared/markdown/frontmatter-errors';
import { readLinkProperty, resolveLink } from '../../../shared/markdown/wikilinks';
import { formatLocalTime } from '../../../shared/time';
import {
  BODY,
  toList,
  type Field,
  type GraphNode,
  type NodeType,
  type Scalar,
  type Value,
} from '../../ontology/ontology';
import { parseScalar } from '../../ontology/views/parse-scalar';
import type { RenderContext } from './codec';

export type FrontmatterField = Field & { readonly mirror: string };

/** Returns the node that the link `target` resolves to. Throws if there is none. */
export type ReferenceResolver = (target: string, field: Field) => GraphNode;

/** Returns the fields that the ontology's `mirror` clauses map to frontmatter properties. */
export function getFrontmatterFields({ fields }: NodeType): FrontmatterField[] {
  return [...fields.values()].filter(
    (field): field is FrontmatterField => field.mirror !== null && field.mirror !== BODY,
  );
}

/**
 * Converts a field value to a property value. A link keeps its text from `currentProperty` if that still resolves to
 * the same note.
 */
export function encodeProperty(field: Field, value: Value, currentProperty: unknown, context: RenderContext): unknown {
  const currentItems = getPropertyItems(field, currentProperty);
  const items = toList(value).flatMap((item): unknown[] => {
    if (field.type === 'date') return [formatLocalTime(Number(item))];
    if (field.type !== 'ref')
      return [typeof item === 'string' && field.owner === 'system' ? escapePropertyValue(item) : item];
    const path = context.resolveNotePath(context.ontology.get(Number(item)));
    if (path === null) return [];
    const existingLink = currentItems.find(
      (link) => resolveLink((readLinkProperty(link) ?? '').replace(/\/$/, ''), '', [path]).length > 0,
    );
    return [
      typeof existingLink === 'string'
        ? existingLink
        : `[[${existingLink === undefined ? path.replace(/\.md$/i, '') : readLinkProperty(existingLink)}]]`,
    ];
  });
  return items.length === 0 ? undefined : field.multi ? items : items[0];
}

/**
 * Converts a property value to a field value. Throws `bad_property` if `property` is invalid for the type of `field`.
 */
export function decodeProperty(field: FrontmatterField, property: unknown, findRef: ReferenceResolver): Value {
  const items = getPropertyItems(field, property).map((item): Scalar => {
    const quoteError = field.type === 'ref' ? findCurlyQuoteError(field.mirror, item) : null;
    if (quoteError) throw new ErrandError('bad_property', quoteError);
    const value = parseItem(field, item, findRef);
    if (value === null)
      throw new ErrandError(
        'bad_property',
        `Property "${field.mirror}" must be ${EXPECTED_FORMATS[field.type]}; got ${JSON.stringify(item).slice(0, 80)}.`,
      );
    return value;
  });
  return items.length === 0 ? null : field.multi ? items : (items[0] ?? null);
}

/** Returns the same string for all representations of one value, so that reformatting is not treated as an edit. */
export function canonicalizeProperty(field: Field, property: unknown): string {
  const canonicalizeItem = (item: unknown): unknown =>
    (field.type === 'ref' ? readLinkProperty(item)?.normalize('NFC') : parseItem(field, item, null)) ?? item;
  return JSON.stringify(getPropertyItems(field, property).map(canonicalizeItem));
}

const EXPECTED_FORMATS = {
  text: 'text',
  longtext: 'text',
  blob: 'text',
  number: 'a number',
  date: 'a date such as 2027-01-31',
  bool: 'true or false',
  ref: 'one [[link]]',
};

function getPropertyItems(field: Field, property: unknown): unknown[] {
  const isList = Array.isArray(property) && (field.multi || property.length <= 1);
  const isUnquotedLink =
    field.type === 'ref' &&
    isList &&
    property.length === 1 &&
    Array.isArray(property[0]) &&
    !Array.isArray(property[0][0]);
  return (isList && !isUnquotedLink ? (property as unknown[]) : [property]).filter(
    (item) => item !== undefined && item !== null && item !== '',
  );
}

function parseItem(field: Field, item: unknown, findRef: ReferenceResolver | null): Scalar | null {
  if (field.type === 'ref') {
    const target = readLinkProperty(item);
    return target && findRef ? findRef(target, field).id : null;
  }
  return parseScalar(field.type, typeof item === 'string' ? item.trim() : item);
}
