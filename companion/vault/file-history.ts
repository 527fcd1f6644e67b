/** Recognizes renamed and copied files, and records the history that keeps a private file private. */
import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../shared/limits';
import type { Ontology, TypedNode, TypedQuery, TypedValues } from '../ontology/ontology';
import { statPath } from './files';

type Note = TypedNode<'Note'>;
export type NoteValues = TypedValues<'Note'> & { readonly path: string };

/** A hash that more files share identifies none of them. */
const MAX_MATCHES = 10;
/** The longest time between the deletion and the creation that make up one rename by a sync tool. */
const RENAME_WINDOW_MS = 5000;

/** Includes the birth time, because inode numbers are reused. */
export function formatInode({ ino, birthtimeMs }: Stats): string {
  return `${ino}-${birthtimeMs}`;
}

/** Compares a file that is being indexed with the nodes of other paths. */
export class FileMatcher {
  /** The nodes with the same content, existing files first, then oldest first. */
  readonly duplicates: readonly Note[];

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly values: NoteValues,
    private readonly stat: Stats,
  ) {
    const hashMatches = values.hash && stat.size > 0 ? this.queryOthers({ hash: values.hash }) : [];
    this.duplicates = hashMatches
      .filter((node) => values.kind !== 'attachment' || this.mayHaveSameBytes(node))
      .map((node) => ({ node, isMissing: Number(this.isMissing(node)) }))
      .toSorted((a, b) => a.isMissing - b.isMissing || getModifiedSeconds(a.node) - getModifiedSeconds(b.node))
      .map(({ node }) => node);
  }

  /** Returns the node that this file may be a copy of. A file that is older than its duplicates is their original. */
  findOriginal(): Note | undefined {
    const [oldest] = this.duplicates;
    const isOlder =
      oldest && !this.isMissing(oldest) && Math.floor(this.stat.mtimeMs / 1000) < getModifiedSeconds(oldest);
    return isOlder ? undefined : oldest;
  }

  /**
   * Finds the nodes that may be this file at a former path. `renamedNode` is set only for a certain match whose path no
   * longer exists; `sources` has every possible match.
   */
  findRenameSources(): { renamedNode: Note | undefined; sources: Note[] } {
    const { inode, name, modified } = this.values;
    // Without birth times, a reused inode is indistinguishable from the original, so also compare modification times.
    const hasBirthTime = this.stat.birthtimeMs > 0;
    const inodeMatches = this.queryOthers({ inode }).filter(
      (node) => hasBirthTime || node.get('modified') === modified,
    );
    // A sync tool renames by copying, and preserves the name or the modification time. Equal content alone is not
    // certain, because all notes created from one template have it.
    const missingDuplicates = this.duplicates.filter((node) => this.isMissing(node));
    const movedCopies = missingDuplicates.filter(
      (node) => node.get('name') === name || node.get('modified') === modified,
    );
    const isContentUnique = missingDuplicates.length === this.duplicates.length;
    return {
      renamedNode:
        inodeMatches.find((node) => this.isMissing(node)) ??
        (this.duplicates.length < 3 && movedCopies.length === 1 ? movedCopies[0] : undefined),
      sources: [
        ...inodeMatches,
        ...movedCopies,
        ...(hasBirthTime ? this.queryOthers({ former_inode: inode }) : []),
        ...(isContentUnique ? [...missingDuplicates, ...this.findEditedSources()].filter(isRecentDeletion) : []),
      ],
    };
  }

  /** Returns the deleted notes that share a line with this one, where no existing note has that line. */
  private findEditedSources(): Note[] {
    return (this.values.line_hashes ?? []).flatMap((lineHash) => {
      const matches = this.queryOthers({ line_hashes: lineHash });
      return matches.every((node) => this.isMissing(node)) ? matches : [];
    });
  }

  private queryOthers(where: TypedQuery<'Note'>['where']): Note[] {
    return this.ontology
      .queryNodes('Note', { where, limit: MAX_MATCHES })
      .filter((node) => node.get('path') !== this.values.path);
  }

  private isMissing(node: Note): boolean {
    return !statPath(this.vault, node.get('path'));
  }

  /** An attachment's `hash` has only its size and modification time, which unrelated files can share. */
  private mayHaveSameBytes(node: Note): boolean {
    if (this.stat.size > LIMITS.noteBytes) return true;
    try {
      return readFileSync(join(this.vault, node.get('path'))).equals(readFileSync(join(this.vault, this.values.path)));
    } catch {
      return true; // One of the files is deleted or offloaded.
    }
  }
}

/** Returns the `former_paths` of the file at `path`, whose node is `node`, if it may be any of `sources`. */
export function mergeFormerPaths(path: string, node: Note | undefined, sources: readonly Note[]): string[] {
  const paths = [node ?? [], sources]
    .flat()
    .flatMap((source) => [source.get('path'), ...source.getList('former_paths')]);
  return [...new Set(paths)].filter((formerPath) => formerPath !== path);
}

/** Marks `deletedNode` as missing. A sync tool may have created the file's new path already, which inherits its paths. */
export function recordDeletion(ontology: Ontology, vault: string, deletedNode: Note): void {
  ontology.setFields(deletedNode.id, { missing: true, deleted_at: Date.now() });
  const isRenameTarget = (copy: Note): boolean =>
    copy.get('name') === deletedNode.get('name') ||
    getModifiedSeconds(copy) === getModifiedSeconds(deletedNode) ||
    Date.now() - (statPath(vault, copy.get('path'))?.ctimeMs ?? 0) < RENAME_WINDOW_MS;
  for (const copy of ontology.queryNodes('Note', { where: { original: deletedNode.id }, limit: MAX_MATCHES }))
    if (isRenameTarget(copy))
      ontology.setFields(copy.id, { former_paths: mergeFormerPaths(copy.get('path'), copy, [deletedNode]) });
}

/** Records on `attachment` the path and tags that `referrer` had when it stopped referring to it. */
export function recordFormerReferrer(ontology: Ontology, attachment: Note, referrer: Note): void {
  const appendUnique = (existing: readonly string[], added: readonly string[]): string[] => [
    ...new Set([...existing, ...added]),
  ];
  ontology.setFields(attachment.id, {
    former_referrer_paths: appendUnique(attachment.getList('former_referrer_paths'), [
      referrer.get('path'),
      ...referrer.getList('former_paths'),
    ]),
    former_referrer_tags: appendUnique(attachment.getList('former_referrer_tags'), referrer.getList('privacy_tags')),
  });
}

/** A node that is not marked as missing yet was deleted since the last scan. */
function isRecentDeletion(node: Note): boolean {
  return !node.get('missing') || Date.now() - (node.get('deleted_at') ?? 0) < RENAME_WINDOW_MS;
}

/** Sync tools and file systems truncate modification times. */
function getModifiedSeconds(node: Note): number {
  return Math.floor((node.get('modified') ?? 0) / 1000);
}
