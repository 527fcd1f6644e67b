import { ErrandError, formatError } from '../../../shared/error';
import { getProperty } from '../../../shared/markdown/frontmatter';
import {
  CONTROLS,
  getAvailableControls,
  parseHiddenControlLine,
  readControls,
  type Control,
  type NoteKind,
} from '../../../shared/notes/controls';
import { MIRROR, type GraphNode, type Ontology } from '../../ontology/ontology';
import { getCodec } from '../codecs';
import { UNCONFIRMED_SELECTION, type ControlContext } from '../codecs/codec';
import type { ParsedNote } from '../codecs/parsed-note';
import type { ReferenceResolver } from '../codecs/properties';
import { extractRegionUserText } from '../codecs/region-user-text';
import { listFieldEdits, type FieldEdit } from './field-edits';
import type { RevisionHistory } from './revisions';

/** The result of importing a note's edits, which is the input to its next render. */
export interface ImportResult {
  /** Errors that persist until the user corrects the note. */
  readonly problems: string[];
  /** The names of the invalid properties and controls. Rendering preserves their values. */
  readonly preservedNames: Set<string>;
  checkedControls: string[];
}

const LATE_REQUEST_MESSAGE =
  'The request was edited after this work started. The edit was saved, but did not start another run. To run it as new work, delete errand_id and check run.';

/** Converts the user's edits to a note into field writes. */
export class EditImporter {
  private readonly result: ImportResult = { problems: [], preservedNames: new Set(), checkedControls: [] };
  private rejectionMessage: string | null | undefined;
  private findRef: ReferenceResolver | undefined;

  constructor(
    private readonly ontology: Ontology,
    private node: GraphNode,
    private readonly note: ParsedNote,
    private readonly revisions: RevisionHistory,
    /** The node's own note, if `note` is a conflict copy of it. */
    private readonly original?: ParsedNote,
  ) {}

  /** Imports all edits in one transaction. */
  importEdits(findRef: ReferenceResolver): ImportResult {
    const codec = getCodec(this.ontology.getType(this.node.tag));
    this.findRef = findRef;
    return this.runInTransaction(() => {
      const fieldEdits = listFieldEdits(this.ontology, this.node, this.note, this.revisions, findRef, this.original);
      for (const edit of fieldEdits) this.importFieldEdit(edit);
      if (codec.kind) this.importControls(codec.kind);
    });
  }

  /**
   * Applies only a checked `cancel` control. This is safe on the first read, because it is unambiguous even in a
   * partially saved file.
   */
  importCancel(): void {
    const cancel = readControls('work', this.note.properties, this.note.body.regions.controls ?? '').checked.find(
      ({ name }) => name === 'cancel',
    );
    if (cancel) this.runInTransaction(() => this.applyControl(cancel));
  }

  private runInTransaction(callback: () => void): ImportResult {
    this.ontology.runTransaction(() => {
      this.node = this.ontology.requireNode(this.node.id);
      callback();
      if (this.rejectionMessage !== undefined)
        this.ontology.setFields(this.node.id, { [MIRROR.problem]: this.rejectionMessage });
    }, 'note');
    return this.result;
  }

  private importFieldEdit({ field, property, canonicalValue, parseValue }: FieldEdit): void {
    const error = this.tryWrite(() => this.ontology.setUserFields(this.node.id, { [field]: parseValue(this.node) }));
    if (error) return this.reportInvalidInput([property], formatError(error));
    // The recorded values are those of the original note, in which a copy's value would look like a reverted edit.
    if (!this.original) this.revisions.recordEdit(field, canonicalValue);
    const isLateRequest = this.note.id === null && this.node.is('WorkItem') && this.node.state !== 'draft';
    this.rejectionMessage ??= isLateRequest
      ? LATE_REQUEST_MESSAGE
      : (getCodec(this.ontology.getType(this.node.tag)).getEditWarning?.(field, this.node) ?? null);
  }

  private importControls(kind: NoteKind): void {
    const fieldProblemCount = this.result.problems.length;
    const { checked, invalid } = readControls(kind, this.note.properties, this.note.body.regions.controls ?? '');
    const stateControl = this.findStateControl(kind);
    if (stateControl && !checked.includes(stateControl)) checked.push(stateControl);
    // Only a merge checks a hidden line, so that check was made on an older revision.
    const outdatedControls = (this.note.body.regions.controls ?? '').split('\n').flatMap((line) => {
      const hiddenLine = parseHiddenControlLine(kind, line);
      return hiddenLine?.checked ? hiddenLine.control : [];
    });
    for (const control of outdatedControls) this.rejectControl(control);
    this.result.checkedControls = [...checked, ...outdatedControls].map(({ name }) => name);

    for (const { name } of invalid)
      this.reportInvalidInput(
        [name],
        `Property "${name}" must be true or false; got ${JSON.stringify(getProperty(this.note.properties, name)).slice(0, 80)}. No control was applied.`,
      );
    const applicableControls = checked.filter((control) => this.isApplicable(control));
    const names = applicableControls.map(({ name }) => name);
    if (applicableControls.length > 1 && kind !== 'work')
      this.reportInvalidInput(
        names,
        `Conflicting controls are checked: ${names.join(' and ')}. No control was applied. Uncheck all but one.`,
      );
    const hasControlProblem = this.result.problems.length > fieldProblemCount;

    for (const control of checked) {
      if (control.name === 'cancel' || !applicableControls.includes(control) || this.result.problems.length === 0)
        this.applyControl(control);
      else if (hasControlProblem) this.result.preservedNames.add(control.name);
      // Clear a control that an invalid agent or subject blocked. Otherwise the run would start while the correction is
      // partially typed.
      else this.revisions.consumeControl(control.name);
    }
    if (stateControl && this.result.preservedNames.has(stateControl.name)) this.result.preservedNames.add('state');
  }

  private findStateControl(kind: NoteKind): Control | undefined {
    const rawState = getProperty(this.note.properties, 'state');
    const inputState = (typeof rawState === 'string' ? rawState : (JSON.stringify(rawState ?? undefined) ?? ''))
      .trim()
      .toLowerCase()
      .replace(/^canceled$/, 'cancelled');
    const renderedState = this.revisions.base?.get('shown_state');
    if (inputState === '' || inputState === renderedState || inputState === this.node.state || this.note.id === null)
      return undefined;
    const control = CONTROLS[kind].find(({ equivalentState }) => equivalentState === inputState);
    if (control || renderedState !== this.node.state) return control;
    const problem = `Property "state" cannot be edited from "${renderedState}" to "${inputState.slice(0, 40)}".`;
    // The input is kept only if it can be a mistyped control. Otherwise, as after a merge of two states, it is replaced.
    if (getAvailableControls(kind, renderedState).some(({ equivalentState }) => equivalentState))
      this.reportInvalidInput(['state'], `${problem} Set it back to "${renderedState}", and use a checkbox instead.`);
    else this.rejectionMessage = `${problem} It was restored.`;
    return undefined;
  }

  private isApplicable({ name, states }: Control): boolean {
    return states.includes(this.node.state) && this.revisions.wasAvailable(name) && !this.revisions.isConsumed(name);
  }

  private applyControl(control: Control): void {
    if (this.revisions.isConsumed(control.name)) return;
    if (!this.isApplicable(control)) return this.rejectControl(control);
    const codec = getCodec(this.ontology.getType(this.node.tag));
    const error = this.tryWrite(() => {
      const controlFields = codec.getControlFields?.(
        control.name,
        this.note.body,
        this.node,
        this.createControlContext(codec.kind),
      );
      this.ontology.setUserFields(this.node.id, { [control.name]: true, ...controlFields });
    });
    this.rejectionMessage = error && formatError(error);
    if (error?.code === UNCONFIRMED_SELECTION) this.revisions.clearCheckboxOffsets();
    // A rejected `approve` is caused by the note's content, so it is not consumed: a valid approval on the same
    // revision must still apply.
    if (this.rejectionMessage === null || control.name !== 'approve') this.revisions.consumeControl(control.name);
  }

  private rejectControl({ label, states }: Control): void {
    const cause = states.includes(this.node.state)
      ? 'it was checked in an outdated revision of this note. Check it again to apply it'
      : `it is not available in state "${this.node.state}"`;
    this.rejectionMessage = `Control "${label}" was ignored: ${cause}.`;
  }

  private createControlContext(kind: NoteKind | undefined): ControlContext {
    const { ontology, revisions } = this;
    return {
      ontology,
      renderedRegion: revisions.base?.get('generated') ?? '',
      checkboxShift: revisions.getCheckboxShift(),
      // Without a base revision to compare with, the whole region would be classified as user text.
      getRegionUserText: () =>
        revisions.base ? extractRegionUserText(this.note.body, revisions.getGeneratedRegions(), kind) : '',
      findLinkedNote: (target) => {
        const field = ontology.getType('Change').fields.get('note');
        try {
          const note = field && this.findRef?.(target, field);
          return note?.is('Note') ? note : null;
        } catch (error) {
          if (error instanceof ErrandError) return null;
          throw error;
        }
      },
    };
  }

  /** Runs `performWrite` in a savepoint. Returns the `ErrandError` that it throws, or null on success. */
  private tryWrite(performWrite: () => void): ErrandError | null {
    try {
      this.ontology.runInSavepoint(performWrite);
      return null;
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return error;
    } finally {
      this.node = this.ontology.requireNode(this.node.id);
    }
  }

  private reportInvalidInput(names: readonly string[], problem: string): void {
    for (const name of names) this.result.preservedNames.add(name);
    this.result.problems.push(problem);
  }
}
