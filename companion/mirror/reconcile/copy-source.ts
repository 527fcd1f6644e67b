/** Finds the note that a file is a sync copy of. */
import { posix } from 'node:path';
import { ErrandError } from '../../../shared/error';
import { getProperty } from '../../../shared/markdown/frontmatter';
import { readLinkProperty } from '../../../shared/markdown/wikilinks';
import { MIRROR, type GraphNode, type Ontology } from '../../ontology/ontology';
import { isConflictCopy, listPossibleOriginals, stripConflictMarkers } from '../../vault/copy-names';
import { readNote } from '../../vault/files';
import { getCodec } from '../codecs';
import { parseNote, type ParsedNote } from '../codecs/parsed-note';
import { findRequestedWork, isSameExceptTypo } from './late-request';
import type { NoteBindings } from './note-bindings';
import { getLatestRevisionNumber } from './revisions';

/**
 * Returns the node into which the unbound file at `path`, saved at `savedAt`, can be imported as a conflict copy, or
 * null. The note of a user-defined type is excluded, because its body has no base revision to merge with.
 */
export function findCopiedNode(
  ontology: Ontology,
  bindings: NoteBindings,
  { vault, path, note, savedAt }: { vault: string; path: string; note: ParsedNote; savedAt: number },
): GraphNode | null {
  // The user was told that this file has no effect, and may be editing it.
  if (getProperty(note.properties, 'errand_ignored') === true) return null;
  const hasMarker = isConflictCopy(path);
  const node =
    note.id !== null
      ? bindings.findNodeById(note.id)
      : hasMarker
        ? findRequestedWork(ontology, bindings, stripConflictMarkers(path), note, savedAt)
        : null;
  const originalPath = node?.get(MIRROR.note) ?? null;
  if (!node || originalPath === null || !getCodec(ontology.getType(node.tag)).kind) return null;
  if (note.revision > getLatestRevisionNumber(ontology, node.id)) return null;
  if (hasMarker) return node;
  // Obsidian's "Make a copy" adds " 1", which no sync tool does, and its result equals the original.
  if (/ 1\.md$/.test(path) || !listSiblingOriginals(path).includes(originalPath)) return null;
  return [null, note.text].includes(readNote(vault, originalPath)) ? null : node;
}

/**
 * Returns the path of the sibling note that `note`, which has no ID, is a sync copy of, or null. Users also number
 * their notes, so the agent, subject and prompt must match too.
 */
export function findCopySource(vault: string, path: string, note: ParsedNote): string | null {
  const [originalPath] = listSiblingOriginals(path);
  // A generated note (it has `errand_kind`) whose ID was deleted is a request for new work, not a copy.
  if (originalPath === undefined || getProperty(note.properties, 'errand_kind')) return null;
  const serializeProperties = ({ properties }: ParsedNote): string =>
    JSON.stringify(['agent', 'subject'].map((name) => readLinkProperty(getProperty(properties, name))));
  try {
    const original = parseNote(readNote(vault, originalPath) ?? '');
    return serializeProperties(original) === serializeProperties(note) &&
      isSameExceptTypo(original.body.before, note.body.before)
      ? originalPath
      : null;
  } catch (error) {
    if (error instanceof ErrandError) return null;
    throw error;
  }
}

function listSiblingOriginals(path: string): string[] {
  return listPossibleOriginals(path).filter((candidate) => posix.dirname(candidate) === posix.dirname(path));
}
