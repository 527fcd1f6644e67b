import type { FieldValues, NodeId, Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { hashText } from '../../vault/files';

/** For each user-editable field, the hashes of the values that it has had in one revision: the rendered one first, the newest last. */
type ValueHashes = Record<string, string[]>;

/** The number of saved values of a body field that one revision keeps as merge bases. */
const MAX_SAVED_TEXTS = 10;

export interface NewRevision {
  readonly state: string;
  readonly signature: string;
  readonly generated: string;
  readonly availableControls: readonly string[];
  /** The values of the user-editable fields, in canonical form. */
  readonly values: Readonly<Record<string, string>>;
  /** The values of the user-editable fields that are stored in the body. */
  readonly texts: FieldValues;
  readonly checkboxOffsets?: readonly number[];
}

/** The revisions of a node, from the base revision on which its note was edited to the latest. */
export class RevisionHistory {
  private readonly ids: NodeId<'Revision'>[];

  constructor(
    private readonly ontology: Ontology,
    private readonly nodeId: NodeId,
    baseNumber: number,
    /** The note's modification time, which sync tools preserve. */
    private readonly savedAt = 0,
  ) {
    this.ids = ontology.queryIds('Revision', { where: { of: nodeId, number: { above: baseNumber - 1 } } });
  }

  get base(): TypedNode<'Revision'> | null {
    return this.ontology.get(this.ids[0]);
  }

  get latest(): TypedNode<'Revision'> | null {
    return this.ontology.get(this.ids.at(-1));
  }

  /**
   * Returns true if `value` is a user edit of `field`. A value that the note has had since the base revision is a stale
   * copy, not an edit. On the latest revision, reverting to an earlier value is an edit, unless `savedAt` precedes the
   * last edit.
   */
  isEdit(field: string, value: string): boolean {
    const valueHashes = this.loadRevisions().map((revision) => parseValueHashes(revision)[field] ?? []);
    const isLatestRevision = valueHashes.length === 1 && this.savedAt >= (this.latest?.get('edited_at') ?? 0);
    return isLatestRevision
      ? valueHashes[0]?.at(-1) !== hashText(value)
      : !valueHashes.flat().includes(hashText(value));
  }

  /** Returns true if `value` is the value of `field` that the base revision was written with. */
  isRenderedValue(field: string, value: string): boolean {
    const { base } = this;
    return base !== null && parseValueHashes(base)[field]?.[0] === hashText(value);
  }

  recordEdit(field: string, value: string): void {
    const { latest } = this;
    if (!latest) return;
    const valueHashes = parseValueHashes(latest);
    const otherHashes = (valueHashes[field] ?? []).filter((hash, index) => index === 0 || hash !== hashText(value));
    valueHashes[field] = [...otherHashes, hashText(value)];
    this.ontology.setFields(latest.id, { values: JSON.stringify(valueHashes), edited_at: this.savedAt });
  }

  isConsumed(control: string): boolean {
    return this.loadRevisions().some((revision) => revision.getList('spent').includes(control));
  }

  /** Returns true if `control` was available in every revision since the base revision. */
  wasAvailable(control: string): boolean {
    return this.loadRevisions().every((revision) => revision.getList('offered').includes(control));
  }

  consumeControl(control: string): void {
    const { latest } = this;
    if (latest) this.ontology.setFields(latest.id, { spent: [...latest.getList('spent'), control] });
  }

  get isBaseLatest(): boolean {
    return this.ids.length <= 1;
  }

  /** Returns the body field `field` as the base revision was written. For revision 0, that is its first saved value. */
  getRenderedText(field: string): string {
    return parseTextHistory(this.base, field)[0] ?? '';
  }

  /**
   * Records `text` as a value of the body field `field` that was saved on the base revision. Returns the earlier values:
   * the rendered one, then the saved ones, oldest first.
   */
  recordSavedText(field: string, text: string): string[] {
    const { base } = this;
    if (!base) return [];
    const history = parseTextHistory(base, field);
    const newHistory = [...history.slice(0, 1), ...[...history.slice(1), text].slice(-MAX_SAVED_TEXTS)];
    this.ontology.setFields(base.id, { texts: JSON.stringify({ ...parseTexts(base), [field]: newHistory }) });
    return history;
  }

  /** Returns the longest distance by which a checkbox moved between an earlier revision and the base revision. */
  getCheckboxShift(): number {
    const { base } = this;
    const baseOffsets = base ? parseCheckboxOffsets(base) : [];
    if (!base || baseOffsets.length === 0) return 0;
    return this.ontology
      .queryNodes('Revision', { where: { of: this.nodeId } })
      .filter(({ id }) => id < base.id)
      .flatMap((revision) =>
        parseCheckboxOffsets(revision).map((offset, index) => Math.abs(offset - (baseOffsets[index] ?? offset))),
      )
      .reduce((maxShift, shift) => Math.max(maxShift, shift), 0);
  }

  /** Excludes all existing revisions from `getCheckboxShift`. */
  clearCheckboxOffsets(): void {
    for (const id of this.ontology.queryIds('Revision', { where: { of: this.nodeId } }))
      this.ontology.setFields(id, { checkbox_offsets: null });
  }

  getGeneratedRegions(): string[] {
    return this.loadRevisions().map((revision) => revision.get('generated') ?? '');
  }

  addRevision(number: number, revision: NewRevision): void {
    const { state, signature, generated, availableControls, values, texts, checkboxOffsets = [] } = revision;
    const valueHashes: ValueHashes = Object.fromEntries(
      Object.entries(values).map(([field, value]) => [field, [hashText(value)]]),
    );
    this.ids.push(
      this.ontology.createNode('Revision', {
        of: this.nodeId,
        number,
        shown_state: state,
        signature,
        generated,
        offered: availableControls,
        values: JSON.stringify(valueHashes),
        texts: JSON.stringify(texts),
        checkbox_offsets: checkboxOffsets.length > 0 ? JSON.stringify(checkboxOffsets) : null,
      }).id,
    );
  }

  private loadRevisions(): TypedNode<'Revision'>[] {
    return this.ids.map((id) => this.ontology.requireNode(id));
  }
}

export function getLatestRevisionNumber(ontology: Ontology, nodeId: NodeId): number {
  return Number(
    ontology.queryColumns('Revision', ['number'], { where: { of: nodeId }, descending: true, limit: 1 })[0]?.[1] ?? 0,
  );
}

function parseCheckboxOffsets(revision: TypedNode<'Revision'>): number[] {
  return JSON.parse(revision.get('checkbox_offsets') ?? '[]') as number[];
}

function parseTexts(revision: TypedNode<'Revision'> | null): Record<string, string | string[] | null> {
  return JSON.parse(revision?.get('texts') ?? '{}') as Record<string, string | string[] | null>;
}

function parseTextHistory(revision: TypedNode<'Revision'> | null, field: string): string[] {
  const texts = parseTexts(revision)[field];
  return texts === undefined ? [] : [texts ?? ''].flat();
}

function parseValueHashes(revision: TypedNode<'Revision'>): ValueHashes {
  return JSON.parse(revision.get('values') ?? '{}') as ValueHashes;
}
