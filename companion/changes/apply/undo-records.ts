import { ErrandError } from '../../../shared/error';
import {
  getProperty,
  normalizePropertyValue,
  parseProperties,
  setProperties,
  splitNote,
} from '../../../shared/markdown/frontmatter';
import { getNoteTitle } from '../../../shared/paths';
import { extractNoteMetadata } from '../../formats/note-metadata';
import { MIRROR, type GraphNode, type Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { isUserType } from '../../ontology/views/user-types';

/** Returns the node of a user-defined type that the note at `path` represents, or null. */
export function findRecord(ontology: Ontology, path: string, text: string): GraphNode | null {
  const { errandId } = extractNoteMetadata(text);
  const where = errandId === null ? { [MIRROR.note]: path } : { [MIRROR.id]: errandId };
  const types = ontology.getTypes().filter((type) => type.mirror && isUserType(ontology, type));
  return types.flatMap(({ name }) => ontology.queryFirst(name, { where }) ?? [])[0] ?? null;
}

/**
 * Returns true if `currentText` equals `createdText`, apart from the properties that Errand added when it imported the
 * note as a record.
 */
export function isUnchangedSinceImport(
  ontology: Ontology,
  path: string,
  createdText: string,
  currentText: string,
): boolean {
  const record = findRecord(ontology, path, currentText);
  if (!record) return false;
  const { fields, naturalKey } = ontology.getType(record.tag);
  const [createdParts, currentParts] = [splitNote(createdText), splitNote(currentText)];
  try {
    const createdProperties = parseProperties(createdParts.yaml);
    const addedProperties = Object.entries(parseProperties(currentParts.yaml)).filter(([key, value]) => {
      if (key.startsWith('errand_')) return true;
      const field = [...fields.values()].find(({ mirror }) => mirror === key);
      if (!field || getProperty(createdProperties, key) !== undefined) return false;
      const defaultValue = field.name === naturalKey ? getNoteTitle(path).normalize('NFC') : field.defaultValue;
      return field.owner === 'system' || normalizePropertyValue(value) === normalizePropertyValue(defaultValue);
    });
    const strippedText = setProperties(
      currentText,
      Object.fromEntries(addedProperties.map(([key]) => [key, undefined])),
    );
    return splitNote(strippedText).yaml === createdParts.yaml && currentParts.body.trim() === createdParts.body.trim();
  } catch (error) {
    if (error instanceof ErrandError) return false;
    throw error;
  }
}

/**
 * Removes the record that was imported from a note that `undoWrite` deleted. A record that other nodes reference is
 * kept.
 */
export function removeImportedRecord(ontology: Ontology, undoWrite: TypedNode<'Write'>): void {
  const [text, creationWriteId] = [undoWrite.get('before'), undoWrite.get('reverses')];
  if (text === null || creationWriteId === null || undoWrite.get('after') !== null) return;
  const record = findRecord(ontology, undoWrite.get('path'), text);
  if (!record || record.id < creationWriteId || isReferenced(ontology, record)) return;
  for (const id of ontology.queryIds('Revision', { where: { of: record.id } })) ontology.removeNode(id);
  ontology.removeNode(record.id);
}

function isReferenced(ontology: Ontology, { id }: GraphNode): boolean {
  return ontology
    .getTypes()
    .filter(({ name }) => name !== 'Revision')
    .some(({ name, fields }) =>
      [...fields.values()].some((field) => field.link && ontology.queryFirst(name, { where: { [field.name]: id } })),
    );
}
