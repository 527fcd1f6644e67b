import { ErrandError } from '../../shared/error';
import {
  copyProperty,
  getProperty,
  normalizePropertyValue,
  parseProperties,
  setProperties,
  splitNote,
  type Properties,
} from '../../shared/markdown/frontmatter';
import { combineEdits, computeWordEdits } from './text-edits';
import { mergeTexts } from './three-way-merge';

/** Reverts the edit from `before` to `after` in `current`. Returns null if a later edit modified the same text. */
export function revertEdit(before: string, after: string, current: string): string | null {
  if (current === after || current === before) return before;
  const { eol } = splitNote(current);
  const convertLineEndings = (text: string): string =>
    splitNote(after).eol === eol ? text : text.replace(/\r?\n/g, eol);
  const [beforeParts, afterParts, currentParts] = [
    splitFrontmatter(convertLineEndings(before)),
    splitFrontmatter(convertLineEndings(after)),
    splitFrontmatter(current),
  ];
  const body = mergeTexts(afterParts.body, currentParts.body, beforeParts.body);
  const frontmatter = revertFrontmatter(beforeParts.frontmatter, afterParts.frontmatter, currentParts.frontmatter);
  return frontmatter === null || body === null ? null : frontmatter + body;
}

function splitFrontmatter(text: string): { frontmatter: string; body: string } {
  const { opening, yaml, closing, body } = splitNote(text);
  return { frontmatter: opening + yaml + closing, body };
}

/**
 * Reverts properties by value, because a linter may have reformatted them. Prefers the textual revert if it yields the
 * same values.
 */
function revertFrontmatter(before: string, after: string, current: string): string | null {
  if (current === after) return before;
  if (before === after) return current;
  const revertedByText = combineEdits(after, [...computeWordEdits(after, current), ...computeWordEdits(after, before)]);
  try {
    const revertedByValue = revertProperties(before, after, current);
    return revertedByValue !== null && revertedByText !== null && hasEqualProperties(revertedByText, revertedByValue)
      ? revertedByText
      : revertedByValue;
  } catch (error) {
    if (error instanceof ErrandError) return mergeTexts(after, current, before);
    throw error;
  }
}

function revertProperties(before: string, after: string, current: string): string | null {
  const [beforeProperties, afterProperties, currentProperties] = [
    parseFrontmatter(before),
    parseFrontmatter(after),
    parseFrontmatter(current),
  ];
  let frontmatter = current;
  for (const key of Object.keys({ ...beforeProperties, ...afterProperties })) {
    const [beforeValue, afterValue, currentValue] = [beforeProperties, afterProperties, currentProperties].map(
      (properties) => getProperty(properties, key),
    );
    if (
      JSON.stringify(beforeValue) === JSON.stringify(afterValue) ||
      JSON.stringify(currentValue) === JSON.stringify(beforeValue)
    )
      continue;
    if (normalizePropertyValue(currentValue) === normalizePropertyValue(afterValue))
      frontmatter = copyProperty(before, frontmatter, key);
    else if (Array.isArray(currentValue) && [beforeValue, afterValue].some(Array.isArray))
      frontmatter = setProperties(frontmatter, {
        [key]: revertList(toArray(beforeValue), toArray(afterValue), currentValue),
      });
    else if (normalizePropertyValue(currentValue) !== normalizePropertyValue(beforeValue)) return null;
  }
  return splitNote(frontmatter).yaml === '' && !splitNote(before).closing ? before : frontmatter;
}

function revertList(beforeItems: unknown[], afterItems: unknown[], currentItems: unknown[]): unknown[] {
  const [beforeSet, afterSet, currentSet] = [beforeItems, afterItems, currentItems].map(
    (items) => new Set(items.map(normalizePropertyValue)),
  );
  const keptItems = currentItems.filter(
    (item) => beforeSet?.has(normalizePropertyValue(item)) || !afterSet?.has(normalizePropertyValue(item)),
  );
  return [
    ...beforeItems.filter(
      (item) => !afterSet?.has(normalizePropertyValue(item)) && !currentSet?.has(normalizePropertyValue(item)),
    ),
    ...keptItems,
  ];
}

function hasEqualProperties(a: string, b: string): boolean {
  const canonicalizeFrontmatter = (frontmatter: string): string =>
    JSON.stringify(
      Object.entries(parseFrontmatter(frontmatter))
        .map(([key, value]) => key + normalizePropertyValue(value))
        .sort(),
    );
  try {
    return (
      Boolean(splitNote(a).closing) === Boolean(splitNote(b).closing) &&
      canonicalizeFrontmatter(a) === canonicalizeFrontmatter(b)
    );
  } catch (error) {
    if (error instanceof ErrandError) return false;
    throw error;
  }
}

function parseFrontmatter(frontmatter: string): Properties {
  return parseProperties(splitNote(frontmatter).yaml);
}

function toArray(value: unknown): unknown[] {
  return [value ?? []].flat();
}
