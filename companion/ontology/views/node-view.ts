import { ErrandError } from '../../../shared/error';
import { MIRROR, toList, type Field, type GraphNode, type Ontology, type Scalar, type Value } from '../ontology';
import { parseScalar } from './parse-scalar';
import { getNotePath } from './work-views';

export interface NodeJson {
  id: number;
  type: string;
  key: string | null;
  state: string | null;
  /** The current state, keyed by state machine name. */
  states: Record<string, string | null>;
  note: string | null;
  fields: Record<string, unknown>;
}

/** Serializes `node`. Dates become ISO 8601 strings, and refs are node ids. */
export function toNodeJson(ontology: Ontology, node: GraphNode): NodeJson {
  const { fields, machines, naturalKey } = ontology.getType(node.tag);
  const publicFields = [...fields.values()].filter(({ name }) => !name.startsWith('__'));
  return {
    id: node.id,
    type: node.tag,
    key: naturalKey === null || node.get(naturalKey) === null ? null : String(node.get(naturalKey)),
    state: node.state || null,
    states: Object.fromEntries(machines.map(({ name, field }) => [name, node.get(field.name) as string | null])),
    note: getNotePath(node),
    fields: Object.fromEntries(publicFields.map((field) => [field.name, toJsonValue(field, node.get(field.name))])),
  };
}

export function toJsonValue(field: Field, value: Value): unknown {
  if (field.type !== 'date' || value === null) return value;
  const times = toList(value).map((time) => new Date(Number(time)).toISOString());
  return field.multi ? times : times[0];
}

/** Returns the nodes that match `reference`: an id, `Type:key`, a note path, an `errand_id` or an unqualified key. */
export function findNodesByReference(ontology: Ontology, reference: string | number): GraphNode[] {
  const text = String(reference).replace(/^\[\[|\]\]$/g, '');
  const nodeById = /^\d+$/.test(text) ? ontology.get(Number(text)) : null;
  if (nodeById) return [nodeById];
  const [, tag = '', key = ''] = /^([^:/]+)[:/](.+)$/s.exec(text) ?? [];
  const nodeByKey = ontology.getTypes().some(({ name }) => name === tag) ? ontology.findByKey(tag, key) : null;
  if (nodeByKey) return [nodeByKey];

  const matches = ontology.getTypes().flatMap(({ name, naturalKey, mirror }) => {
    const mirrored = mirror
      ? [{ [MIRROR.note]: text }, { [MIRROR.note]: `${text}.md` }, { [MIRROR.id]: text }].map((where) =>
          ontology.queryFirst(name, { where }),
        )
      : [];
    return [naturalKey === null ? null : ontology.findByKey(name, text), ...mirrored].flatMap((node) => node ?? []);
  });
  const distinct = [...new Map(matches.map((node) => [node.id, node])).values()];
  // A mirrored node's note is also indexed as a Note node. Prefer the mirrored node.
  return distinct.length > 1 ? distinct.filter(({ tag: type }) => type !== 'Note') : distinct;
}

export function resolveNodeReference(ontology: Ontology, reference: string | number): GraphNode {
  const [node, ...others] = findNodesByReference(ontology, reference);
  if (!node)
    throw new ErrandError(
      'not_found',
      `Node "${reference}" not found.`,
      'Specify a node id, Type:key or a note path. Run errand node query TYPE to list nodes.',
    );
  if (others.length > 0)
    throw new ErrandError(
      'ambiguous',
      `Reference "${reference}" is ambiguous: it matches nodes of type ${[node, ...others].map(({ tag }) => tag).join(', ')}.`,
      `Qualify it with the type, such as ${node.tag}:${reference}.`,
    );
  return node;
}

/**
 * Converts `rawValue`, from the command line or an agent, to the type of `field`. An unconvertible value is returned
 * unchanged, and the write rejects it.
 */
export function coerceFieldValue(
  field: Field,
  rawValue: Value,
  resolveReference: (reference: string | number) => GraphNode,
): Value {
  const coerceItem = (item: Scalar): Scalar => {
    if (field.type === 'ref') return typeof item === 'boolean' ? item : resolveReference(item).id;
    return typeof item === 'string' ? (parseScalar(field.type, item) ?? item) : item;
  };
  return rawValue === null ? null : typeof rawValue === 'object' ? rawValue.map(coerceItem) : coerceItem(rawValue);
}
