import type { Properties } from '../../../shared/markdown/frontmatter';
import type { NoteKind } from '../../../shared/notes/controls';
import type { NoteBody } from '../../../shared/notes/regions';
import type { FieldValues, GraphNode, Ontology } from '../../ontology/ontology';
import type { NodeByTag, TypedNode } from '../../ontology/typed-node';

export interface RenderContext {
  readonly ontology: Ontology;
  readonly vault: string;
  resolveNotePath(node: GraphNode | null): string | null;
}

/** The error code of a control that is rejected once because of `checkboxShift`. */
export const UNCONFIRMED_SELECTION = 'unconfirmed_selection';

/** The context in which a checked control is validated. */
export interface ControlContext {
  readonly ontology: Ontology;
  /** The generated region as Errand rendered it. */
  readonly renderedRegion: string;
  /** The longest distance, in characters, by which a checkbox moved between an earlier revision and the note's. */
  readonly checkboxShift: number;
  /** Returns the text that the user typed inside Errand's regions. */
  getRegionUserText(): string;
  /** Returns the note that the link `target` resolves to, or null unless it resolves to exactly one. */
  findLinkedNote(target: string): TypedNode<'Note'> | null;
}

/** Maps one node type to its body format in `shared/notes`. Frontmatter is mirrored generically. */
export interface Codec<Tag extends string = string> {
  /** The note kind that determines the controls. Undefined if the note has no controls. */
  readonly kind?: NoteKind;
  /** The node states in which a deleted note is recreated. */
  readonly activeStates: readonly string[];
  getTitle(node: NodeByTag<Tag>, ontology: Ontology): string;
  /** Returns the text of the generated region, with agent text truncated if it would exceed `maxBytes`. */
  formatGeneratedRegion(node: NodeByTag<Tag>, context: RenderContext, maxBytes: number): string;
  /** Returns the properties to write in addition to the node's mirrored fields. */
  getProperties?(node: NodeByTag<Tag>, context: RenderContext): Properties;
  /** Returns the names of the user-editable properties that are rendered even when empty. */
  getPlaceholderProperties?(node: NodeByTag<Tag>): string[];
  /** Parses the user-editable fields that are stored in `body`. */
  parseBodyFields?(body: NoteBody, node: NodeByTag<Tag>): FieldValues;
  /** Returns the fields of `parseBodyFields`, as they would be rendered from `node`. */
  renderBodyFields?(node: NodeByTag<Tag>): FieldValues;
  /**
   * Returns the user's part of `body`, including `regionUserText`, updated to match `node`. `checkedControls` names the
   * controls that were checked in the note.
   */
  renderUserText?(
    body: NoteBody,
    node: NodeByTag<Tag>,
    context: RenderContext,
    checkedControls: readonly string[],
    regionUserText: string,
  ): Pick<NoteBody, 'before' | 'after'>;
  /**
   * Returns the field values to write together with `control`. Throws if the note's current content is invalid for that
   * control.
   */
  getControlFields?(control: string, body: NoteBody, node: NodeByTag<Tag>, context: ControlContext): FieldValues;
  /** Returns the offsets in the rendered note `text` of the checkboxes that are not controls. */
  getCheckboxOffsets?(text: string, node: NodeByTag<Tag>): number[];
  /** Returns a warning if the edit just made to `field` has no effect, otherwise null. */
  getEditWarning?(field: string, node: NodeByTag<Tag>): string | null;
  /**
   * Returns how long the note must be unmodified before it is read, so that a partially typed edit does not take
   * effect.
   */
  getDebounceMs?(properties: Properties, node: NodeByTag<Tag>): number;
}
