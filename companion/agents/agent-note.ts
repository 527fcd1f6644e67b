import { CST, Lexer } from 'yaml';
import { ErrandError } from '../../shared/error';
import { getProperty, parseProperties, splitNote } from '../../shared/markdown/frontmatter';
import {
  DELIMITER_ERROR,
  findCurlyQuoteError,
  hasMalformedFrontmatter,
} from '../../shared/markdown/frontmatter-errors';
import { readLinkProperty } from '../../shared/markdown/wikilinks';
import { parseBody } from '../../shared/notes/regions';
import { parseDuration } from '../../shared/time';
import { Frontmatter } from '../formats/properties';
import { parseSchedule } from '../ontology/kernels/schedule';
import type { FieldValues, Value } from '../ontology/ontology';
import { parseScalar } from '../ontology/views/parse-scalar';
import { isMisspelling } from './typo-detection';

/** Parser for one setting. `parseValue` returns undefined if `value` does not match `expected`. */
interface SettingParser {
  readonly expected: string;
  parseValue(value: unknown): Value | undefined;
}

const textSetting: SettingParser = {
  expected: 'text',
  parseValue: (value) => (typeof value === 'boolean' ? undefined : parseScalar('text', value)?.trim()),
};
const checkboxSetting: SettingParser = {
  expected: 'true or false',
  parseValue: (value) => parseScalar('bool', value) ?? undefined,
};
const durationSetting: SettingParser = {
  expected: 'a duration such as 90s, 30m or 2h',
  parseValue: (value) => parseDuration(value) || undefined,
};
const positiveIntegerSetting: SettingParser = {
  expected: 'an integer of at least 1',
  parseValue(value) {
    const number = parseScalar('number', value);
    return number !== null && Number.isInteger(number) && number > 0 ? number : undefined;
  },
};
const nonNegativeNumberSetting: SettingParser = {
  expected: 'a number of at least 0',
  parseValue(value) {
    // Accept a currency sign and digit grouping, as in "$1,000".
    const number = parseScalar(
      'number',
      typeof value === 'string' ? value.trim().replace(/^\$|_|,(?=\d{3}\b)/g, '') : value,
    );
    return number !== null && number >= 0 ? number : undefined;
  },
};
const scheduleSetting: SettingParser = {
  expected: 'a schedule such as daily 07:30',
  parseValue: (value) =>
    typeof value === 'string' && parseSchedule(value)(Date.now()) !== null ? value.trim() : undefined,
};
const pathListSetting: SettingParser = {
  expected: 'a list of paths or globs',
  parseValue(value) {
    const items = (Array.isArray(value) ? (value as unknown[]) : [value])
      .filter((item) => item !== null)
      .map((item) =>
        typeof item === 'string' && item.startsWith('!')
          ? `!${readLinkProperty(item.slice(1))}`
          : readLinkProperty(item),
      );
    // Encode an empty list (match nothing) as [''], because the store does not distinguish [] from an unset field.
    return items.every((item) => item !== null) ? (items.length > 0 ? items : ['']) : undefined;
  },
};

const SETTINGS: Record<string, SettingParser> = {
  provider: textSetting,
  model: textSetting,
  read: pathListSetting,
  write: pathListSetting,
  web: checkboxSetting,
  context: pathListSetting,
  timeout: durationSetting,
  max_attempts: positiveIntegerSetting,
  enabled: checkboxSetting,
  schedule: scheduleSetting,
  watch: pathListSetting,
  settle: { ...durationSetting, parseValue: parseDuration },
  auto_approve: pathListSetting,
  max_runs_per_day: nonNegativeNumberSetting,
  max_tokens_per_day: nonNegativeNumberSetting,
  max_cost_per_day: nonNegativeNumberSetting,
};

/**
 * Parses an agent note into Agent field values. A note can only select a provider by name, and cannot define a command.
 */
export function parseAgentNote(noteText: string): FieldValues {
  const parts = splitNote(noteText);
  const { yaml, body } = parts;
  if (hasMalformedFrontmatter(parts)) throw new ErrandError('bad_agent', DELIMITER_ERROR);
  const frontmatter = new Frontmatter(yaml);
  const properties = parseProperties(yaml);
  const { before, after } = parseBody(body);
  const values: Record<string, Value> = { instructions: `${before}${after}`.trim() };
  for (const [name, setting] of Object.entries(SETTINGS)) {
    const rawValue = getProperty(properties, name) ?? null;
    const misspelledKey =
      rawValue === null
        ? Object.keys(properties).find((key) => !Object.hasOwn(SETTINGS, key.toLowerCase()) && isMisspelling(key, name))
        : undefined;
    if (misspelledKey)
      throw new ErrandError('bad_agent', `Unknown setting "${misspelledKey}".`, `Did you mean ${name}?`);
    if (
      setting === pathListSetting &&
      typeof rawValue === 'string' &&
      /, /.test(rawValue) &&
      !/^\[\[|\{/.test(rawValue)
    )
      throw new ErrandError(
        'bad_agent',
        `The value of "${name}" is ambiguous: it contains a comma and could be one path or several.`,
        `Write it as a list, such as [${rawValue}], and quote any path that contains a comma.`,
      );
    const quotingError =
      findCurlyQuoteError(name, rawValue) ??
      (setting === pathListSetting ? findUnquotedEntryError(name, frontmatter.getPropertySource(name)) : null);
    if (quotingError) throw new ErrandError('bad_agent', quotingError);
    const value = rawValue === null || rawValue === '' ? null : setting.parseValue(rawValue);
    if (value === undefined)
      throw new ErrandError('bad_agent', `"${name}" must be ${setting.expected}; got ${JSON.stringify(rawValue)}.`);
    values[name] = value;
  }
  return values;
}

/** Returns a message if YAML drops an entry in `source`: it parses `#tag` as a comment, and `!path` as a type tag. */
function findUnquotedEntryError(name: string, source: string): string | null {
  const lexemes = [...new Lexer().lex(source.replace(/^#.*/gm, ''))];
  const entry = lexemes.find((lexeme, index) => lexemes[index - 1] !== CST.SCALAR && /^(?:#[^\s#]|![^!])/.test(lexeme));
  if (entry === undefined) return null;
  const meaning = entry.startsWith('#') ? '# as a comment' : '! as a type tag';
  return `The entry ${entry.slice(0, 80)} in "${name}" must be quoted, because YAML parses an unquoted ${meaning}.`;
}

export const DEFAULT_SETTINGS: FieldValues = Object.fromEntries(
  ['instructions', ...Object.keys(SETTINGS)].map((name) => [name, null]),
);
