import { join } from 'node:path';
import { setImmediate as yieldEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { getNoteTitle } from '../../shared/paths';
import type { AppPaths } from '../config/app-paths';
import type { NodeId, Ontology } from '../ontology/ontology';
import { SearchCache, type CachedNote, type SearchHit } from '../store/search-cache';
import { readNote } from '../vault/files';
import type { NoteIndex } from '../vault/note-index';
import { segmentCjk } from './tokenize';

const NOTES_PER_COMMIT = 500;
const INDEX_POLL_INTERVAL_MS = 250;
/** Above this number of commits, comparing every note is faster than reading the event log. */
const MAX_COMMITS = 2000;

/** Synchronizes the full-text cache with the Note nodes, and searches it. */
export class TextIndex {
  private readonly cache: SearchCache;

  constructor(
    private readonly ontology: Ontology,
    private readonly appPaths: AppPaths,
  ) {
    this.cache = new SearchCache(join(appPaths.dataDir, 'search.db'));
  }

  /**
   * Synchronizes the Note nodes with the disk. A companion keeps them current, but starts work before it has indexed
   * the vault, so the vault is scanned once per `companionId`, or on every call if `companionId` is null.
   */
  async ensureNotesIndexed(noteIndex: NoteIndex, companionId: string | null): Promise<void> {
    if (companionId === this.cache.getCheckpoint('walked')) return;
    if (companionId !== null) await this.waitUntilIndexStable();
    await noteIndex.refreshAsync();
    if (companionId !== null) this.cache.setCheckpoint('walked', companionId);
  }

  async refreshCache(): Promise<void> {
    const [cachedPosition, currentPosition] = [
      this.cache.getCheckpoint('position'),
      this.getLogPosition(this.ontology.getCursor()),
    ];
    if (cachedPosition === currentPosition) return;
    const cachedCursor = parseInt(cachedPosition) || 0;
    const canReplayLog =
      cachedPosition === this.getLogPosition(cachedCursor) && parseInt(currentPosition) - cachedCursor <= MAX_COMMITS;
    const changedIds = canReplayLog ? this.findChangedIdsInLog(cachedCursor) : this.findStaleIds();
    for (let start = 0; start < changedIds.length; start += NOTES_PER_COMMIT) {
      if (start > 0) await yieldEventLoop();
      this.cache.updateNotes(
        changedIds.slice(start, start + NOTES_PER_COMMIT).map((id) => [id, this.buildCacheEntry(id)]),
      );
    }
    this.cache.setCheckpoint('position', currentPosition);
  }

  findMatches(phrases: readonly string[], operator: 'AND' | 'OR'): Iterable<SearchHit> {
    return phrases.length > 0 ? this.cache.searchNotes(phrases.map(segmentCjk), operator) : [];
  }

  close(): void {
    this.cache.close();
  }

  /**
   * Waits until the Note count stops changing, because two processes that index a large vault concurrently contend for
   * the store's write lock.
   */
  private async waitUntilIndexStable(): Promise<void> {
    for (let noteCount = -1; noteCount !== (noteCount = this.ontology.countNodes('Note'));)
      await sleep(INDEX_POLL_INTERVAL_MS);
  }

  /** Returns `cursor` with its commit time, so that a pruned or restored log does not match a stored position. */
  private getLogPosition(cursor: number): string {
    return `${cursor}@${this.ontology.readEventsAfter(cursor - 1, 1)[0]?.at}`;
  }

  private findChangedIdsInLog(cursor: number): NodeId[] {
    const events = this.ontology.readEventsAfter(cursor, MAX_COMMITS);
    return [...new Set(events.flatMap(({ tag, node }) => (tag === 'Note' ? node : [])))];
  }

  private findStaleIds(): NodeId[] {
    const cachedVersions = this.cache.getNoteVersions();
    const changedIds: NodeId[] = [];
    for (const [id, path, fileSignature, kind, missing] of this.ontology.queryColumns('Note', [
      'path',
      'stamp',
      'kind',
      'missing',
    ])) {
      if (missing || kind !== 'note') continue;
      if (cachedVersions.get(id) !== `${path}${fileSignature}`) changedIds.push(id);
      cachedVersions.delete(id);
    }
    return [...changedIds, ...cachedVersions.keys()];
  }

  private buildCacheEntry(id: NodeId): CachedNote | null {
    const node = this.ontology.get(id);
    if (!node?.is('Note') || node.get('kind') !== 'note' || node.get('missing')) return null;
    const path = node.get('path') ?? '';
    try {
      return {
        path,
        fileSignature: node.get('stamp') ?? '',
        tags: node.getList('tags'),
        names: segmentCjk([getNoteTitle(path), ...node.getList('aliases')].join('\n')),
        body: segmentCjk(readNote(this.appPaths.vault, path) ?? ''),
      };
    } catch {
      return null; // The note became unreadable. The next index update records that in its node.
    }
  }
}
