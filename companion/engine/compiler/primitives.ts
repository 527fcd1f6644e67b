import { ErrandError } from '../../../shared/error';
import { isSameValue, toList, type StoredNode, type Value } from '../../store/node';
import { isTimerField, type Scope } from '../model/definitions';
import { RuleError, type SourcePosition } from '../model/rule-error';
import { isTruthy } from '../model/values';

export interface Primitive {
  readonly arity: readonly [minArgs: number, maxArgs: number];
  run(scope: Scope, args: readonly Value[], position: SourcePosition): Value;
  /**
   * Throws if user rules may not make this call. Runs at call time, because static checks cannot resolve computed
   * names.
   */
  authorizeCall?(scope: Scope, args: readonly Value[], position: SourcePosition): void;
}

const MAX_TEXT_LENGTH = 16_000_000;
const MIN_TIMER_DELAY_MS = 900;
const CHARACTERS_PER_STEP = 100;

/** Returns the node whose id is `scope.it`. Throws if there is none. */
export function requireCurrentNode({ engine, it }: Scope, position: SourcePosition): StoredNode {
  const node = typeof it === 'number' ? engine.store.get(it) : null;
  if (!node) throw new RuleError(position, `Expected a node; got ${JSON.stringify(it)}.`);
  return node;
}

function getFieldValue(scope: Scope, name: Value | undefined, position: SourcePosition): Value {
  const node = requireCurrentNode(scope, position);
  return node.get(scope.engine.schema.getField(node.tag, String(name)).name);
}

function isEmpty(value: Value | undefined): boolean {
  return typeof value === 'string' ? value.trim() === '' : toList(value ?? null).length === 0;
}

function concatenateValues({ engine }: Scope, args: readonly Value[], position: SourcePosition): string {
  const parts = args.flatMap(toList).map(String);
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  if (length > MAX_TEXT_LENGTH)
    throw new RuleError(position, `Concatenated text has ${length} characters; the maximum is ${MAX_TEXT_LENGTH}.`);
  engine.countSteps(parts.length + length / CHARACTERS_PER_STEP);
  return parts.join('');
}

function createPrimitive(minArgs: number, maxArgs: number, run: Primitive['run']): Primitive {
  return { arity: [minArgs, maxArgs], run };
}

/** Creates a primitive with numeric arguments. A nil argument (an unset field) is treated as 0. */
function createNumericPrimitive(
  minArgs: number,
  maxArgs: number,
  computeResult: (...numbers: number[]) => Value,
): Primitive {
  return createPrimitive(minArgs, maxArgs, (_, args, position) =>
    computeResult(
      ...args.map((arg) => {
        if (arg !== null && typeof arg !== 'number')
          throw new RuleError(position, `Expected a number; got ${JSON.stringify(arg)}.`);
        return arg ?? 0;
      }),
    ),
  );
}

export const PRIMITIVES: ReadonlyMap<string, Primitive> = new Map(
  Object.entries({
    not: createPrimitive(1, 1, (_, [value]) => !isTruthy(value)),
    '=': createPrimitive(2, 2, (_, [a = null, b = null]) => isSameValue(a, b)),
    '<': createNumericPrimitive(2, 2, (a, b) => a < b),
    '>': createNumericPrimitive(2, 2, (a, b) => a > b),
    '<=': createNumericPrimitive(2, 2, (a, b) => a <= b),
    '>=': createNumericPrimitive(2, 2, (a, b) => a >= b),
    '+': createNumericPrimitive(1, Infinity, (...terms) => terms.reduce((a, b) => a + b)),
    '-': createNumericPrimitive(2, Infinity, (...terms) => terms.reduce((a, b) => a - b)),
    '*': createNumericPrimitive(1, Infinity, (...terms) => terms.reduce((a, b) => a * b)),
    '/': createNumericPrimitive(2, Infinity, (...terms) => terms.reduce((a, b) => a / b)),
    min: createNumericPrimitive(1, Infinity, Math.min),
    max: createNumericPrimitive(1, Infinity, Math.max),
    expt: createNumericPrimitive(2, 2, Math.pow),
    round: createNumericPrimitive(1, 1, Math.round),
    concat: createPrimitive(0, Infinity, concatenateValues),
    list: createPrimitive(0, Infinity, ({ engine }, args) => {
      engine.countSteps(args.reduce<number>((sum, arg) => sum + toList(arg).length, 0));
      return args.flatMap(toList);
    }),
    length: createPrimitive(1, 1, (_, [items = null]) => toList(items).length),
    first: createPrimitive(1, 1, (_, [items = null]) => toList(items)[0] ?? null),
    last: createPrimitive(1, 1, (_, [items = null]) => toList(items).at(-1) ?? null),
    'empty?': createPrimitive(1, 1, (_, [value]) => isEmpty(value)),
    'contains?': createPrimitive(2, 2, ({ engine }, [container = null, searchValue]) => {
      const items = typeof container === 'string' ? container : toList(container);
      engine.countSteps(items.length / CHARACTERS_PER_STEP);
      return typeof items === 'string'
        ? items.includes(String(searchValue))
        : items.some((item) => item === searchValue);
    }),

    now: createPrimitive(0, 0, ({ engine }) => engine.now()),
    arg: createPrimitive(1, 1, ({ args }, [name]) =>
      Object.hasOwn(args, String(name)) ? (args[String(name)] ?? null) : null,
    ),
    actor: createPrimitive(0, 0, ({ engine }) => engine.transaction.actor),
    field: createPrimitive(1, 1, (scope, [name], position) => getFieldValue(scope, name, position)),
    'field-eq?': createPrimitive(2, 2, (scope, [name, value = null], position) =>
      isSameValue(getFieldValue(scope, name, position) ?? (value === false ? false : null), value),
    ),
    'field-nonempty?': createPrimitive(
      1,
      1,
      (scope, [name], position) => !isEmpty(getFieldValue(scope, name, position)),
    ),
    'is?': createPrimitive(1, 1, (scope, [tag], position) =>
      scope.engine.schema.isSubtype(requireCurrentNode(scope, position).tag, String(tag)),
    ),
    state: createPrimitive(1, 1, (scope, [machine], position) =>
      requireCurrentNode(scope, position).get(scope.engine.schema.getMachine(String(machine)).field.name),
    ),
    'in-state?': createPrimitive(2, Infinity, (scope, [machine, ...states], position) =>
      states.includes(
        requireCurrentNode(scope, position).get(scope.engine.schema.getMachine(String(machine)).field.name),
      ),
    ),
    find: createPrimitive(2, 2, ({ engine }, [tag, key = null]) =>
      key === null ? null : (engine.findByKey(String(tag), String(key))?.id ?? null),
    ),

    'set!': {
      ...createPrimitive(
        2,
        2,
        (scope, [name, value], position) =>
          scope.engine.setFields(requireCurrentNode(scope, position).id, { [String(name)]: value }).id,
      ),
      authorizeCall(scope, [name, value], position) {
        const { tag } = requireCurrentNode(scope, position);
        if (
          isTimerField(scope.engine.schema.getField(tag, String(name))) &&
          scope.engine.transaction.hasFiredTimer &&
          typeof value === 'number' &&
          value < scope.engine.now() + MIN_TIMER_DELAY_MS
        )
          throw new RuleError(
            position,
            `In a due action, "due" must be at least ${MIN_TIMER_DELAY_MS} ms in the future; got ${value - scope.engine.now()} ms.`,
          );
        if (!scope.engine.schema.getField(tag, String(name)).isRuleWritable)
          throw new RuleError(position, `User rules cannot set the built-in field "${String(name)}" of ${tag}.`);
      },
    },
    'transition!': {
      ...createPrimitive(
        2,
        2,
        (scope, [machine, state], position) =>
          scope.engine.transitionState(requireCurrentNode(scope, position).id, String(machine), String(state)).id,
      ),
      authorizeCall({ engine }, [machine], position) {
        if (engine.schema.getMachine(String(machine)).isBuiltIn)
          throw new RuleError(
            position,
            `User rules cannot call transition! on the built-in state machine "${String(machine)}".`,
          );
      },
    },
    'refuse!': createPrimitive(1, Infinity, (scope, parts, position) => {
      throw new ErrandError('refused', concatenateValues(scope, parts, position));
    }),
  }),
);
