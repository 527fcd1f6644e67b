import { ErrandError } from '../../../shared/error';
import { getProperty } from '../../../shared/markdown/frontmatter';
import { getNoteTitle, isInFolder } from '../../../shared/paths';
import { MIRROR, type Field, type GraphNode, type NodeType, type Ontology, type Value } from '../../ontology/ontology';
import { readNote } from '../../vault/files';
import type { NoteIndex } from '../../vault/note-index';
import { resolveSubject } from '../../vault/resolve-subject';
import { parseNote, type ParsedNote } from '../codecs/parsed-note';
import { decodeProperty, getFrontmatterFields } from '../codecs/properties';
import type { NoteBindings } from './note-bindings';
import { getLatestRevisionNumber, RevisionHistory } from './revisions';

/** Maps folders to user-defined types, and imports new notes in those folders as nodes. */
export class RecordImporter {
  /**
   * The paths being imported, so that two notes that require each other produce an error instead of infinite recursion.
   */
  private readonly importingPaths = new Set<string>();

  constructor(
    private readonly ontology: Ontology,
    private readonly index: NoteIndex,
    private readonly bindings: NoteBindings,
  ) {}

  getRecordFolders(): string[] {
    return [...new Set(this.getUserTypes().map(({ mirror }) => mirror?.folder ?? ''))];
  }

  isRecord(path: string): boolean {
    const node = this.bindings.findNodeByPath(path);
    return node ? !this.ontology.getType(node.tag).isBuiltIn : this.findTypeByPath(path) !== undefined;
  }

  /** Returns the type of a new note at `path`: the most general type of the innermost matching folder. */
  findTypeByPath(path: string): NodeType | undefined {
    const computeSpecificity = ({ mirror, ancestors }: NodeType): number =>
      (mirror?.folder.length ?? 0) * 100 - ancestors.length;
    return this.getUserTypes()
      .filter(({ mirror }) => isInFolder(path, mirror?.folder ?? ''))
      .sort((a, b) => computeSpecificity(b) - computeSpecificity(a))[0];
  }

  /**
   * Returns the node of a note without an ID: the node bound to `path`, the node with the same natural key, or a new
   * node. Throws if the note is invalid for `type`.
   */
  importRecord(type: NodeType, path: string, note: ParsedNote): GraphNode {
    const { ontology, bindings } = this;
    const boundNode = bindings.findNodeByPath(path);
    if (boundNode) return boundNode;
    this.importingPaths.add(path);
    try {
      return ontology.runTransaction(() => {
        const values = this.parseInitialValues(type, path, note);
        const existingNode =
          type.naturalKey === null ? null : ontology.findByKey(type.name, String(values[type.naturalKey]));
        const boundPath = existingNode?.get(MIRROR.stamp) ? existingNode.get(MIRROR.note) : null;
        if (boundPath !== null)
          throw new ErrandError(
            'duplicate',
            `This note is ignored: ${boundPath} has the same "${type.naturalKey}" value.`,
            `Set a unique "${type.naturalKey}" value.`,
          );
        const node = existingNode ?? ontology.createNode(type.name, values);
        bindings.bindNote(node, path);
        if (getLatestRevisionNumber(ontology, node.id) === 0)
          new RevisionHistory(ontology, node.id, 0).addRevision(0, {
            state: node.state,
            signature: '',
            generated: '',
            availableControls: [],
            values: {},
            texts: {},
          });
        return node;
      }, 'note');
    } finally {
      this.importingPaths.delete(path);
    }
  }

  /**
   * Returns the node that the property link `target` resolves to. Imports the linked note first if it is a record
   * without a node.
   */
  resolveReference(target: string, { of }: Field): GraphNode {
    const directMatch =
      this.bindings.findNodeByPath(`${target}.md`) ??
      (of !== null && this.ontology.getType(of).naturalKey !== null ? this.ontology.findByKey(of, target) : null);
    if (directMatch && of !== 'Note') return directMatch;
    const fileNode = resolveSubject(this.index, target);
    const path = fileNode.get('path') ?? '';
    const type = of === 'Note' ? undefined : this.findTypeByPath(path);
    const mirroredNode = of === 'Note' ? null : this.bindings.findNodeByPath(path);
    if (
      mirroredNode ||
      !type ||
      fileNode.get('kind') !== 'note' ||
      fileNode.get('errand_id') !== null ||
      this.importingPaths.has(path)
    )
      return mirroredNode ?? fileNode;
    return this.importRecord(type, path, parseNote(readNote(this.index.vault, path) ?? ''));
  }

  private getUserTypes(): NodeType[] {
    return this.ontology.getTypes().filter(({ mirror, isBuiltIn }) => mirror && !isBuiltIn);
  }

  /**
   * Returns the values to create the node with. Links and invalid values of optional fields are left for the following
   * edit import.
   */
  private parseInitialValues(type: NodeType, path: string, { properties }: ParsedNote): Record<string, Value> {
    const values: Record<string, Value> = {};
    for (const field of getFrontmatterFields(type).filter(
      ({ owner, link, required }) => owner !== 'system' && (required || !link),
    )) {
      try {
        values[field.name] = decodeProperty(field, getProperty(properties, field.mirror), (target) =>
          this.resolveReference(target, field),
        );
      } catch (error) {
        if (field.required || !(error instanceof ErrandError)) throw error;
      }
    }
    if (type.naturalKey !== null) values[type.naturalKey] ??= getNoteTitle(path).normalize('NFC');
    return values;
  }
}
