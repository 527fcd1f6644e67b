import { ErrandError } from '../../../shared/error';
import type { Scalar, Value } from '../../store/node';
import type { FieldCondition, NodeQuery } from '../../store/select';
import {
  BODY,
  createSystemField,
  MIRROR,
  type Action,
  type AnyDefinition,
  type Bounds,
  type Field,
  type Query,
  type SchemaReader,
  type StateMachine,
  type Supertag,
  type Trigger,
} from './definitions';
import { RuleError } from './rule-error';

/** A supertag with its inherited fields, its state machines, and its actions indexed by event key. */
export interface NodeType extends Supertag {
  /** The supertag's own name, followed by the names of its ancestors. */
  readonly ancestors: readonly string[];
  /** The ancestor that declares the natural key. Key values are unique across all its subtypes. */
  readonly keyScope: string;
  readonly machines: StateMachine[];
  readonly fields: Map<string, Field>;
  readonly actionsByEvent: Map<string, Action[]>;
}

const MIRROR_FIELDS = [
  createSystemField(MIRROR.id, 'text', { indexed: true }),
  createSystemField(MIRROR.note, 'text', { indexed: true }),
  createSystemField(MIRROR.stamp, 'text'),
  createSystemField(MIRROR.dirty, 'bool', { indexed: true }),
  createSystemField(MIRROR.problem, 'longtext', { mirror: BODY }),
];

export function buildEventKey(type: string, name = '', state: Value = ''): string {
  return type === 'entered' ? `${type}:${name}:${String(state)}` : `${type}:${name}`;
}

/** A validated set of definitions, indexed by name. */
export class Schema implements SchemaReader {
  readonly types = new Map<string, NodeType>();
  readonly machines = new Map<string, StateMachine>();
  /** Built-in and user actions have separate namespaces, so that a new built-in action cannot invalidate user rules. */
  readonly builtInActions = new Map<string, Action>();
  readonly userActions = new Map<string, Action>();
  private readonly subtypesByTag = new Map<string, string[]>();

  constructor(readonly definitions: readonly AnyDefinition[]) {
    const supertags = new Map<string, Supertag>();
    for (const definition of definitions) {
      const definitionsByName: Map<string, AnyDefinition> = {
        supertag: supertags,
        machine: this.machines,
        action: definition.isBuiltIn ? this.builtInActions : this.userActions,
      }[definition.kind];
      const existing = definitionsByName.get(definition.name);
      if (existing)
        throw new RuleError(
          definition.position,
          `Duplicate ${definition.kind} "${definition.name}": already defined in ${existing.position.file}.`,
        );
      definitionsByName.set(definition.name, definition);
    }
    for (const supertag of supertags.values()) this.addType(supertag, supertags);
    for (const machine of this.machines.values()) {
      for (const type of this.getSubtypes(machine.tag, machine)) {
        type.machines.push(machine);
        type.fields.set(machine.field.name, machine.field);
      }
    }
    for (const action of this.actions) for (const trigger of action.triggers) this.subscribeAction(action, trigger);
  }

  get actions(): Action[] {
    return [...this.builtInActions.values(), ...this.userActions.values()];
  }

  getType(name: string): NodeType {
    return this.types.get(name) ?? throwUnknownName('supertag', name, this.types.keys());
  }

  getMachine(name: string): StateMachine {
    return this.machines.get(name) ?? throwUnknownName('machine', name, this.machines.keys());
  }

  /** Returns the user action `name` if there is one, otherwise the built-in action. */
  getAction(name: string): Action {
    return this.userActions.get(name) ?? this.getBuiltInAction(name);
  }

  getBuiltInAction(name: string): Action {
    return (
      this.builtInActions.get(name) ??
      throwUnknownName(
        'action',
        name,
        this.actions.map((action) => action.name),
      )
    );
  }

  getField(tag: string, name: string): Field {
    const { fields, machines } = this.getType(tag);
    return (
      fields.get(name) ??
      (name === 'state' ? machines[0]?.field : undefined) ??
      throwUnknownName(`${tag} field`, name, fields.keys())
    );
  }

  isSubtype(tag: string, ancestor: string): boolean {
    return this.types.get(tag)?.ancestors.includes(ancestor) ?? false;
  }

  buildNodeQuery(tag: string, { where = {}, ...paging }: Query): NodeQuery {
    const conditions: FieldCondition[] = [];
    for (const [name, filter] of Object.entries(where)) {
      if (filter === undefined) continue;
      const field = this.getField(tag, name);
      if (filter === null || Array.isArray(filter))
        throw new ErrandError(
          'invalid',
          `Query filter "${name}" must be a single value; got ${JSON.stringify(filter)}.`,
        );
      conditions.push(
        typeof filter === 'object' ? { field, ...(filter as Bounds) } : { field, equals: filter satisfies Scalar },
      );
    }
    // A built-in machine's state field exists only on nodes of its supertag. Omitting the tag filter saves a count
    // query one row lookup per node.
    const isTagImplied = this.getType(tag).machines.some(
      (machine) => machine.isBuiltIn && machine.tag === tag && conditions.some(({ field }) => field === machine.field),
    );
    return { tags: isTagImplied ? null : (this.subtypesByTag.get(tag) ?? []), conditions, ...paging };
  }

  private addType(supertag: Supertag, supertags: ReadonlyMap<string, Supertag>): void {
    const chain = [supertag];
    for (let last = supertag; last.parent !== null; chain.push(last)) {
      const parent = supertags.get(last.parent);
      if (!parent)
        throw new RuleError(last.position, `Supertag "${last.name}" extends the unknown supertag "${last.parent}".`);
      if (chain.includes(parent))
        throw new RuleError(
          last.position,
          `Circular inheritance: supertag "${last.name}" extends itself through "${parent.name}".`,
        );
      last = parent;
    }
    const keyDeclarer = chain.find(({ naturalKey }) => naturalKey !== null) ?? supertag;
    const mirror = chain.find((ancestor) => ancestor.mirror)?.mirror ?? null;
    const fields = new Map(chain.toReversed().flatMap((ancestor) => [...ancestor.fields]));
    if (mirror) for (const field of MIRROR_FIELDS) fields.set(field.name, field);
    if (keyDeclarer.naturalKey !== null && !fields.has(keyDeclarer.naturalKey))
      throw new RuleError(
        keyDeclarer.position,
        `Natural key "${keyDeclarer.naturalKey}" is not a field of supertag "${keyDeclarer.name}".`,
      );

    const ancestors = chain.map(({ name }) => name);
    this.types.set(supertag.name, {
      ...supertag,
      ancestors,
      naturalKey: keyDeclarer.naturalKey,
      keyScope: keyDeclarer.name,
      mirror,
      fields,
      machines: [],
      actionsByEvent: new Map(),
    });
    for (const name of ancestors) this.subtypesByTag.getOrInsert(name, []).push(supertag.name);
  }

  private getSubtypes(tag: string, referrer: AnyDefinition): NodeType[] {
    const subtypes = this.subtypesByTag.get(tag);
    if (!subtypes)
      throw new RuleError(referrer.position, `Definition "${referrer.name}" references the unknown supertag "${tag}".`);
    return subtypes.map((name) => this.getType(name));
  }

  private subscribeAction(action: Action, { type, target, name }: Trigger): void {
    const machine = type === 'entered' ? this.machines.get(target) : undefined;
    if (type === 'entered' && machine?.initial !== name && !machine?.transitions.some(({ to }) => to === name)) {
      throw new RuleError(
        action.position,
        `Action "${action.name}" triggers on state "${name}", but no state machine "${target}" enters that state.`,
      );
    }
    for (const { fields, actionsByEvent } of this.getSubtypes(machine?.tag ?? target, action)) {
      if (type === 'changed' && !fields.has(name))
        throw new RuleError(
          action.position,
          `Action "${action.name}" triggers on field "${name}", which supertag "${target}" does not define.`,
        );
      const key = machine ? buildEventKey(type, target, name) : buildEventKey(type, name);
      actionsByEvent.getOrInsert(key, []).push(action);
    }
  }
}

function throwUnknownName(kind: string, name: string, knownNames: Iterable<string>): never {
  throw new ErrandError(
    'unknown_name',
    `Unknown ${kind} "${name}".`,
    `Expected one of: ${[...knownNames].filter((candidate) => !candidate.startsWith('__')).join(', ')}.`,
  );
}
