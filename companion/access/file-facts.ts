import type { TypedNode } from '../ontology/ontology';

/** What an access decision needs to know about a file, besides its path. */
export interface FileFacts {
  /** The tags that Obsidian shows. Only these can grant access. */
  readonly tags: readonly string[];
  /** Every tag that the file might have. Any of these can deny access. */
  readonly privacyTags: readonly string[];
  /** The paths that the file had before it was renamed. */
  readonly formerPaths?: readonly string[];
  /** True for a work, proposal, conflict or transcript note. */
  readonly isGenerated?: boolean;
}

export const NO_FACTS: FileFacts = { tags: [], privacyTags: [] };

export function getFileFacts(note: TypedNode<'Note'> | null): FileFacts {
  if (!note) return NO_FACTS;
  return {
    tags: note.getList('tags'),
    privacyTags: note.getList('privacy_tags'),
    formerPaths: note.getList('former_paths'),
    isGenerated: note.get('kind') === 'errand',
  };
}
