import { isAbsolute, relative, sep } from 'node:path';
import { readLinkProperty } from '../../../shared/markdown/wikilinks';
import { formatCount } from '../../../shared/pluralize';
import { hasPathPatterns, normalizePattern } from '../../access/path-matcher';
import { pruneFormerPaths, queryRenamedNodes, resolvePrivateList } from '../../access/private-list';
import { countHiddenFiles, listHiddenCopies } from '../../access/private-report';
import { readConfig } from '../../config/config';
import type { HealthCheckResult } from '../../ontology/views/status';
import { throwNotFound } from '../../ontology/views/work-views';
import { NoteIndex } from '../../vault/note-index';
import { formatTable, printLine, showProgress } from '../output';
import type { CliSession, CommandResult } from '../session';
import { updateConfigWithLock } from '../update-config';
import { createUsageError } from '../usage-error';

export async function addPrivateEntry(session: CliSession, input: string): Promise<CommandResult> {
  const { ontology, appPaths } = session;
  const index = new NoteIndex(ontology, appPaths.vault);
  const addedEntries = resolveEntries(index, parseEntry(appPaths.vault, input));
  pruneFormerPaths(index, readConfig(appPaths).private);
  const { private: entries } = updateConfigWithLock(ontology, appPaths, (config) => {
    config.private = [...config.private.filter((entry) => !addedEntries.includes(entry)), ...addedEntries];
  });

  // A rename can be followed only for a file that was indexed before it.
  session.disableEventRecording();
  showProgress('Indexing the vault');
  await index.refreshAsync();
  const counts = countHiddenFiles(index, entries);
  return { data: entries, text: addedEntries.map((entry) => describeEntry(entry, counts.get(entry))).join('\n') };
}

export function removePrivateEntry({ ontology, appPaths }: CliSession, input: string): CommandResult {
  const index = new NoteIndex(ontology, appPaths.vault);
  const pattern = parseEntry(appPaths.vault, input);
  const targets = [input.trim(), pattern, ...resolveEntries(index, pattern)];
  const isTarget = (path: string): boolean => targets.some((target) => isSamePattern(target, path));
  const { private: entries } = updateConfigWithLock(ontology, appPaths, (config) => {
    if (config.private.some(isTarget))
      return void (config.private = config.private.filter((entry) => !isTarget(entry)));
    index.refreshSync();
    resolvePrivateList(index, config.private);
    const renamedNodes = queryRenamedNodes(index).filter((node) => isTarget(node.get('path')));
    for (const node of renamedNodes) ontology.setFields(node.id, { former_paths: null });
    const copies = listHiddenCopies(index, config.private).filter(({ path }) => isTarget(path));
    if (renamedNodes.length + copies.length === 0) throwNotFound('private entry', pattern, 'errand private list');
    config.private.push(...copies.map(({ path }) => `!${path}`));
  });
  pruneFormerPaths(index, entries);
  return { data: entries, text: `Removed ${pattern} from the private list.` };
}

export async function listPrivateEntries({ ontology, appPaths, isJson }: CliSession): Promise<CommandResult> {
  const entries = readConfig(appPaths).private;
  const index = new NoteIndex(ontology, appPaths.vault);
  if (!isJson && entries.length > 0) {
    await index.refreshAsync();
    for (const { path, originalPath } of listHiddenCopies(index, entries))
      printLine(`${path} is also private: it may be a copy of ${originalPath}.`, process.stderr);
    for (const node of hasPathPatterns(entries) ? queryRenamedNodes(index) : [])
      if (!node.get('missing'))
        printLine(
          `${node.get('path')} is also private: it was ${node.getList('former_paths').join(', ')}.`,
          process.stderr,
        );
  }
  return {
    data: entries,
    text: formatTable(
      ['PRIVATE'],
      entries.map((entry) => [entry]),
      'The private list is empty.',
    ),
  };
}

/** Returns a failed health check for each entry that hides no file. */
export async function checkPrivateEntries({ ontology, appPaths }: CliSession): Promise<HealthCheckResult[]> {
  const entries = readConfig(appPaths).private;
  if (entries.length === 0) return [];
  const index = new NoteIndex(ontology, appPaths.vault);
  await index.refreshAsync();
  return Array.from(countHiddenFiles(index, entries), ([entry, fileCount]): HealthCheckResult => {
    const result = { name: `private ${entry}`, detail: `Hides ${formatCount(fileCount, 'file')}.` };
    const fix =
      'Add the current path or tag with errand private add, and remove this entry with errand private remove.';
    return fileCount > 0 ? { ...result, ok: true } : { ...result, ok: false, fix };
  });
}

/** Converts `input` to a pattern. It may be quoted, a link, or an absolute path from shell completion. */
function parseEntry(vault: string, input: string): string {
  const unquoted = input.trim().replace(/^["'“‘](.*)["'”’]$/, '$1');
  const relativePath = isAbsolute(unquoted) ? relative(vault, unquoted) : '..';
  const pattern = relativePath.startsWith('..')
    ? (readLinkProperty(unquoted) ?? '')
    : relativePath.replaceAll(sep, '/') || '**';
  if (/^[#./]*$/.test(pattern))
    throw createUsageError(
      `The pattern "${input}" cannot match any note.`,
      "Specify a folder, a note, a glob or a quoted '#tag'.",
    );
  return pattern;
}

/** Returns `pattern`, or the paths of all files and folders with that name if it is not a path from the vault root. */
function resolveEntries(index: NoteIndex, pattern: string): string[] {
  if (/^[#!]/.test(pattern)) return [pattern];
  const paths = [...new Set([pattern, `${pattern}/`].flatMap((target) => index.locateOnDisk(target)))];
  return paths.length === 0 || paths.some((path) => isSamePattern(path, pattern)) ? [pattern] : paths;
}

function isSamePattern(a: string, b: string): boolean {
  return normalizePattern(a).replace(/\.md$/, '') === normalizePattern(b).replace(/\.md$/, '');
}

function describeEntry(entry: string, fileCount: number | undefined): string {
  if (fileCount === undefined) return `Added the exemption ${entry}.`;
  const message = `Added ${entry}, which hides ${formatCount(fileCount, 'file')}.`;
  return fileCount > 0 ? message : `${message} Check its spelling, unless the files do not exist yet.`;
}
