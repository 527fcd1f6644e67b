/** Compares the user-editable fields of a note with its base revision. */
import { ErrandError } from '../../../shared/error';
import { getProperty } from '../../../shared/markdown/frontmatter';
import type { GraphNode, Ontology, Value } from '../../ontology/ontology';
import { getCodec } from '../codecs';
import type { ParsedNote } from '../codecs/parsed-note';
import {
  canonicalizeProperty,
  decodeProperty,
  getFrontmatterFields,
  type ReferenceResolver,
} from '../codecs/properties';
import { mergeCopiedText, mergeWithNearestBase } from './merge-body-text';
import type { RevisionHistory } from './revisions';

export interface FieldEdit {
  readonly field: string;
  /** The name that the user sees. */
  readonly property: string;
  readonly canonicalValue: string;
  /** Returns the value to write to `node`. Throws an `ErrandError` if the input is invalid. */
  readonly parseValue: (node: GraphNode) => Value;
}

/** Returns the edits in `note`. If `note` is a conflict copy, `original` is the node's own note. */
export function listFieldEdits(
  ontology: Ontology,
  node: GraphNode,
  note: ParsedNote,
  revisions: RevisionHistory,
  findRef: ReferenceResolver,
  original?: ParsedNote,
): FieldEdit[] {
  const type = ontology.getType(node.tag);
  const codec = getCodec(type);

  const mergeText = (field: string, value: string, currentNode: GraphNode): string => {
    const [renderedText, currentText] = [
      revisions.getRenderedText(field),
      codec.renderBodyFields?.(currentNode)[field],
    ];
    if (original) return mergeCopiedText(renderedText, value, typeof currentText === 'string' ? currentText : '');
    const knownTexts = revisions.recordSavedText(field, value);
    if (typeof currentText !== 'string') return value;
    // On the latest revision, the user edited the text that was last saved.
    return mergeWithNearestBase(revisions.isBaseLatest ? knownTexts.slice(-1) : knownTexts, value, currentText);
  };

  const readFields = (source: ParsedNote): (FieldEdit & { readonly isMergeable?: boolean })[] => [
    ...getFrontmatterFields(type).flatMap((field) => {
      const property = getProperty(source.properties, field.mirror);
      // In a note of a user-defined type that has no ID yet, an absent property is not an edit.
      if (field.owner === 'system' || (property === undefined && source.id === null && !type.isBuiltIn)) return [];
      return {
        field: field.name,
        property: field.mirror,
        canonicalValue: canonicalizeProperty(field, property),
        parseValue: () => decodeProperty(field, property, findRef),
      };
    }),
    ...Object.entries(codec.parseBodyFields?.(source.body, node) ?? {}).map(([field, value = null]) => ({
      field,
      property: field,
      canonicalValue: JSON.stringify(value),
      isMergeable: typeof value === 'string',
      parseValue: (currentNode: GraphNode) =>
        typeof value === 'string' ? mergeText(field, value, currentNode) : value,
    })),
  ];

  const fields = readFields(note);
  if (!original) return fields.filter(({ field, canonicalValue }) => revisions.isEdit(field, canonicalValue));

  // The two versions are concurrent, so a value that the store has seen may since have been overwritten by the other.
  const originalValues = new Map(readFields(original).map(({ field, canonicalValue }) => [field, canonicalValue]));
  return fields.flatMap((edit) => {
    const originalValue = originalValues.get(edit.field) ?? '';
    if (edit.canonicalValue === originalValue || revisions.isRenderedValue(edit.field, edit.canonicalValue)) return [];
    if (edit.isMergeable || revisions.isRenderedValue(edit.field, originalValue)) return edit;
    const parseValue = (): never => {
      throw new ErrandError('bad_property', `"${edit.property}" was edited to a different value in each version.`);
    };
    return { ...edit, parseValue };
  });
}
