import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RE2JS } from 're2js';
import { z } from 'zod';
import { normalizeName } from '../../shared/paths';
import { DEFAULT_CONFIG_FOLDER, findConfigFolders } from '../config/obsidian-config-folder';

/** The settings of Obsidian that Errand follows. Paths are relative to the vault, and '' is its root. */
export interface ObsidianSettings {
  readonly configFolder: string;
  /** Returns true if `path` matches an entry of "Excluded files". */
  readonly isExcluded: (path: string) => boolean;
  /** The regular expressions in "Excluded files" that are invalid or need backtracking. They match nothing. */
  readonly unsupportedExclusions: readonly string[];
  readonly useWikilinks: boolean;
  readonly linkFormat: 'shortest' | 'relative' | 'absolute';
  /** `.` and `./name` are relative to the folder of the note that embeds the attachment. */
  readonly attachmentFolder: string;
  /** The folders of the Templates and Templater plugins in all configuration folders, because any device may run them. */
  readonly templateFolders: readonly string[];
  /** Null if Daily notes was never configured. `format` is a Moment.js format, and `template` may be ''. */
  readonly dailyNotes: { readonly folder: string; readonly format: string; readonly template: string } | null;
  /** Type names, such as `multitext`, by property name. */
  readonly propertyTypes: Readonly<Record<string, string>>;
  /** The version of the installed Errand plugin, or null if it is not installed. */
  readonly pluginVersion: string | null;
}

/** Errand's plugin folder, relative to the configuration folder. */
export const PLUGIN_SUBFOLDER = 'plugins/errand';

// The files are undocumented, so each invalid value falls back to Obsidian's default without affecting the others.
const stringSchema = z.string().trim().catch('');
const pathSchema = stringSchema.transform((path) => path.split('/').filter(Boolean).join('/'));
const appSchema = z.object({
  userIgnoreFilters: z.array(stringSchema).catch([]),
  useMarkdownLinks: z.boolean().catch(false),
  newLinkFormat: z.enum(['shortest', 'relative', 'absolute']).catch('shortest'),
  attachmentFolderPath: pathSchema,
});
const templatesSchema = z.object({ folder: pathSchema });
const templaterSchema = z.object({ templates_folder: pathSchema });
const dailyNotesSchema = z.object({ folder: pathSchema, format: stringSchema, template: pathSchema });
const typesSchema = z.object({ types: z.record(z.string(), stringSchema).catch({}) });
const manifestSchema = z.object({ version: stringSchema });

/** Reads the settings from the active configuration folder of `vault`. Missing files yield Obsidian's defaults. */
export function readObsidianSettings(vault: string): ObsidianSettings {
  const configFolders = findConfigFolders(vault);
  const [configFolder = DEFAULT_CONFIG_FOLDER] = configFolders;
  const readSettingsFile = (file: string, folder = configFolder): object => readJsonObject(join(vault, folder, file));
  const app = appSchema.parse(readSettingsFile('app.json'));
  const dailyNotes = dailyNotesSchema.parse(readSettingsFile('daily-notes.json'));
  const templateFolders = configFolders.flatMap((folder) => [
    templatesSchema.parse(readSettingsFile('templates.json', folder)).folder,
    templaterSchema.parse(readSettingsFile('plugins/templater-obsidian/data.json', folder)).templates_folder,
  ]);
  return {
    configFolder,
    ...compileExclusions(app.userIgnoreFilters.filter(Boolean)),
    useWikilinks: !app.useMarkdownLinks,
    linkFormat: app.newLinkFormat,
    attachmentFolder: app.attachmentFolderPath,
    templateFolders: [...new Set(templateFolders.filter(Boolean))],
    dailyNotes: Object.values(dailyNotes).some(Boolean)
      ? { ...dailyNotes, format: dailyNotes.format || 'YYYY-MM-DD' }
      : null,
    propertyTypes: typesSchema.parse(readSettingsFile('types.json')).types,
    pluginVersion: manifestSchema.parse(readSettingsFile(`${PLUGIN_SUBFOLDER}/manifest.json`)).version || null,
  };
}

function readJsonObject(file: string): object {
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8')) as object) };
  } catch {
    return {};
  }
}

/**
 * As in Obsidian, `/pattern/` matches anywhere in the path, any other entry is a prefix of the path, and both ignore
 * case. RE2 matches in linear time, so no pattern can block the process.
 */
function compileExclusions(filters: readonly string[]): Pick<ObsidianSettings, 'isExcluded' | 'unsupportedExclusions'> {
  const prefixes: string[] = [];
  const patterns: RE2JS[] = [];
  const unsupportedExclusions: string[] = [];
  for (const filter of filters) {
    const source = /^\/(.+)\/$/s.exec(filter)?.[1]?.normalize('NFC');
    try {
      if (source === undefined) prefixes.push(normalizeName(filter));
      else patterns.push(RE2JS.compile(RE2JS.translateRegExp(source), RE2JS.CASE_INSENSITIVE | RE2JS.LOOKBEHINDS));
    } catch {
      unsupportedExclusions.push(filter);
    }
  }
  const isExcluded = (path: string): boolean => {
    const normalizedPath = normalizeName(path);
    return (
      prefixes.some((prefix) => normalizedPath.startsWith(prefix)) ||
      patterns.some((pattern) => pattern.test(path.normalize('NFC')))
    );
  };
  return { isExcluded, unsupportedExclusions };
}
