import type { EventType } from '../../store/event-log';
import type { FieldLayout, FieldValues, NodeId, Scalar, StoredNode, Value } from '../../store/node';
import type { FieldCondition, NodeQuery } from '../../store/select';
import type { Store } from '../../store/store';
import type { SourcePosition } from './rule-error';

export const FIELD_TYPES = ['text', 'longtext', 'number', 'date', 'bool', 'blob', 'ref'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/**
 * Who may write a field outside the rules. A `human` field belongs to the user; a `system` field is read-only for the
 * user.
 */
export const FIELD_OWNERS = ['human', 'system', 'anyone'] as const;
export type FieldOwner = (typeof FIELD_OWNERS)[number];

/** The `mirror` value of a field that a codec renders in the note body. */
export const BODY = 'body';

/**
 * System fields of every mirrored node. `dirty` is set in the transaction that invalidates the node's note. `stamp`
 * (the file signature) is unset until the note is first written.
 */
export const MIRROR = {
  id: '__id__',
  note: '__note__',
  stamp: '__stamp__',
  dirty: '__dirty__',
  problem: '__problem__',
} as const;

export const DUE = 'due';

/** Returns true if `field` can be a timer. If its type has `due` actions, on expiry the field is cleared and they run. */
export function isTimerField(field: Field | undefined): boolean {
  return field?.name === DUE && field.type === 'date' && field.indexed;
}

/**
 * User rules come from a `local` file that the user loaded, or from the `vault`, which sync and third parties can write
 * to.
 */
export type RuleOrigin = 'bundled' | 'local' | 'vault';

export interface RuleSourceFile {
  readonly file: string;
  readonly text: string;
  readonly origin: RuleOrigin;
}

/**
 * A literal name in a definition, such as the field of a `set!`. Static checks inspect these without evaluating rules.
 */
export interface SymbolReference {
  readonly operator: string;
  readonly name: string;
  /** The second argument, if it is also a literal. */
  readonly value?: Scalar;
  readonly position: SourcePosition;
}

/** The schema look-ups that compiled rules and kernels use. */
export interface SchemaReader {
  getField(tag: string, name: string): Field;
  getMachine(name: string): StateMachine;
  isSubtype(tag: string, ancestor: string): boolean;
  buildNodeQuery(tag: string, query: Query): NodeQuery;
}

/** The services that compiled rules and kernels use. `Engine` implements it. */
export interface RuleRuntime {
  readonly store: Store;
  readonly schema: SchemaReader;
  readonly now: () => number;
  readonly transaction: TransactionState;
  findByKey(tag: string, key: string): StoredNode | null;
  createNode(tag: string, values: FieldValues): StoredNode;
  setFields(id: NodeId, values: FieldValues): StoredNode;
  transitionState(id: NodeId, machineName: string, to: string): StoredNode;
  countSteps(count?: number): void;
}

export interface TransactionState {
  /** The actor that started the transaction. */
  readonly actor: string;
  hasFiredTimer: boolean;
}

/** Evaluation scope: the event's node (`self`), the current value (`it`), action arguments and `let` bindings. */
export interface Scope {
  readonly engine: RuleRuntime;
  readonly self: NodeId;
  readonly it: Value;
  readonly args: FieldValues;
  readonly locals: FieldValues;
}

export type Expression = (scope: Scope) => Value;

export interface Field extends FieldLayout {
  readonly type: FieldType;
  readonly multi: boolean;
  readonly required: boolean;
  readonly owner: FieldOwner;
  /** True if user rules may set the field. */
  readonly isRuleWritable: boolean;
  readonly defaultValue: Scalar | null;
  /** The supertag that the target of a `ref` field must have. */
  readonly of: string | null;
  /** The frontmatter property name, `BODY`, or null if the field is not mirrored. */
  readonly mirror: string | null;
}

export interface MirrorConfig {
  readonly folder: string;
  readonly codec: string | null;
  readonly when: Expression | null;
}

interface Definition {
  readonly name: string;
  readonly doc: string;
  readonly position: SourcePosition;
  readonly source: string;
  /** True for a bundled definition. */
  readonly isBuiltIn: boolean;
  readonly references: readonly SymbolReference[];
}

export interface Supertag extends Definition {
  readonly kind: 'supertag';
  readonly parent: string | null;
  readonly naturalKey: string | null;
  readonly mirror: MirrorConfig | null;
  readonly fields: ReadonlyMap<string, Field>;
}

export interface Transition {
  readonly from: string;
  readonly to: string;
  readonly guard: Expression | null;
}

export interface StateMachine extends Definition {
  readonly kind: 'machine';
  readonly tag: string;
  readonly initial: string;
  readonly field: Field;
  readonly transitions: readonly Transition[];
}

/** `target` is a supertag, or a state machine if `type` is `entered`. `name` is the field or state name. */
export interface Trigger {
  readonly type: Exclude<EventType, 'removed'> | 'manual';
  readonly target: string;
  readonly name: string;
}

export interface Action extends Definition {
  readonly kind: 'action';
  readonly triggers: readonly Trigger[];
  readonly guard: Expression | null;
  readonly effect: Expression;
}

export type AnyDefinition = Supertag | StateMachine | Action;

/** A native function that rules invoke with `(call "name" ...)`. */
export interface Kernel {
  /** A slow kernel would block the event bus, so only manual actions may call it. */
  readonly slow?: boolean;
  /** A privileged kernel may spawn processes or use the network, so rules from the vault cannot call it. */
  readonly privileged?: boolean;
  run(args: readonly Value[], node: StoredNode, engine: RuleRuntime): Value;
}

export function createSystemField(name: string, type: FieldType, options: Partial<Field> = {}): Field {
  return {
    name,
    type,
    link: type === 'ref',
    indexed: false,
    multi: false,
    required: false,
    owner: 'system',
    isRuleWritable: false,
    defaultValue: null,
    of: null,
    mirror: null,
    ...options,
  };
}

/** Returns the kernel registered as `name`, or undefined. */
export type KernelResolver = (name: string) => Kernel | undefined;

export type Bounds = Pick<FieldCondition, 'above' | 'atMost'>;

export interface Query {
  /**
   * Maps a field name, or `state`, to a value or bounds. `{}` matches if the field is set. List the most selective
   * filter first.
   */
  readonly where?: Readonly<Record<string, Value | Bounds | undefined>>;
  readonly after?: NodeId;
  readonly descending?: boolean;
  readonly limit?: number;
}
