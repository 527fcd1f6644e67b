import { buildNoteFileName } from '../../../shared/paths';
import { formatLocalTime } from '../../../shared/time';
import { generateKey, isGeneratedKey } from '../../ontology/kernels/keys';
import { MIRROR, type GraphNode, type NodeType, type Ontology } from '../../ontology/ontology';
import { getCreationTime, getKey, RECORD_PREFIX } from '../../ontology/views/work-views';
import { statPath } from '../../vault/files';
import { getCodec } from '../codecs';

/** Maps nodes to note paths and back. */
export class NoteBindings {
  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
  ) {}

  /** Returns the mirrored supertags, excluding those that a query for their parent already covers. */
  getMirroredTypes(): NodeType[] {
    return this.ontology
      .getTypes()
      .filter(({ mirror, parent }) => mirror && !(parent !== null && this.ontology.getType(parent).mirror));
  }

  findNodeById(id: string): GraphNode | null {
    return this.findNodeByField(MIRROR.id, id);
  }

  findNodeByPath(path: string): GraphNode | null {
    return this.findNodeByField(MIRROR.note, path);
  }

  /**
   * Returns the path of the note of `node`. The path is allocated on the first call, so that notes can link to each
   * other in any order.
   */
  resolveNotePath(node: GraphNode | null): string | null {
    if (!node) return null;
    if (node.is('Note')) return node.get('path');
    const { mirror } = this.ontology.getType(node.tag);
    const currentNode = this.ontology.requireNode(node.id);
    return mirror && currentNode.get(MIRROR.dirty) && currentNode.get(MIRROR.id) === null
      ? this.allocatePath(currentNode)
      : currentNode.get(MIRROR.note);
  }

  /** Assigns `node` an unused path in the folder of its type, and returns that path. */
  allocatePath(node: GraphNode): string {
    const type = this.ontology.getType(node.tag);
    const id = getOrCreateNoteId(node, type);
    const month = formatLocalTime(getCreationTime(node) ?? this.ontology.now()).slice(0, 7);
    const title = getCodec(type).getTitle(node, this.ontology);
    // Users link to notes of user-defined types by name, so those paths contain neither month nor ID.
    const basePath = `${type.mirror?.folder}/${type.isBuiltIn ? `${month}/${buildNoteFileName(title, id)}` : buildNoteFileName(title)}`;
    let path = basePath;
    for (let copyNumber = 2; statPath(this.vault, path) || this.findNodeByPath(path); copyNumber++)
      path = basePath.replace(/\.md$/, `-${copyNumber}.md`);
    this.ontology.setFields(node.id, { [MIRROR.id]: id, [MIRROR.note]: path, [MIRROR.stamp]: null });
    return path;
  }

  /** Binds `node` to the existing note at `path`, and unbinds any other node from that path. */
  bindNote(node: GraphNode, path: string): void {
    this.ontology.runTransaction(() => {
      const boundNode = this.findNodeByPath(path);
      if (boundNode && boundNode.id !== node.id) this.unbindNote(boundNode);
      this.ontology.setFields(node.id, {
        [MIRROR.id]: getOrCreateNoteId(node, this.ontology.getType(node.tag)),
        [MIRROR.note]: path,
      });
    });
  }

  /** Clears the note path of `node`. Its note is recreated only if its state is in the codec's `activeStates`. */
  unbindNote(node: GraphNode): void {
    this.ontology.setFields(node.id, { [MIRROR.note]: null, [MIRROR.dirty]: true });
  }

  private findNodeByField(field: string, value: string): GraphNode | null {
    for (const { name } of this.getMirroredTypes()) {
      const node = this.ontology.queryFirst(name, { where: { [field]: value } });
      if (node) return node;
    }
    return null;
  }
}

/** A user-chosen key is not used as the ID, because it can be any text and can recur in another store. */
function getOrCreateNoteId(node: GraphNode, { isBuiltIn }: NodeType): string {
  const key = getKey(node);
  return (
    node.get(MIRROR.id) ?? (!isBuiltIn ? generateKey(RECORD_PREFIX) : isGeneratedKey(key) ? key : generateKey('w'))
  );
}
