import { z } from 'zod';
import { ErrandError } from '../../shared/error';
import { getProperty, parseProperties, splitNote } from '../../shared/markdown/frontmatter';
import { isInFolder, normalizeName } from '../../shared/paths';
import { formatLocalTime, parseTime } from '../../shared/time';
import type { ReadableNote } from '../access/agent-vault-view';
import { createPathMatcher } from '../access/path-matcher';
import { extractSnippet, parseQueryPhrases } from '../search/tokenize';
import { readObsidianSettings } from '../vault/obsidian-settings';
import { createJsonOutput, createLimitSchema, defineTool, offsetSchema, paginateItems, pathSchema } from './tool';

const folderSchema = z.string().optional().describe('Restrict results to this folder and its subfolders');

export const searchNotesTool = defineTool({
  description:
    'Search note names and content, ordered by relevance. The query consists of words or "quoted phrases". ' +
    'If no note matches all terms, notes that match any term are returned.',
  inputSchema: z.object({
    query: z.string().max(2000),
    folder: folderSchema,
    limit: createLimitSchema(10, 50),
    offset: offsetSchema,
  }),
  async run({ query, folder, ...pagination }, context) {
    const { view } = context;
    const index = context.getTextIndex();
    const phrases = parseQueryPhrases(query);
    const { isExcluded } = readObsidianSettings(view.index.vault);
    await index.refreshCache();
    const searchPage = (operator: 'AND' | 'OR'): ReturnType<typeof paginateItems> =>
      paginateItems(index.findMatches(phrases, operator), pagination, ({ path, tags }) => {
        const note =
          !isExcluded(path) &&
          matchesFolderFilter(path, folder) &&
          view.access.canRead(path, { tags, privacyTags: tags }) &&
          view.getReadableNote(path);
        return note ? { path, snippet: extractSnippet(note.text, phrases) } : null;
      });
    const allPhrasesPage = searchPage('AND');
    const { page, next_offset } =
      allPhrasesPage.page.length === 0 && phrases.length > 1 ? searchPage('OR') : allPhrasesPage;
    return createJsonOutput({ results: page, next_offset });
  },
});

export const listNotesTool = defineTool({
  description: 'List notes, ordered by path. A note must match every specified filter.',
  inputSchema: z.object({
    folder: folderSchema,
    tag: z.string().optional().describe('Only notes with this tag or one of its nested tags'),
    property: z.string().optional().describe('Only notes that have this property'),
    value: z
      .string()
      .optional()
      .describe('With "property": only notes where the property equals or contains this value'),
    changed_since: z.string().optional().describe('A local date or time, such as 2027-01-31T09:00'),
    attachments: z.boolean().default(false).describe('List attachments instead of notes'),
    limit: createLimitSchema(100, 500),
    offset: offsetSchema,
  }),
  run({ folder, tag, property, value, changed_since, attachments, ...pagination }, { view }) {
    const since = changed_since ? parseTime(changed_since) : -Infinity;
    if (since === null)
      throw new ErrandError(
        'bad_time',
        `changed_since must be a time such as 2027-01-31T09:00; got ${JSON.stringify(changed_since)}.`,
      );
    const matchesTag = tag ? createPathMatcher([`#${tag.replace(/^#/, '')}`]) : () => true;
    const candidates = view
      .listCandidates(attachments ? 'attachment' : 'note')
      .filter(({ path, modified }) => modified >= since && matchesFolderFilter(path, folder));
    const { page, next_offset } = paginateItems(candidates, pagination, ({ path }) => {
      const node = view.getReadableFileNode(path);
      if (!node || !matchesTag(path, node.getList('tags'))) return null;
      if (property && !hasProperty(view.getReadableNote(path), property, value)) return null;
      return { path, modified: formatLocalTime(node.get('modified') ?? 0), tags: node.getList('tags') };
    });
    return createJsonOutput({ notes: page, next_offset });
  },
});

export const listTagsTool = defineTool({
  description: 'List tags with their note counts, in descending order of count.',
  inputSchema: z.object({ limit: createLimitSchema(300, 1000), offset: offsetSchema }),
  run(pagination, { view }) {
    const counts = new Map<string, number>();
    for (const { path } of view.listCandidates('note'))
      for (const tag of view.getReadableFileNode(path)?.getList('tags') ?? [])
        counts.set(tag, (counts.get(tag) ?? 0) + 1);
    const sorted = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
    const { page, next_offset } = paginateItems(sorted, pagination, ([tag, notes]) => ({ tag, notes }));
    return createJsonOutput({ tags: page, next_offset });
  },
});

export const getLinksTool = defineTool({
  description: "List a note's outgoing links, unresolved links and backlinks.",
  inputSchema: z.object({ path: pathSchema, limit: createLimitSchema(200, 1000), offset: offsetSchema }),
  run({ path: rawPath, limit, offset }, { view }) {
    const path = view.requirePath(rawPath);
    const links = (view.getReadableNote(path)?.metadata.links ?? []).map((target) => ({
      target,
      to: view.resolveLink(target, path),
    }));
    const lists = [
      [...new Set(links.flatMap(({ to }) => to ?? []))],
      links.flatMap(({ target, to }) => (to ? [] : target)),
      view.getBacklinks(path).sort(),
    ];
    const end = offset + limit;
    const [outgoing, unresolved, backlinks] = lists.map((list) => list.slice(offset, end));
    const next_offset = lists.some(({ length }) => length > end) ? end : undefined;
    return createJsonOutput({ path, outgoing, unresolved, backlinks, next_offset });
  },
});

function matchesFolderFilter(path: string, folder = ''): boolean {
  const normalizedFolder = folder.replace(/^\.?\/|\/$|^\.$/g, '');
  return normalizedFolder === '' || isInFolder(path, normalizedFolder);
}

function hasProperty(note: ReadableNote | null, name: string, expectedValue: string | undefined): boolean {
  try {
    const value = getProperty(parseProperties(splitNote(note?.text ?? '').yaml), name);
    if (value === undefined || expectedValue === undefined) return value !== undefined;
    return [value]
      .flat()
      .some(
        (item) =>
          normalizeName(typeof item === 'string' ? item : JSON.stringify(item)) === normalizeName(expectedValue),
      );
  } catch {
    return false; // Obsidian also treats invalid frontmatter as having no properties.
  }
}
