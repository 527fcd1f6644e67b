/** Tells the mirror's rewrites of a user note from the edits that a watch must report. */
import type { Ontology } from '../ontology/ontology';
import { hashText } from './files';

/** Records that the mirror is about to replace the text `before` at `path` with `after`. */
export function recordMirrorWrite(ontology: Ontology, path: string, before: string | null, after: string): void {
  const sourceHash = before === null ? null : getSourceHash(ontology, hashText(before));
  ontology.upsertNode('MirrorWrite', hashText(path), { hash: hashText(after), source_hash: sourceHash });
}

/** Returns the hash that the content `hash` had before the mirror rewrote it, or null if the mirror created it. */
export function getSourceHash(ontology: Ontology, hash: string): string | null {
  const mirrorWrite = ontology.queryFirst('MirrorWrite', { where: { hash } });
  return mirrorWrite ? mirrorWrite.get('source_hash') : hash;
}
