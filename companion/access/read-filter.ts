import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { getLinkKey } from '../../shared/markdown/wikilinks';
import { isMarkdown } from '../../shared/paths';
import { extractNoteMetadata, type NoteMetadata } from '../formats/note-metadata';
import type { GraphNode, NodeId, Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { isUserType } from '../ontology/views/user-types';
import { getNotePath } from '../ontology/views/work-views';
import { listPossibleOriginals, stripConflictMarkers } from '../vault/copy-names';
import { readNote, statPath } from '../vault/files';
import type { NoteIndex } from '../vault/note-index';
import type { AccessPolicy } from './access-policy';
import { getFileFacts } from './file-facts';

export interface ReadableNote {
  readonly path: string;
  readonly text: string;
  readonly metadata: NoteMetadata;
}

/** Determines which files and records one agent may access, both for reads and for references in commands. */
export class ReadFilter {
  constructor(
    protected readonly ontology: Ontology,
    readonly index: NoteIndex,
    readonly access: AccessPolicy,
  ) {}

  /**
   * Returns the note at `path` if it is readable, otherwise null. Access is checked on the returned text, not on the
   * possibly stale index.
   */
  getReadableNote(path: string): ReadableNote | null {
    if (!isMarkdown(path) || !this.isRegularFile(path)) return null;
    if (this.access.permissions.hidden.length > 0 && !this.getReadableFileNode(path)) return null;
    try {
      const text = readNote(this.index.vault, path);
      const metadata = extractNoteMetadata(text ?? '');
      return text !== null && this.access.canRead(path, metadata) ? { path, text, metadata } : null;
    } catch {
      return null; // The tags are unknown, and one of them may make the note private.
    }
  }

  /** Reindexes the note or attachment at `path`. Returns its node if it is readable, otherwise null. */
  getReadableFileNode(path: string): TypedNode<'Note'> | null {
    const node = this.isRegularFile(path) ? this.index.updatePath(path) : null;
    return node && node.get('kind') !== 'unreadable' && this.canReadFile(node) ? node : null;
  }

  /** Throws the reason if `path` is a note that the agent is permitted to read, but that is too large or not UTF-8. */
  assertDecodable(path: string): void {
    const node = this.isRegularFile(path) ? this.index.updatePath(path) : null;
    if (node?.get('kind') === 'unreadable' && this.canReadFile(node)) readNote(this.index.vault, path);
  }

  /** Returns true if a file exists at `path`, and the agent must not learn that. */
  isConcealed(path: string): boolean {
    const node = statPath(this.index.vault, path)?.isFile() ? this.index.updatePath(path) : null;
    return node !== null && !this.canReadFile(node);
  }

  /** Applies the access policy to `node` as it is indexed. */
  canReadFile(node: TypedNode<'Note'>): boolean {
    return this.access.canRead(node.get('path'), getFileFacts(node)) && !this.isPrivateFile(node);
  }

  /** `visitedIds` are the files whose privacy is being decided already, because copies can form a cycle. */
  isPrivateFile(node: TypedNode<'Note'>, visitedIds = new Set<NodeId>()): boolean {
    const { access } = this;
    if (access.permissions.hidden.length === 0 || visitedIds.has(node.id)) return false;
    visitedIds.add(node.id);
    if (this.matchesPrivateList(node)) return true;
    return (
      !access.isExempt(node.get('path'), getFileFacts(node)) &&
      (this.findPrivateOriginal(node, visitedIds) !== undefined ||
        (node.get('kind') === 'attachment' && this.isUsedOnlyByPrivateNotes(node)))
    );
  }

  /**
   * Returns a private file that `node` may be a copy of, by its content or its name. A conflict copy may lack the
   * private tag, and a sync tool renames a file by copying it.
   */
  findPrivateOriginal(node: TypedNode<'Note'>, visitedIds = new Set<NodeId>([node.id])): TypedNode<'Note'> | undefined {
    const path = node.get('path');
    const namedOriginals = [stripConflictMarkers(path), ...listPossibleOriginals(path)]
      .filter((originalPath) => originalPath !== path)
      .map((originalPath) => this.index.updatePath(originalPath) ?? this.ontology.findByKey('Note', originalPath));
    return [this.ontology.get(node.get('original')), ...namedOriginals]
      .filter((original) => original !== null)
      .find((original) => this.isPrivateFile(original, visitedIds));
  }

  /**
   * Returns true if `node` has a user-defined type, and its note and the notes of all nodes that it references are
   * readable.
   */
  canReadRecord(node: GraphNode): boolean {
    const type = this.ontology.getType(node.tag);
    if (!isUserType(this.ontology, type)) return false;
    const referencedNodes = [...type.fields.values()]
      .flatMap((field) => (field.type === 'ref' ? node.getList(field.name) : []))
      .flatMap((id) => this.ontology.get(Number(id)) ?? []);
    return (
      (Boolean(type.mirror) || this.access.permissions.read === null) &&
      [node, ...referencedNodes].every((candidate) => !this.isNoteHidden(candidate))
    );
  }

  /** Returns the Note nodes that reference `path` in `field`, including those of deleted files. */
  protected findReferringNotes(path: string, field: 'links' | 'embeds'): TypedNode<'Note'>[] {
    const name = getLinkKey(path);
    const where = { [field === 'links' ? 'link_names' : 'embed_names']: name };
    return this.ontology.queryNodes('Note', { where }).filter((node) => {
      const isLinkToPath = (target: string): boolean =>
        getLinkKey(target) === name && this.index.resolveTarget(target, node.get('path') ?? '')[0] === path;
      return node.getList(field).some(isLinkToPath);
    });
  }

  /** A record without a note counts as hidden, because the path and tags that may have made it private are unknown. */
  private isNoteHidden(node: GraphNode): boolean {
    const path = getNotePath(node);
    if (node.is('Note')) return !this.getReadableFileNode(path ?? '');
    const type = this.ontology.getType(node.tag);
    return Boolean(type.mirror) && isUserType(this.ontology, type) && (path === null || !this.getReadableNote(path));
  }

  private matchesPrivateList(node: TypedNode<'Note'>): boolean {
    // The tags of an unreadable note are unknown, so it may have any private tag.
    const mayHavePrivateTag =
      node.get('kind') === 'unreadable' && this.access.permissions.hidden.some((pattern) => pattern.startsWith('#'));
    return mayHavePrivateTag || this.access.isPrivate(node.get('path'), getFileFacts(node));
  }

  /**
   * An attachment pasted into a private note is stored in the shared attachment folder. It stays private after that
   * note or its link is deleted, unless a readable note refers to it.
   */
  private isUsedOnlyByPrivateNotes(attachment: TypedNode<'Note'>): boolean {
    const path = attachment.get('path');
    const referrers = [...this.findReferringNotes(path, 'links'), ...this.findReferringNotes(path, 'embeds')];
    const isPrivateReferrer = (node: TypedNode<'Note'>): boolean =>
      node.get('kind') === 'unreadable' ||
      this.matchesPrivateList(node) ||
      this.findPrivateOriginal(node) !== undefined;
    if (referrers.some((node) => !node.get('missing') && !isPrivateReferrer(node))) return false;
    const formerFacts = { tags: [], privacyTags: attachment.getList('former_referrer_tags') };
    return (
      referrers.some(isPrivateReferrer) ||
      attachment.getList('former_referrer_paths').some((formerPath) => this.access.isPrivate(formerPath, formerFacts))
    );
  }

  /**
   * Returns false if `path` contains a symlink, which would give the file a second path that the permissions do not
   * cover.
   */
  private isRegularFile(path: string): boolean {
    const absolutePath = join(this.index.vault, path);
    try {
      return realpathSync.native(absolutePath) === absolutePath && statPath(this.index.vault, path)?.isFile() === true;
    } catch {
      return false;
    }
  }
}
