import { ROOT } from '../../../shared/paths';
import type { Action, AnyDefinition, StateMachine, Supertag, SymbolReference } from '../model/definitions';
import { RuleError } from '../model/rule-error';
import type { Schema } from '../model/schema';

const FIELD_READ_OPERATORS = ['field', 'field-eq?', 'field-nonempty?'];
const SUPERTAG_OPERATORS = ['find', 'is?', 'query', 'count', 'create!'];
const MACHINE_OPERATORS = ['state', 'in-state?', 'transition!'];

export function getStates({ initial, transitions }: StateMachine): Set<string> {
  return new Set([initial, ...transitions.flatMap(({ from, to }) => [from, to])]);
}

/**
 * Returns the errors that prevent `definition` from loading: undefined names, and user rules that modify built-in
 * definitions.
 */
export function findDefinitionErrors(definition: AnyDefinition, schema: Schema): RuleError[] {
  const definitionError =
    definition.kind === 'supertag'
      ? checkSupertag(definition, schema)
      : definition.kind === 'machine'
        ? checkMachine(definition, schema)
        : null;
  return [
    ...(definitionError === null ? [] : [new RuleError(definition.position, definitionError)]),
    ...definition.references.flatMap((reference) => {
      const message = checkReference(reference, definition, schema);
      return message === null ? [] : new RuleError(reference.position, message);
    }),
  ];
}

function checkSupertag(
  { name, parent, mirror, fields, isBuiltIn, naturalKey }: Supertag,
  schema: Schema,
): string | null {
  const invalidField = [...fields.values()].find(({ of }) => of !== null && !schema.types.has(of));
  if (invalidField) return `Field "${invalidField.name}" references the unknown supertag "${invalidField.of}".`;
  if (isBuiltIn) return null;
  if (!/^\p{L}[\p{L}\p{N} _-]{0,63}$/u.test(name))
    return `Invalid supertag name "${name}". Expected a letter followed by up to 63 letters, digits, spaces, - or _.`;
  if (parent !== null && schema.getType(parent).isBuiltIn)
    return `Supertag "${name}" cannot extend the built-in supertag "${parent}".`;
  const key = naturalKey === null ? null : schema.getField(name, naturalKey);
  if (key && (key.multi || !['text', 'number'].includes(key.type)))
    return `Natural key "${key.name}" must be a single-valued text or number field; got ${key.multi ? 'multi-valued ' : ''}${key.type}.`;
  const reservedField = [...fields.values()].find((field) => /^errand_/i.test(field.mirror ?? ''));
  if (reservedField) return `Invalid property name "${reservedField.mirror}": the prefix errand_ is reserved.`;
  const segments = mirror?.folder.split('/') ?? [];
  if (
    segments[0]?.toLowerCase() === ROOT.toLowerCase() ||
    segments.some((segment) => /^$|^[. ]|[. ]$|[\\:*?"<>|#^[\]\p{Cc}]/u.test(segment))
  ) {
    return `Invalid mirror folder "${mirror?.folder}". Expected a vault folder outside ${ROOT}/, such as "Library".`;
  }
  return null;
}

function checkMachine({ isBuiltIn, tag }: StateMachine, schema: Schema): string | null {
  return !isBuiltIn && schema.getType(tag).isBuiltIn
    ? `User rules cannot add a state machine to the built-in supertag "${tag}".`
    : null;
}

function checkReference(
  { operator, name, value }: SymbolReference,
  { isBuiltIn }: AnyDefinition,
  schema: Schema,
): string | null {
  if (operator === 'set!' || FIELD_READ_OPERATORS.includes(operator)) {
    const fields = [...schema.types.values()].flatMap((type) => type.fields.get(name) ?? []);
    if (fields.length === 0 && name !== 'state') return `Unknown field "${name}": no supertag defines it.`;
    if (operator === 'set!' && !isBuiltIn && !fields.some(({ isRuleWritable }) => isRuleWritable))
      return `User rules cannot set the built-in field "${name}".`;
  } else if (operator === 'pair') {
    const type = schema.types.get(String(value));
    if (type && !type.fields.has(name) && name !== 'state') return `Supertag "${type.name}" has no field "${name}".`;
  } else if (SUPERTAG_OPERATORS.includes(operator)) {
    if (!schema.types.has(name)) return `Unknown supertag "${name}".`;
    if (operator === 'create!' && !isBuiltIn && schema.getType(name).isBuiltIn)
      return `User rules cannot call create! on the built-in supertag "${name}". To create work, use (enqueue! ...).`;
  } else if (MACHINE_OPERATORS.includes(operator)) {
    const machine = schema.machines.get(name);
    if (!machine) return `Unknown state machine "${name}".`;
    if (operator === 'transition!' && !isBuiltIn && machine.isBuiltIn)
      return `User rules cannot call transition! on the built-in state machine "${name}".`;
    if (typeof value === 'string' && !getStates(machine).has(value))
      return `State machine "${name}" has no state "${value}".`;
  }
  return null;
}

/** Returns non-fatal warnings: unreachable states, conflicting writes and action cycles. */
export function findSchemaWarnings(schema: Schema): RuleError[] {
  const actions = schema.actions.filter(({ isBuiltIn }) => !isBuiltIn);
  return [
    ...[...schema.machines.values()].flatMap(findUnreachableStates),
    ...findConflictingWrites(actions),
    ...findActionCycles(actions, schema),
  ];
}

function findUnreachableStates(machine: StateMachine): RuleError[] {
  const reached = new Set([machine.initial]);
  for (const state of reached) for (const { from, to } of machine.transitions) if (from === state) reached.add(to);
  return [...getStates(machine)]
    .filter((state) => !reached.has(state))
    .map(
      (state) => new RuleError(machine.position, `State "${state}" of state machine "${machine.name}" is unreachable.`),
    );
}

function findConflictingWrites(actions: readonly Action[]): RuleError[] {
  const setters = new Map<string, { action: Action; reference: SymbolReference }>();
  const warnings = new Map<string, RuleError>();
  for (const action of actions) {
    for (const { type, target, name } of action.triggers.filter((trigger) => trigger.type !== 'manual')) {
      for (const reference of action.references.filter(({ operator }) => operator === 'set!')) {
        const key = JSON.stringify([type, target, name, reference.name]);
        const first = setters.get(key);
        if (!first) setters.set(key, { action, reference });
        if (
          !first ||
          first.action === action ||
          (reference.value !== undefined && reference.value === first.reference.value)
        )
          continue;
        const message = `Conflicting writes: actions "${first.action.name}" and "${action.name}" both set field "${reference.name}" on the same trigger.`;
        warnings.set(message, new RuleError(reference.position, message));
      }
    }
  }
  return [...warnings.values()];
}

function findActionCycles(actions: readonly Action[], schema: Schema): RuleError[] {
  const canTrigger = (sourceAction: Action, { triggers }: Action): boolean =>
    sourceAction.references.some(({ operator, name, value }) =>
      triggers.some((trigger) => {
        if (trigger.type === 'changed') return operator === 'set!' && name === trigger.name;
        if (trigger.type === 'entered')
          return operator === 'transition!' && name === trigger.target && (value ?? trigger.name) === trigger.name;
        return (
          trigger.type === 'created' &&
          (operator === 'create!' || operator === 'enqueue!') &&
          schema.isSubtype(name, trigger.target)
        );
      }),
    );
  const successors = new Map(actions.map((action) => [action, actions.filter((other) => canTrigger(action, other))]));
  const reported = new Set<Action>();
  return actions.flatMap((action) => {
    if (reported.has(action)) return [];
    const paths = new Map((successors.get(action) ?? []).map((first) => [first, [action, first]]));
    for (const [last, path] of paths)
      for (const other of successors.get(last) ?? []) if (!paths.has(other)) paths.set(other, [...path, other]);
    const cycle = paths.get(action);
    for (const member of cycle ?? []) reported.add(member);
    return cycle
      ? new RuleError(
          action.position,
          `Actions trigger each other in a cycle: ${cycle.map(({ name }) => `"${name}"`).join(' -> ')}.`,
        )
      : [];
  });
}
