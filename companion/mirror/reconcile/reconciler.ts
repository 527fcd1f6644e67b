import type { Stats } from 'node:fs';
import { MIRROR, type GraphNode, type NodeId, type Ontology } from '../../ontology/ontology';
import { formatFileSignature } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { getCodec } from '../codecs';
import type { RenderContext } from '../codecs/codec';
import { parseNote, type ParsedNote } from '../codecs/parsed-note';
import type { GeneratedNoteWriter } from '../storage/generated-note-writer';
import { EditImporter, type ImportResult } from './edit-importer';
import type { NoteBindings } from './note-bindings';
import type { RecordImporter } from './record-import';
import { renderNote } from './render';
import { getLatestRevisionNumber, RevisionHistory } from './revisions';

/** A placeholder file signature that forces the note to be read at the next start, even if it is unchanged. */
const UNREAD = 'unread';

/** Synchronizes one node with its note: imports the user's edits, then renders the node's state. */
export class Reconciler {
  private readonly renderContext: RenderContext;

  constructor(
    private readonly ontology: Ontology,
    index: NoteIndex,
    bindings: NoteBindings,
    private readonly recordImporter: RecordImporter,
    private readonly noteWriter: GeneratedNoteWriter,
  ) {
    this.renderContext = { ontology, vault: index.vault, resolveNotePath: (node) => bindings.resolveNotePath(node) };
  }

  /** Writes a new note for `node` at `path`. */
  createNote(node: GraphNode, path: string): void {
    const revisions = new RevisionHistory(this.ontology, node.id, getLatestRevisionNumber(this.ontology, node.id));
    this.writeNote(node.id, path, null, revisions, { problems: [], preservedNames: new Set(), checkedControls: [] });
  }

  /**
   * Imports the user's edits from `note`, then rewrites it if it is outdated. `stat` was taken just before the note was
   * read. Returns the unresolved problem, or null.
   */
  reconcileNote({ id, state }: GraphNode, path: string, note: ParsedNote, stat: Stats): string | null {
    const { ontology } = this;
    // Until a draft has run, a save without `errand_id` (from an editor that never loaded it) counts as an edit of the
    // latest revision.
    const baseNumber = note.id === null && state === 'draft' ? getLatestRevisionNumber(ontology, id) : note.revision;
    const revisions = new RevisionHistory(ontology, id, baseNumber, stat.mtimeMs);
    const hasStateChanged = revisions.latest?.get('shown_state') !== state;
    if (hasStateChanged && note.revision === revisions.latest?.get('number')) this.clearRenderedProblem(id, note);
    const importResult = new EditImporter(ontology, ontology.requireNode(id), note, revisions).importEdits(
      (target, field) => this.recordImporter.resolveReference(target, field),
    );
    this.writeNote(id, path, { note, stat }, revisions, importResult);
    return importResult.problems.join(' ') || null;
  }

  applyCancelIfChecked(node: GraphNode, note: ParsedNote): void {
    if (note.id !== node.get(MIRROR.id) || note.revision > getLatestRevisionNumber(this.ontology, node.id)) return;
    const revisions = new RevisionHistory(this.ontology, node.id, note.revision);
    new EditImporter(this.ontology, node, note, revisions).importCancel();
  }

  /** Renders node `id` over `existingFile`, and writes the result unless the file is already up to date. */
  private writeNote(
    id: NodeId,
    path: string,
    existingFile: { note: ParsedNote; stat: Stats } | null,
    revisions: RevisionHistory,
    importResult: ImportResult,
  ): void {
    const { ontology } = this;
    const note = existingFile?.note ?? parseNote('');
    const text = ontology.runTransaction(() => {
      const node = ontology.requireNode(id);
      const renderResult = renderNote(node, note, importResult, revisions, this.renderContext);
      if (renderResult.isUpToDate) return null;
      const revisionNumber = getLatestRevisionNumber(ontology, id) + 1;
      const renderedText = renderResult.renderText(revisionNumber);
      const checkboxOffsets = getCodec(ontology.getType(node.tag)).getCheckboxOffsets?.(renderedText, node);
      revisions.addRevision(revisionNumber, { ...renderResult.revision, checkboxOffsets });
      return renderedText;
    });
    const cursor = ontology.getCursor();
    if (text !== null && !this.noteWriter.replaceNote(path, existingFile && note.text, text)) return;

    // Store the file signature only if this pass wrote nothing and found no problem. Otherwise store `UNREAD`, so that
    // the file is read again.
    const fileSignature =
      importResult.problems.length === 0 && text === null && existingFile
        ? formatFileSignature(existingFile.stat)
        : UNREAD;
    ontology.runTransaction(() =>
      ontology.setFields(id, {
        [MIRROR.stamp]: fileSignature,
        [MIRROR.dirty]: this.hasChangedSince(id, cursor) || null,
      }),
    );
  }

  /**
   * Clears the node's problem if the note already shows it. A rejection is displayed until the user's next edit or the
   * node's next state change.
   */
  private clearRenderedProblem(id: number, { body }: ParsedNote): void {
    if (body.regions.problem !== undefined) this.ontology.setFields(id, { [MIRROR.problem]: null });
  }

  /**
   * Returns true if node `id` has an event after `cursor`. Another process may have changed it while its note was being
   * written.
   */
  private hasChangedSince(id: number, cursor: number): boolean {
    return this.ontology.readEventsAfter(cursor).some(({ node }) => node === id);
  }
}
