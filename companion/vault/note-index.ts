import type { Stats } from 'node:fs';
import { setImmediate as yieldEventLoop } from 'node:timers/promises';
import { getLinkKey, resolveLink } from '../../shared/markdown/wikilinks';
import { isInFolder, normalizeName, ROOT } from '../../shared/paths';
import type { Ontology, Query } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import {
  FileMatcher,
  formatInode,
  mergeFormerPaths,
  recordDeletion,
  recordFormerReferrer,
  type NoteValues,
} from './file-history';
import { formatFileSignature, isMounted, statPath, walkFiles } from './files';
import { readMetadataFields } from './metadata-fields';

/** The time for which indexing may read before it yields. Committing the results takes about the same time again. */
const SLICE_MS = 4;
const BATCH_SIZE = 100;

/** Indexes the vault's files as Note nodes, excluding `Errand/` and dot folders. Any process may update the index. */
export class NoteIndex {
  constructor(
    readonly ontology: Ontology,
    readonly vault: string,
  ) {}

  /** Reindexes the file or folder at `path`. Returns its node, or null if it does not exist. */
  updatePath(path: string): TypedNode<'Note'> | null {
    return this.prepareUpdate(path)();
  }

  /** Reindexes the whole vault in time slices, yielding to the event loop between them. */
  async refreshAsync(signal?: AbortSignal): Promise<void> {
    if (!isMounted(this.vault)) return;
    const unvisitedSignatures = this.queryFileSignatures();
    const unreadableFolders: string[] = [];
    const changedPaths: string[] = [];
    const folders: string[] = [];
    const files = this.walkVault(
      (folder) => unreadableFolders.push(folder),
      (folder) => folders.push(folder),
    );
    for await (const batch of mapInTimeSlices(
      files,
      (path) => (this.hasChanged(path, unvisitedSignatures) ? path : []),
      signal,
    ))
      changedPaths.push(...batch.flat());
    for (const folder of folders) unvisitedSignatures.delete(folder);
    const deletedPaths = [...unvisitedSignatures.keys()].filter(
      (path) => !unreadableFolders.some((folder) => folder === '' || isInFolder(path, folder)),
    );
    // Only some folders have a node, such as subjects and private folders. Reindex all, to detect a renamed one.
    if (deletedPaths.some((path) => this.ontology.findByKey('Note', path)?.get('kind') === 'folder'))
      for (const folder of folders) changedPaths.push(folder);
    for await (const writes of mapInTimeSlices(
      [...changedPaths, ...deletedPaths],
      (path) => this.prepareUpdate(path),
      signal,
    ))
      this.commitUpdates(writes);
  }

  /** The synchronous form of `refreshAsync`, for a change that must not miss any note. */
  refreshSync(): void {
    if (!isMounted(this.vault)) return;
    const unvisitedSignatures = this.queryFileSignatures();
    const changedPaths = [...this.walkVault()].filter((path) => this.hasChanged(path, unvisitedSignatures));
    const paths = [...changedPaths, ...[...unvisitedSignatures.keys()].filter((path) => !statPath(this.vault, path))];
    for (let start = 0; start < paths.length; start += BATCH_SIZE)
      this.commitUpdates(paths.slice(start, start + BATCH_SIZE).map((path) => this.prepareUpdate(path)));
  }

  /** Refreshes the index if an indexed note in `paths` no longer exists, to detect its new path. */
  detectRenames(paths: readonly string[]): void {
    if (paths.some((path) => !statPath(this.vault, path) && this.ontology.findByKey('Note', path))) this.refreshSync();
  }

  /** Returns true if the indexed folder `path` was renamed or deleted. Its node then moves to the new path, if any. */
  detectFolderRename(path: string): boolean {
    const node = this.ontology.findByKey('Note', path);
    const hasNodeInode = (folder: string): boolean => {
      const stat = statPath(this.vault, folder);
      return stat !== undefined && formatInode(stat) === node?.get('inode');
    };
    if (node?.get('kind') !== 'folder' || node.get('missing') || hasNodeInode(path)) return false;
    Array.from(this.walkVault(undefined, (folder) => hasNodeInode(folder) && this.updatePath(folder)));
    return true;
  }

  /** Returns the paths of the indexed user files that match `where`. The index may be stale. */
  queryPaths(where: NonNullable<Query['where']>): string[] {
    return this.ontology
      .queryColumns('Note', ['path', 'missing', 'kind'], { where })
      .flatMap(([, path, missing, kind]) => (missing || kind === 'folder' || kind === 'errand' ? [] : String(path)));
  }

  /** Returns the indexed files that the link `target` in the note `from` can resolve to, best match first. */
  resolveTarget(target: string, from = ''): string[] {
    const sameNameRows = this.ontology.queryColumns('Note', ['path', 'missing', 'kind'], {
      where: { name: getLinkKey(target) },
    });
    return resolveLink(
      target,
      from,
      sameNameRows.flatMap(([, path, missing, kind]) => (missing || kind === 'folder' ? [] : String(path))),
    );
  }

  /** Like `resolveTarget`, but searches the disk instead of the possibly stale index, and also matches folders. */
  locateOnDisk(target: string): string[] {
    const normalizedTarget = target.replace(/^\.?\/|\/$/g, '');
    if (
      normalizedTarget.split('/').some((segment) => segment === '' || segment.startsWith('.')) ||
      isInFolder(`${normalizedTarget}/`, ROOT)
    )
      return [];
    const exactPath = [`${normalizedTarget}.md`, normalizedTarget].find((path) => statPath(this.vault, path)?.isFile());
    if (exactPath) return [exactPath];
    const folders: string[] = [];
    const hasTargetName = (path: string): boolean => getLinkKey(path) === getLinkKey(normalizedTarget);
    const files = [...this.walkVault(undefined, (folder) => hasTargetName(folder) && folders.push(folder))].filter(
      hasTargetName,
    );
    const searchOrder =
      target.endsWith('/') || folders.some((folder) => normalizeName(folder) === normalizeName(normalizedTarget))
        ? [folders, files]
        : [files, folders];
    return searchOrder.map((paths) => resolveLink(normalizedTarget, '', paths)).find((paths) => paths.length > 0) ?? [];
  }

  /**
   * Reads `path`, and returns a function that writes the result to the store. Reading takes no lock, so other processes
   * can write concurrently.
   */
  private prepareUpdate(path: string): () => TypedNode<'Note'> | null {
    if (isInFolder(path, ROOT) || path.startsWith('.')) return () => null;
    const stat = statPath(this.vault, path);
    const existingNode = this.ontology.findByKey('Note', path);
    if (!stat?.isFile() && !stat?.isDirectory()) {
      return () => {
        // Look the node up again, because a detected rename may have changed its path since the read.
        const node = existingNode && isMounted(this.vault) ? this.ontology.findByKey('Note', path) : null;
        if (node && !node.get('missing'))
          this.ontology.runTransaction(() => recordDeletion(this.ontology, this.vault, node));
        return null;
      };
    }
    const fileSignature = formatFileSignature(stat);
    if (existingNode?.get('stamp') === fileSignature && !existingNode.get('missing')) return () => existingNode;

    const values = {
      name: getLinkKey(path),
      stamp: fileSignature,
      inode: formatInode(stat),
      modified: Math.round(stat.mtimeMs),
      missing: null,
      // An attachment is not read, so its size and modification time identify a copy of it.
      hash: stat.isFile() && stat.size > 0 ? `${stat.size}-${Math.floor(stat.mtimeMs / 1000)}` : null,
      ...(stat.isDirectory() ? { kind: 'folder' as const } : readMetadataFields(this.vault, path)),
      path,
    };
    return () => this.ontology.runTransaction(() => this.writeNode(values, stat));
  }

  private writeNode(values: NoteValues, stat: Stats): TypedNode<'Note'> {
    const { ontology } = this;
    const nodeAtPath = ontology.findByKey('Note', values.path);
    const isSameFile = nodeAtPath !== null && nodeAtPath.get('inode') === values.inode && !nodeAtPath.get('missing');
    const matcher = new FileMatcher(ontology, this.vault, values, stat);
    const { renamedNode, sources = [] } = isSameFile ? {} : matcher.findRenameSources();
    const node = nodeAtPath ?? renamedNode;
    const original = matcher.findOriginal();
    const isSameContent = node !== undefined && node.get('hash') === values.hash;
    const history = {
      former_paths: mergeFormerPaths(values.path, node, sources),
      former_inode: node?.get('inode') === values.inode ? undefined : node?.get('inode'),
      original: isSameContent ? undefined : (original?.id ?? null),
    };
    if (node) this.recordLostReferences(node, values);
    const fields = { ...values, ...history };
    const writtenNode = node ? ontology.setFields(node.id, fields) : ontology.createNode('Note', fields);
    if (!original && !isSameContent)
      for (const { id } of matcher.duplicates) ontology.setFields(id, { original: writtenNode.id });
    return writtenNode;
  }

  /** Records the references to attachments that may end when `node` is updated to `values`. */
  private recordLostReferences(node: TypedNode<'Note'>, values: NoteValues): void {
    const { ontology } = this;
    const path = node.get('path');
    const isMovedOrRecreated = path !== values.path || node.get('missing') === true;
    const keptTargets = new Set([...(values.links ?? []), ...(values.embeds ?? [])]);
    for (const target of [...node.getList('links'), ...node.getList('embeds')]) {
      if (keptTargets.has(target) && !isMovedOrRecreated) continue;
      const [targetPath] = this.resolveTarget(target, path);
      const attachment = targetPath === undefined ? null : ontology.findByKey('Note', targetPath);
      if (attachment?.get('kind') === 'attachment') recordFormerReferrer(ontology, attachment, node);
    }
    if (node.get('kind') !== 'attachment' || path === values.path) return;
    for (const where of [{ link_names: node.get('name') }, { embed_names: node.get('name') }])
      for (const referrer of ontology.queryNodes('Note', { where })) recordFormerReferrer(ontology, node, referrer);
  }

  private commitUpdates(writes: readonly (() => unknown)[]): void {
    if (writes.length > 0) this.ontology.runTransaction(() => writes.forEach((write) => write()));
  }

  private queryFileSignatures(): Map<string, unknown> {
    return new Map(
      this.ontology
        .queryColumns('Note', ['path', 'stamp', 'missing'])
        .flatMap(([, path, fileSignature, missing]) => (missing ? [] : [[String(path), fileSignature]])),
    );
  }

  /** Returns true if `path` differs from its stored signature. Also deletes `path` from `unvisitedSignatures`. */
  private hasChanged(path: string, unvisitedSignatures: Map<string, unknown>): boolean {
    const stat = statPath(this.vault, path);
    const storedSignature = unvisitedSignatures.get(path);
    unvisitedSignatures.delete(path);
    return !stat || storedSignature !== formatFileSignature(stat);
  }

  private walkVault(
    onUnreadable: (folder: string) => void = () => undefined,
    onFolder?: (folder: string) => void,
  ): Generator<string> {
    const shouldEnter = (folder: string): boolean => {
      if (normalizeName(folder) === normalizeName(ROOT)) return false;
      onFolder?.(folder);
      return true;
    };
    return walkFiles(this.vault, '', shouldEnter, onUnreadable);
  }
}

/** Applies `mapPath` to `paths` in slices of `SLICE_MS`, and yields to the event loop after each slice. */
async function* mapInTimeSlices<T>(
  paths: Iterable<string>,
  mapPath: (path: string) => T,
  signal?: AbortSignal,
): AsyncGenerator<T[]> {
  let results: T[] = [];
  let deadline = performance.now() + SLICE_MS;
  for (const path of paths) {
    results.push(mapPath(path));
    if (performance.now() < deadline) continue;
    yield results;
    await yieldEventLoop(undefined, { signal });
    [results, deadline] = [[], performance.now() + SLICE_MS];
  }
  yield results;
}
