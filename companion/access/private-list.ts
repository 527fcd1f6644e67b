/** Makes the private list follow renames. The index records former paths; this module keeps those that matter. */
import picomatch from 'picomatch';
import { ErrandError } from '../../shared/error';
import { getLinkKey } from '../../shared/markdown/wikilinks';
import { isInFolder, normalizeName } from '../../shared/paths';
import type { NodeId, TypedNode } from '../ontology/ontology';
import { statPath, walkFiles } from '../vault/files';
import type { NoteIndex } from '../vault/note-index';
import { PathResolver } from '../vault/paths';
import { AccessPolicy, type Permissions, type RenamedFolder } from './access-policy';
import { hasPathPatterns, normalizePattern } from './path-matcher';

type Note = TypedNode<'Note'>;

/** Returns the policy of a client that may read everything but `entries`, the private list. */
export function createDefaultAccessPolicy(index: NoteIndex, entries: readonly string[]): AccessPolicy {
  return new AccessPolicy({ read: null, write: null, subjects: [], ...resolvePrivateList(index, entries) });
}

/** Detects renames of the files and folders that `entries` name, and returns the permissions that hide them. */
export function resolvePrivateList(
  index: NoteIndex,
  entries: readonly string[],
): Pick<Permissions, 'hidden' | 'renamedFolders'> {
  if (!hasPathPatterns(entries)) return { hidden: entries };
  const entryRoots = entries.flatMap((entry) => listEntryRoots(index, entry));
  const roots = [...entryRoots, ...queryRenamedFolders(index).map(({ path }) => path)];
  if (roots.map((root) => index.detectFolderRename(root)).includes(true)) index.refreshSync();
  inferFolderRenames(index, entries);
  pruneFormerPaths(index, entries);

  const renamedFolders = queryRenamedFolders(index);
  const [checkpoint] = index.ontology.queryIds('Note', { descending: true, limit: 1 });
  for (const root of [...entryRoots, ...renamedFolders.map(({ path }) => path)]) {
    const node = index.updatePath(root);
    if (node?.get('kind') === 'folder' && node.get('checkpoint') !== checkpoint)
      index.ontology.setFields(node.id, { checkpoint });
  }
  return { hidden: entries, renamedFolders };
}

/** Returns the nodes that have former paths. After `resolvePrivateList`, these are private because of a rename. */
export function queryRenamedNodes({ ontology }: NoteIndex): Note[] {
  return [...new Set(ontology.queryIds('Note', { where: { former_paths: {} } }))].map((id) => ontology.requireNode(id));
}

/** Deletes the former paths that `entries` do not hide, so that an entry added later does not apply to them. */
export function pruneFormerPaths(index: NoteIndex, entries: readonly string[]): void {
  const policy = createPolicy(index, entries);
  const entryRoots = entries.map((entry) => picomatch.scan(normalizePattern(entry)).base);
  const updates = queryRenamedNodes(index).flatMap((node) => {
    const formerPaths = node.getList('former_paths');
    const retainedPaths = formerPaths.filter((formerPath) =>
      node.get('kind') === 'folder'
        ? policy.isPrivateFolder(formerPath) || entryRoots.some((root) => isInFolder(`${root}/`, formerPath))
        : policy.isPrivate(formerPath) && !policy.isPrivate(node.get('path')),
    );
    return retainedPaths.length < formerPaths.length ? { id: node.id, retainedPaths } : [];
  });
  if (updates.length > 0)
    index.ontology.runTransaction(() => {
      for (const { id, retainedPaths } of updates) index.ontology.setFields(id, { former_paths: retainedPaths });
    });
}

/** Returns the policy that hides `hidden`, with the folder renames that are already recorded. */
export function createPolicy(index: NoteIndex, hidden: readonly string[]): AccessPolicy {
  return new AccessPolicy({
    read: null,
    write: null,
    subjects: [],
    hidden,
    renamedFolders: queryRenamedFolders(index),
  });
}

function queryRenamedFolders(index: NoteIndex): RenamedFolder[] {
  return queryRenamedNodes(index)
    .filter((node) => node.get('kind') === 'folder')
    .flatMap((node) => node.getList('former_paths').map((formerPath) => ({ path: node.get('path'), formerPath })));
}

/** Returns the paths, as spelled on disk or in the index, of the file or folder that `entry` starts with. */
function listEntryRoots(index: NoteIndex, entry: string): string[] {
  const pattern = normalizePattern(entry);
  if (/^[#!]/.test(pattern)) return [];
  return [...new Set([pattern, picomatch.scan(pattern).base])].flatMap((root) => {
    const indexedPaths = index.ontology
      .queryColumns('Note', ['path'], { where: { name: getLinkKey(root) } })
      .flatMap(([, path]) => ([root, `${root}.md`].includes(normalizeName(path)) ? path : []));
    return indexedPaths.length > 0 ? indexedPaths : [root, `${root}.md`].flatMap((path) => findOnDisk(index, path));
  });
}

function findOnDisk({ vault }: NoteIndex, path: string): string[] {
  try {
    return [new PathResolver(vault).resolvePath(path)].filter((resolvedPath) => statPath(vault, resolvedPath));
  } catch (error) {
    if (error instanceof ErrandError) return []; // `path` is a glob, or cannot name a file.
    throw error;
  }
}

/** A sync tool renames a folder by moving its files, so the rename is inferred from their former paths. */
function inferFolderRenames(index: NoteIndex, entries: readonly string[]): void {
  const policy = createPolicy(index, entries);
  const movesByFolders = new Map<string, { rename: RenamedFolder; movedIds: Set<NodeId> }>();
  for (const node of queryRenamedNodes(index))
    for (const formerPath of node.get('missing') ? [] : node.getList('former_paths'))
      for (const rename of listFolderPairs(formerPath, node.get('path')))
        movesByFolders
          .getOrInsertComputed(JSON.stringify(rename), () => ({ rename, movedIds: new Set() }))
          .movedIds.add(node.id);

  for (const { rename, movedIds } of movesByFolders.values()) {
    const { path, formerPath } = rename;
    if (!policy.isPrivateFolder(formerPath) || policy.isPrivateFolder(path) || !isFolderRename(index, rename, movedIds))
      continue;
    const folder = index.updatePath(path);
    if (folder) index.ontology.setFields(folder.id, { former_paths: [...folder.getList('former_paths'), formerPath] });
  }
}

/** Returns each pair of folders whose rename would move the file at `formerPath` to `path`. */
function listFolderPairs(formerPath: string, path: string): RenamedFolder[] {
  const [formerSegments, segments] = [formerPath.split('/'), path.split('/')];
  const pairs: RenamedFolder[] = [];
  while (formerSegments.pop() === segments.pop() && formerSegments.length > 0 && segments.length > 0)
    pairs.push({ path: segments.join('/'), formerPath: formerSegments.join('/') });
  return pairs;
}

/** Returns true if most files of `formerPath` moved to `path`, and `path` had no files of its own before. */
function isFolderRename(index: NoteIndex, { path, formerPath }: RenamedFolder, movedIds: ReadonlySet<NodeId>): boolean {
  const { ontology, vault } = index;
  const listFiles = (folder: string): Generator<string> =>
    walkFiles(
      vault,
      folder,
      () => true,
      () => undefined,
    );
  const remainingCount = listFiles(formerPath).take(movedIds.size).toArray().length;
  const checkpoint = Math.max(
    ...formerPath
      .split('/')
      .map((_, depth, segments) => ontology.findByKey('Note', segments.slice(0, depth + 1).join('/')))
      .map((folder) => folder?.get('checkpoint') ?? 0),
  );
  return (
    remainingCount * 2 < movedIds.size &&
    !listFiles(path)
      .map((filePath) => ontology.findByKey('Note', filePath)?.id ?? Infinity)
      .some((id) => id <= checkpoint && !movedIds.has(id))
  );
}
