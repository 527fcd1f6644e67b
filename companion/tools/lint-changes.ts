import { parseProperties, splitNote, type Properties } from '../../shared/markdown/frontmatter';
import { isInFolder } from '../../shared/paths';
import { getPropertyType } from '../changes/operations/property-types';
import type { FileChange } from '../vault/file-change';
import { readObsidianSettings } from '../vault/obsidian-settings';

const PLACEHOLDER_PATTERN = /\{\{\s*(?:date|time|title)(?::[^{}\n]{0,60})?\s*\}\}/gi;

/**
 * Returns warnings for `files`: property values that do not match the vault's property types, and unexpanded template
 * placeholders.
 */
export function lintChanges(vault: string, files: readonly FileChange[]): string[] {
  const settings = readObsidianSettings(vault);
  return files.flatMap(({ path, before, after }) => {
    if (after === null || settings.templateFolders.some((folder) => isInFolder(path, folder))) return [];
    const previousProperties = parsePropertiesOrEmpty(before ?? '');
    const typeWarnings = Object.entries(parsePropertiesOrEmpty(after)).flatMap(([key, value]) => {
      const { expected, isValid } = getPropertyType(settings, key) ?? {};
      if (
        !isValid ||
        value === null ||
        isValid(value) ||
        JSON.stringify(previousProperties[key]) === JSON.stringify(value)
      )
        return [];
      return `${path}: property "${key}" must be ${expected} in this vault; got ${JSON.stringify(value).slice(0, 80)}.`;
    });
    const placeholderWarnings = [...new Set(after.match(PLACEHOLDER_PATTERN))]
      .filter((placeholder) => after.split(placeholder).length > (before ?? '').split(placeholder).length)
      .map(
        (placeholder) =>
          `${path}: ${placeholder} is an unexpanded template placeholder. It is not substituted when the change is applied.`,
      );
    return [...typeWarnings, ...placeholderWarnings];
  });
}

function parsePropertiesOrEmpty(text: string): Properties {
  try {
    return parseProperties(splitNote(text).yaml);
  } catch {
    return {}; // The frontmatter was already invalid, because a change that makes it invalid is rejected.
  }
}
