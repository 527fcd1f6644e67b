import { z } from 'zod';
import { getProperty } from '../../../shared/markdown/frontmatter';
import { parseTime } from '../../../shared/time';
import { isTagName, stripHashPrefix } from '../../formats/tag-names';
import type { ObsidianSettings } from '../../vault/obsidian-settings';
import { createPreconditionError, wellFormedString } from './operation';

export interface PropertyType {
  /** Describes a valid value. */
  readonly expected: string;
  readonly isValid: (value: unknown) => boolean;
}

const scalarSchema = z.union([wellFormedString, z.number(), z.boolean()]);
export const propertyValueSchema = z.union(
  [scalarSchema, z.array(scalarSchema), z.null()],
  'must be a string, a number, a boolean, an array of those, or null',
);
type PropertyValue = z.infer<typeof propertyValueSchema>;

const isTime = (value: unknown): value is string => typeof value === 'string' && parseTime(value) !== null;
const LIST_TYPE: PropertyType = { expected: 'a list', isValid: Array.isArray };
const PROPERTY_TYPES: Readonly<Record<string, PropertyType>> = {
  text: { expected: 'text', isValid: (value) => typeof value === 'string' },
  number: { expected: 'a number', isValid: (value) => typeof value === 'number' },
  checkbox: { expected: 'true or false', isValid: (value) => typeof value === 'boolean' },
  date: { expected: 'a date such as 2027-01-31', isValid: (value) => isTime(value) && value.length === 10 },
  datetime: { expected: 'a date and time such as 2027-01-31T09:00', isValid: isTime },
  multitext: LIST_TYPE,
  tags: LIST_TYPE,
  aliases: LIST_TYPE,
};
const DEFAULT_TYPE_NAMES = { tags: 'tags', aliases: 'aliases', cssclasses: 'multitext' };

/** Returns the type that the vault assigns to the property `key`, if any. */
export function getPropertyType({ propertyTypes }: ObsidianSettings, key: string): PropertyType | undefined {
  return PROPERTY_TYPES[String(getProperty(DEFAULT_TYPE_NAMES, key) ?? getProperty(propertyTypes, key))];
}

/**
 * Converts `value` to the type of the property `key`, because models often send a list, number or boolean as JSON text.
 * Throws if `value` is text for a list and its items are ambiguous or are invalid tags.
 */
export function convertPropertyValue(
  key: string,
  value: PropertyValue,
  currentValue: unknown,
  settings: ObsidianSettings,
): PropertyValue {
  if (typeof value !== 'string') return value;
  const type = getPropertyType(settings, key) ?? (Array.isArray(currentValue) ? LIST_TYPE : undefined);
  const result = convertText(key, value, type);
  const tags = key.toLowerCase() === 'tags' ? [result].flat() : [];
  const invalidTag = tags.find((tag) => !isTagName(stripHashPrefix(String(tag))));
  if (invalidTag !== undefined)
    throw createPreconditionError(
      `${JSON.stringify(invalidTag)} is not a valid tag. Send an array with one tag per item, without spaces.`,
    );
  return result;
}

function convertText(key: string, text: string, type: PropertyType | undefined): PropertyValue {
  const parsedValue = parseJsonValue(text);
  // Without a type, only an array of strings is converted, because "[1]" may be a citation.
  const isExpectedType = type ? type.isValid(parsedValue) : Array.isArray(parsedValue) && /^\s*\[\s*"/.test(text);
  if (parsedValue !== null && typeof parsedValue !== 'string' && isExpectedType) return parsedValue;
  if (type !== LIST_TYPE) return text;
  if (/^\s*(?:\[(?!\[[^[\]]+\]\]\s*$)[^]*\]\s*$|- )/.test(text))
    throw createPreconditionError(`Property "${key}" is a list, but the value is text. Send it as a JSON array.`);
  return text.trim() === '' ? [] : [text];
}

function parseJsonValue(text: string): PropertyValue {
  try {
    return propertyValueSchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}
