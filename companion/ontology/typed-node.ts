/** The compile-time view of the graph: a misspelt field, state or action of a built-in supertag is a type error. */
import type { Bounds, MIRROR, Query } from '../engine/model/definitions';
import type { FieldValues, NodeId, Scalar, StoredNode, Value } from '../store/node';
import type { BuiltInFields, BuiltInStates } from './bundled/node-types';

export type BuiltInTag = keyof BuiltInFields;

interface MirrorFields {
  [MIRROR.id]: string | null;
  [MIRROR.note]: string | null;
  [MIRROR.stamp]: string | null;
  [MIRROR.dirty]: boolean | null;
  [MIRROR.problem]: string | null;
}

/** The statically known fields of `Tag`. A user-defined or unknown supertag has only the mirror's. */
type Fields<Tag extends string> = (Tag extends BuiltInTag ? BuiltInFields[Tag] : unknown) & MirrorFields;
export type FieldName<Tag extends string> = Extract<keyof Fields<Tag>, string>;
export type NodeState<Tag extends string> = Tag extends keyof BuiltInStates ? BuiltInStates[Tag] : string;
type ListItem<List> = List extends readonly (infer Item)[] ? Item : never;
/** Accepts a name that is computed at run time, and rejects a literal. */
type DynamicName<Name extends string> = string extends Name ? Name : never;

/** A node of any supertag. Use `is` to access the fields of a built-in supertag. */
export interface GraphNode {
  readonly id: NodeId;
  readonly tag: string;
  /** The state of the node's first state machine, or '' if it has none. */
  readonly state: string;
  get<Name extends keyof MirrorFields>(name: Name): MirrorFields[Name];
  get<Name extends string>(name: DynamicName<Name>): Value;
  getList<Name extends string>(name: DynamicName<Name>): readonly Scalar[];
  is<Tag extends BuiltInTag>(...tags: Tag[]): this is TypedNode<Tag>;
}

/** A node of the built-in supertag `Tag`. */
export interface TypedNode<Tag extends BuiltInTag> extends GraphNode {
  readonly id: NodeId<Tag>;
  readonly tag: Tag;
  readonly state: NodeState<Tag> & string;
  get<Name extends FieldName<Tag>>(name: Name): Fields<Tag>[Name];
  get<Name extends string>(name: DynamicName<Name>): Value;
  /** Returns the items of a multi-valued field, or [] if it is unset. */
  getList<Name extends FieldName<Tag>>(name: Name): readonly ListItem<Fields<Tag>[Name]>[];
  getList<Name extends string>(name: DynamicName<Name>): readonly Scalar[];
}

export type NodeByTag<Tag extends string> = Tag extends BuiltInTag ? TypedNode<Tag> : GraphNode;

export type TypedValues<Tag extends string> = Tag extends BuiltInTag
  ? { readonly [Name in FieldName<Tag>]?: Fields<Tag>[Name] | null }
  : FieldValues;

export type TypedQuery<Tag extends string> = Tag extends BuiltInTag
  ? Omit<Query, 'where'> & {
      readonly where?: { readonly [Name in FieldName<Tag>]?: Value | Bounds } & { readonly state?: NodeState<Tag> };
    }
  : Query;

/** A result of `queryColumns`: the node id, then the value of each field in `Names`. A bool is 1 or 0. */
export type ColumnRow<Tag extends string, Names extends readonly FieldName<Tag>[]> = [
  NodeId<Tag>,
  ...{ [Index in keyof Names]: ToColumn<Fields<Tag>[Names[Index]]> },
];
type ToColumn<FieldValue> = FieldValue extends boolean ? 0 | 1 : FieldValue;

/** Gives `node` the type of its supertag. The engine validates every write, so stored values match the schema. */
export function toTypedNode<Tag extends string>(node: StoredNode): NodeByTag<Tag>;
export function toTypedNode<Tag extends string>(node: StoredNode | null): NodeByTag<Tag> | null;
export function toTypedNode(node: StoredNode | null): unknown {
  return node;
}
