/** `Tag` exists only at compile time. It lets a look-up by id return the type of the node. */
export type NodeId<Tag extends string = string> = number & { readonly __tag?: Tag };
export type Scalar = string | number | boolean;
export type Value = Scalar | readonly Scalar[] | null;
export type FieldValues = Readonly<Record<string, Value | undefined>>;

/** The storage layout of a field. A `link` field contains node ids, stored as links whose kind is the field name. */
export interface FieldLayout {
  readonly name: string;
  readonly indexed: boolean;
  readonly link: boolean;
}

export const STATE_PREFIX = '__state__';

/** A node's fields and outgoing links. Reflects writes inside a transaction; is a snapshot outside one. */
export class StoredNode {
  constructor(
    readonly id: NodeId,
    readonly tag: string,
    readonly fields: Map<string, Value> = new Map(),
  ) {}

  get(name: string): Value {
    return this.fields.get(name) ?? null;
  }

  getList(name: string): readonly Scalar[] {
    return toList(this.get(name));
  }

  is(...tags: string[]): boolean {
    return tags.includes(this.tag);
  }

  /** The state of the node's first state machine, or '' if it has none. */
  get state(): string {
    for (const [name, value] of this.fields) if (name.startsWith(STATE_PREFIX)) return String(value);
    return '';
  }
}

export function toList(value: Value): readonly Scalar[] {
  if (value === null) return [];
  return typeof value === 'object' ? value : [value];
}

export function isSameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a === null || b === null || typeof a !== 'object' || typeof b !== 'object') return false;
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
