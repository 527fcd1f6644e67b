import { getProperty } from '../../../shared/markdown/frontmatter';
import { readCheckbox } from '../../../shared/notes/controls';
import type { Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { hashText } from '../../vault/files';
import type { ParsedNote } from '../codecs/parsed-note';
import { findRequestedWork } from './late-request';
import type { NoteBindings } from './note-bindings';
import { RevisionHistory } from './revisions';

/** A partially written request is completed within this time. */
const PARTIAL_SAVE_WINDOW_MS = 10_000;

export function isPossiblyTruncated({ text, parts }: ParsedNote): boolean {
  return !text.endsWith('\n') || parts.body.trim() === '';
}

/**
 * Returns the intent of a note without an ID in the work folder: 'run', 'draft', or null if it is not a work request.
 */
export function getWorkIntent({ properties }: ParsedNote): 'run' | 'draft' | null {
  if (readCheckbox(getProperty(properties, 'run')) !== false) return 'run';
  return getProperty(properties, 'agent') ? 'draft' : null;
}

/** Returns the WorkItem of a user-written note, saved at `savedAt`: the one already imported from it, or a new draft. */
export function importWorkNote(
  ontology: Ontology,
  bindings: NoteBindings,
  path: string,
  note: ParsedNote,
  savedAt: number,
): TypedNode<'WorkItem'> {
  return ontology.runTransaction(() => {
    const origin = path.normalize('NFC');
    const boundNode = bindings.findNodeByPath(path);
    if (boundNode?.is('WorkItem') && boundNode.state === 'draft') return ontology.setFields(boundNode.id, { origin });
    if (boundNode?.is('WorkItem') && hasStartedFromPartialSave(ontology, boundNode, note, savedAt))
      ontology.setUserFields(boundNode.id, { cancel: true });
    else {
      const requestedWork = findRequestedWork(ontology, bindings, path, note, savedAt);
      if (requestedWork) return requestedWork;
    }

    const work = ontology.createNode('WorkItem', { origin });
    bindings.bindNote(work, path);
    new RevisionHistory(ontology, work.id, 0).addRevision(0, {
      state: 'draft',
      signature: computeRequestSignature(note.text),
      generated: '',
      availableControls: ['run', 'cancel'],
      values: {},
      texts: {},
    });
    return ontology.requireNode(work.id);
  }, 'note');
}

/** Returns true if `work` is active and was just imported from a file that contained only the start of `note`. */
function hasStartedFromPartialSave(
  ontology: Ontology,
  work: TypedNode<'WorkItem'>,
  { text }: ParsedNote,
  savedAt: number,
): boolean {
  const signature = new RevisionHistory(ontology, work.id, 0).base?.get('signature') ?? '';
  const importedLength = Number.parseInt(signature);
  return (
    ['queued', 'running'].includes(work.state) &&
    savedAt - (work.get('created_at') ?? 0) < PARTIAL_SAVE_WINDOW_MS &&
    text.slice(importedLength).trim() !== '' &&
    signature === computeRequestSignature(text.slice(0, importedLength))
  );
}

function computeRequestSignature(text: string): string {
  return `${text.length} ${hashText(text)}`;
}
