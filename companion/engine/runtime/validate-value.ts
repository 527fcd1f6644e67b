import { ErrandError } from '../../../shared/error';
import { toList, type Scalar, type Value } from '../../store/node';
import type { Field, FieldType, RuleRuntime } from '../model/definitions';

/** The graph in which the targets of `ref` values are looked up. */
type Graph = Pick<RuleRuntime, 'store' | 'schema'>;

const TYPE_DESCRIPTIONS: Record<FieldType, string> = {
  text: 'text',
  longtext: 'text',
  blob: 'text',
  number: 'a number',
  date: 'a date',
  bool: 'true or false',
  ref: 'a node',
};

/**
 * Returns `value` in stored form: a list for a multi-valued field, null if empty. Throws if `value` is invalid for
 * `field`.
 */
export function validateValue(graph: Graph, tag: string, field: Field, value: Value): Value {
  if (value === null || (typeof value === 'object' && value.length === 0)) {
    if (field.required) throw new ErrandError('invalid', `Field "${field.name}" of ${tag} is required.`);
    return null;
  }
  const isList = typeof value === 'object';
  if (
    isList
      ? !field.multi || !value.every((item) => isValidScalar(graph, field, item))
      : !isValidScalar(graph, field, value)
  ) {
    const expected = field.of ? `a ${field.of}` : TYPE_DESCRIPTIONS[field.type];
    throw new ErrandError(
      'invalid',
      `Field "${field.name}" of ${tag} must be ${expected}; got ${JSON.stringify(value).slice(0, 80)}.`,
    );
  }
  return field.multi ? toList(value) : value;
}

function isValidScalar(graph: Graph, field: Field, value: Scalar): boolean {
  switch (field.type) {
    case 'bool':
      return typeof value === 'boolean';
    case 'number':
    case 'date':
      return Number.isFinite(value);
    case 'ref': {
      const target = typeof value === 'number' ? graph.store.get(value) : null;
      return target !== null && (field.of === null || graph.schema.isSubtype(target.tag, field.of));
    }
    default:
      return typeof value === 'string';
  }
}
