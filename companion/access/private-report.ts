import { posix } from 'node:path';
import type { TypedNode } from '../ontology/ontology';
import type { NoteIndex } from '../vault/note-index';

import { createPathMatcher } from './path-matcher';
import { createDefaultAccessPolicy, createPolicy, resolvePrivateList } from './private-list';
import { ReadFilter } from './read-filter';

/** Lists the files that are hidden only because they may be copies of a private file. */
export function listHiddenCopies(
  index: NoteIndex,
  entries: readonly string[],
): { path: string; originalPath: string }[] {
  const readFilter = new ReadFilter(index.ontology, index, createDefaultAccessPolicy(index, entries));
  const matchesEntry = createPathMatcher(entries);
  return queryFiles(index).flatMap((node) => {
    const path = node.get('path');
    const isExplained =
      matchesEntry(path, node.getList('privacy_tags')) ||
      node.getList('former_paths').length > 0 ||
      readFilter.access.isPrivateFolder(posix.dirname(path));
    const original = isExplained ? undefined : readFilter.findPrivateOriginal(node);
    return original && readFilter.isPrivateFile(node) ? { path, originalPath: original.get('path') } : [];
  });
}

function queryFiles({ ontology }: NoteIndex): TypedNode<'Note'>[] {
  return ontology.queryNodes('Note').filter((node) => !node.get('missing') && node.get('kind') !== 'folder');
}

/** Maps each entry of the private list `entries`, other than an exemption, to the number of indexed files that it hides. */
export function countHiddenFiles(index: NoteIndex, entries: readonly string[]): Map<string, number> {
  resolvePrivateList(index, entries);
  const exemptions = entries.filter((entry) => entry.startsWith('!'));
  const files = queryFiles(index);
  const countFiles = (entry: string): number => {
    const readFilter = new ReadFilter(index.ontology, index, createPolicy(index, [entry, ...exemptions]));
    return files.filter((node) => readFilter.isPrivateFile(node)).length;
  };
  return new Map(entries.filter((entry) => !entry.startsWith('!')).map((entry) => [entry, countFiles(entry)]));
}
