import { ErrandError } from '../../../shared/error';
import type { GraphEvent } from '../../store/event-log';
import { toList, type FieldValues, type NodeId, type StoredNode, type Value } from '../../store/node';
import type { Store } from '../../store/store';
import {
  DUE,
  MIRROR,
  type Expression,
  type Field,
  type RuleRuntime,
  type TransactionState,
} from '../model/definitions';
import type { NodeType, Schema } from '../model/schema';
import { isTruthy } from '../model/values';
import { EventBus, type BusHost } from './bus';
import { validateValue } from './validate-value';

const MAX_LOGGED_TEXT_LENGTH = 80;
const NO_VALUES: FieldValues = {};

/** Type-checked graph writes. Each write emits events on `bus` and must run inside `bus.runTransaction`. */
export class Engine implements RuleRuntime, BusHost {
  readonly bus: EventBus = new EventBus(this);

  constructor(
    readonly store: Store,
    public schema: Schema,
    readonly now: () => number,
  ) {}

  get transaction(): TransactionState {
    return this.bus.transaction;
  }

  requireNode(id: NodeId): StoredNode {
    const node = this.store.get(id);
    if (!node) throw new ErrandError('not_found', `Node ${id} not found.`);
    return node;
  }

  findByKey(tag: string, key: string): StoredNode | null {
    const id = this.store.findIdByKey(this.schema.getType(tag).keyScope, key);
    const node = id === null ? null : this.store.get(id);
    return node && this.schema.isSubtype(node.tag, tag) ? node : null;
  }

  createNode(tag: string, values: FieldValues): StoredNode {
    const type = this.schema.getType(tag);
    for (const name in values) if (!type.fields.has(name)) this.requireSettableField(type, name);
    const node = this.store.createNode(tag);
    for (const field of type.fields.values()) {
      const value = (Object.hasOwn(values, field.name) ? values[field.name] : null) ?? field.defaultValue;
      if (value !== null || field.required) this.writeField(node, type, field, value);
    }
    for (const machine of type.machines) this.store.setField(node, machine.field, machine.initial);
    this.markDirty(node, type);
    this.bus.emitEvent({ type: 'created', node: node.id, tag });
    return node;
  }

  setFields(id: NodeId, values: FieldValues): StoredNode {
    const node = this.requireNode(id);
    const type = this.schema.getType(node.tag);
    for (const name in values) {
      const value = values[name];
      const field = this.requireSettableField(type, name);
      if (value === undefined || !this.writeField(node, type, field, value)) continue;
      if (field.mirror !== null) this.markDirty(node, type);
      this.bus.emitEvent({ type: 'changed', node: id, tag: node.tag, name, value: toLoggedValue(value) });
    }
    return node;
  }

  transitionState(id: NodeId, machineName: string, to: string): StoredNode {
    const node = this.requireNode(id);
    const type = this.schema.getType(node.tag);
    const machine = this.schema.getMachine(machineName);
    if (!type.machines.includes(machine))
      throw new ErrandError(
        'invalid',
        `State machine "${machineName}" applies to ${machine.tag}; got a ${node.tag} node.`,
      );
    const from = node.get(machine.field.name) ?? machine.initial;
    if (
      !machine.transitions.some((edge) => edge.from === from && edge.to === to && this.evaluateGuard(edge.guard, id))
    ) {
      throw new ErrandError('refused', `${node.tag} cannot transition from state "${String(from)}" to "${to}".`);
    }
    this.store.setField(node, machine.field, to);
    this.markDirty(node, type);
    this.bus.emitEvent({ type: 'entered', node: id, tag: node.tag, name: machineName, value: to });
    return node;
  }

  /** Clears the expired timer of node `id` and triggers its `due` actions. */
  fireTimer(id: NodeId): void {
    this.transaction.hasFiredTimer = true;
    this.bus.emitEvent({ type: 'due', node: id, tag: this.setFields(id, { [DUE]: null }).tag });
  }

  /** Removes node `id` and all links to it. */
  removeNode(id: NodeId): void {
    const node = this.requireNode(id);
    const type = this.schema.getType(node.tag);
    for (const [sourceId, kind] of this.store.getIncomingLinks(id)) {
      const source = this.requireNode(sourceId);
      const remainingTargets = toList(source.get(kind)).filter((target) => target !== id);
      this.store.setField(
        source,
        { name: kind, link: true, indexed: false },
        remainingTargets.length > 0 ? remainingTargets : null,
      );
    }
    if (type.naturalKey !== null) this.updateNaturalKey(node, type, node.get(type.naturalKey), null);
    this.store.removeNode(id);
    this.bus.emitEvent({ type: 'removed', node: id, tag: node.tag });
  }

  /**
   * Migrates node `id` from `previousType` to its current type: applies new defaults, indexes and state machines, and
   * marks its note dirty.
   */
  migrateNode(id: NodeId, previousType: NodeType): void {
    const node = this.requireNode(id);
    const type = this.schema.getType(node.tag);
    for (const field of type.fields.values()) {
      const previousField = previousType.fields.get(field.name);
      if (!previousField && field.defaultValue !== null) this.writeField(node, type, field, field.defaultValue);
      if (!previousField || previousField.indexed === field.indexed) continue;
      const value = node.get(field.name);
      this.store.setField(node, previousField, null);
      this.store.setField(node, field, value);
    }
    for (const { field, initial } of type.machines)
      if (node.get(field.name) === null) this.store.setField(node, field, initial);
    this.markDirty(node, type);
  }

  evaluateExpression(expression: Expression, id: NodeId, args: FieldValues = NO_VALUES): Value {
    return expression({ engine: this, self: id, it: id, args, locals: NO_VALUES });
  }

  evaluateGuard(guard: Expression | null, id: NodeId, args?: FieldValues): boolean {
    return guard === null || isTruthy(this.evaluateExpression(guard, id, args));
  }

  countSteps(count = 1): void {
    this.bus.countSteps(count);
  }

  private requireSettableField(type: NodeType, name: string): Field {
    const field = this.schema.getField(type.name, name);
    if (type.machines.some((machine) => machine.field === field))
      throw new ErrandError('invalid', `Cannot set the state of a ${type.name} directly. Use a transition.`);
    return field;
  }

  private writeField(node: StoredNode, type: NodeType, field: Field, rawValue: Value): boolean {
    const value = validateValue(this, node.tag, field, rawValue);
    if (field.name === type.naturalKey) this.updateNaturalKey(node, type, node.get(field.name), value);
    return this.store.setField(node, field, value);
  }

  private updateNaturalKey(node: StoredNode, { keyScope, naturalKey }: NodeType, oldKey: Value, newKey: Value): void {
    if (oldKey === newKey) return;
    if (oldKey !== null) this.store.setIdentity(keyScope, String(oldKey), null);
    if (newKey === null) return;
    if (this.store.findIdByKey(keyScope, String(newKey)) !== null)
      throw new ErrandError('duplicate', `A ${keyScope} with ${naturalKey} "${String(newKey)}" already exists.`);
    this.store.setIdentity(keyScope, String(newKey), node.id);
  }

  private markDirty(node: StoredNode, { mirror, name }: NodeType): void {
    if (mirror && !node.get(MIRROR.dirty) && this.evaluateGuard(mirror.when, node.id))
      this.store.setField(node, this.schema.getField(name, MIRROR.dirty), true);
  }
}

function toLoggedValue(value: Value): GraphEvent['value'] {
  return (typeof value === 'string' && value.length > MAX_LOGGED_TEXT_LENGTH) || Array.isArray(value)
    ? undefined
    : value;
}
