import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyProperty, getProperty, splitNote } from '../../../shared/markdown/frontmatter';
import { trimBlankLines } from '../../../shared/notes/regions';
import { MIRROR, type GraphNode, type Ontology } from '../../ontology/ontology';
import { readNote } from '../../vault/files';
import { allocateTrashPath } from '../../vault/paths';
import { getCodec } from '../codecs';
import type { ParsedNote } from '../codecs/parsed-note';
import { extractRegionUserText } from '../codecs/region-user-text';
import type { GeneratedNoteWriter } from '../storage/generated-note-writer';
import { EditImporter } from './edit-importer';
import type { RecordImporter } from './record-import';
import { RevisionHistory } from './revisions';
import { listUserPropertyNames, listYamlComments } from './user-text-check';

export interface NoteFile {
  readonly path: string;
  readonly note: ParsedNote;
}

/**
 * Imports a sync conflict copy as an edit of its base revision. Either version can be the one that was renamed, and each
 * step is idempotent, so a copy that is read again after a crash or a second delivery has no further effect.
 */
export class CopyImporter {
  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly recordImporter: RecordImporter,
    private readonly noteWriter: GeneratedNoteWriter,
  ) {}

  /**
   * Imports the fields and controls of `copy` into `node`, and its other user text into `original`, whose own edits must
   * already be imported. Moves `copy` to `.trash` unless the result is 'incomplete', or 'changed' if a file was saved
   * meanwhile.
   */
  importCopy(node: GraphNode, copy: NoteFile, original: NoteFile): 'imported' | 'incomplete' | 'changed' {
    const { ontology, vault } = this;
    const revisions = new RevisionHistory(ontology, node.id, copy.note.revision);
    const { problems } = new EditImporter(ontology, node, copy.note, revisions, original.note).importEdits(
      (target, field) => this.recordImporter.resolveReference(target, field),
    );
    let text = this.appendMissingText(ontology.requireNode(node.id), copy.note, original.note, revisions);
    for (const name of listUserPropertyNames(copy.note)) {
      const originalValue = getProperty(original.note.properties, name);
      if (originalValue === undefined) text = copyProperty(copy.note.text, text, name);
      else if (JSON.stringify(originalValue) !== JSON.stringify(copy.note.properties[name]))
        problems.push(`Property "${name.slice(0, 80)}" has a different value in each version.`);
    }
    const importedComments = new Set(listYamlComments(splitNote(text).yaml));
    if (listYamlComments(copy.note.parts.yaml).some((comment) => !importedComments.has(comment)))
      problems.push('Its properties have a comment that this note does not have.');

    if (text !== original.note.text && !this.noteWriter.replaceNote(original.path, original.note.text, text))
      return 'changed';
    if (problems.length > 0) {
      const problem = `The conflict copy ${copy.path} was not imported completely. ${problems.slice(0, 5).join(' ')}`;
      ontology.setFields(node.id, { [MIRROR.problem]: problem });
      return 'incomplete';
    }
    if (readNote(vault, copy.path) !== copy.note.text) return 'changed';
    const trashFile = join(
      vault,
      allocateTrashPath(vault, copy.path, () => false),
    );
    mkdirSync(dirname(trashFile), { recursive: true });
    renameSync(join(vault, copy.path), trashFile);
    return 'imported';
  }

  /** Returns the text of `original`, followed by the user's paragraphs in `copy` that are in neither it nor `node`. */
  private appendMissingText(
    node: GraphNode,
    { body }: ParsedNote,
    original: ParsedNote,
    revisions: RevisionHistory,
  ): string {
    const { kind } = getCodec(this.ontology.getType(node.tag));
    const storedTexts = node.is('WorkItem')
      ? [
          node.get('prompt'),
          ...this.ontology.queryNodes('Reply', { where: { work: node.id } }).map((reply) => reply.get('text')),
        ]
      : [];
    const normalizeLines = (text: string): string =>
      `\n${text
        .split('\n')
        .map((line) => line.trim())
        .join('\n')}\n`;
    const knownText = normalizeLines([original.parts.body, ...storedTexts].join('\n'));
    const missingText = [
      node.is('WorkItem') ? '' : body.before,
      extractRegionUserText(body, revisions.getGeneratedRegions(), kind),
      body.after,
    ]
      .flatMap((text) => trimBlankLines(text).split(/\n{2,}/))
      .filter((paragraph) => paragraph !== '' && !knownText.includes(normalizeLines(paragraph)))
      .join('\n\n');
    if (missingText === '') return original.text;
    const separator = original.text.endsWith('\n') ? '\n' : '\n\n';
    return original.text + `${separator}${missingText}\n`.replaceAll('\n', original.parts.eol);
  }
}
