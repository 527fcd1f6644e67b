import { z } from 'zod';
import { ErrandError } from '../../shared/error';
import { toList, type GraphNode, type NodeType, type Value } from '../ontology/ontology';
import { isUserType } from '../ontology/views/user-types';
import { getNotePath } from '../ontology/views/work-views';
import { createJsonOutput, createLimitSchema, defineTool, offsetSchema, paginateItems, type ToolContext } from './tool';

/** The built-in types and fields that an agent may query. All others can contain text from a private note. */
const READABLE_BUILT_IN_FIELDS: Readonly<Record<string, readonly string[]>> = {
  Note: ['path', 'kind', 'aliases', 'tags', 'links', 'modified'],
  WorkItem: ['key', 'agent', 'attempts', 'created_at'],
  AgentRun: ['key', 'agent', 'attempt', 'started_at'],
};
const MAX_FIELD_LENGTH = 4000;

export const queryGraphTool = defineTool({
  description:
    'Query the nodes of user-defined types, such as books or people, and the nodes of notes and of your own task. ' +
    'If "type" is omitted, lists the types and their fields.',
  inputSchema: z.object({
    type: z.string().optional(),
    where: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
      .optional()
      .describe('Equality filters: maps a field name, or "state", to its required value'),
    limit: createLimitSchema(50, 200),
    offset: offsetSchema,
  }),
  run({ type: name, where = {}, ...pagination }, context) {
    const { ontology } = context;
    const types = ontology
      .getTypes()
      .filter((type) => type.name in READABLE_BUILT_IN_FIELDS || isUserType(ontology, type));
    if (name === undefined)
      return createJsonOutput({ types: types.map((type) => ({ type: type.name, fields: getReadableFields(type) })) });
    const type = types.find((candidate) => candidate.name === name);
    if (!type)
      throw new ErrandError(
        'unknown_type',
        `Unknown type "${name}". Expected one of: ${types.map((candidate) => candidate.name).join(', ')}.`,
      );
    const fields = getReadableFields(type);
    if (Object.keys(where).some((field) => field !== 'state' && !fields.includes(field)))
      throw new ErrandError(
        'unknown_field',
        `"where" contains an unknown field. The fields of ${name} are: ${fields.join(', ')}.`,
      );

    const { page, next_offset } = paginateItems(ontology.queryIds(name, { where }), pagination, (id) => {
      const node = ontology.get(id);
      if (!node || !isVisible(node, context)) return null;
      const currentNode = ontology.requireNode(id);
      const values = fields.map((field): [string, unknown] => [
        field,
        formatFieldValue(currentNode.get(field), type.fields.get(field)?.type),
      ]);
      return { id, type: node.tag, state: node.state || undefined, fields: Object.fromEntries(values) };
    });
    return createJsonOutput({ nodes: page, next_offset });
  },
});

function getReadableFields({ name, fields }: NodeType): readonly string[] {
  return READABLE_BUILT_IN_FIELDS[name] ?? [...fields.keys()].filter((field) => !field.startsWith('__'));
}

function isVisible(node: GraphNode, { ontology, view, session }: ToolContext): boolean {
  if (node.is('Note')) return view.getReadableFileNode(getNotePath(node) ?? '')?.id === node.id;
  return isUserType(ontology, ontology.getType(node.tag))
    ? view.canReadRecord(node)
    : session.getOwnNodes().some(({ id }) => id === node.id);
}

function formatFieldValue(value: Value, type: string | undefined): unknown {
  const items = toList(value).map((item) => {
    if (type === 'date') return new Date(Number(item)).toISOString();
    return typeof item === 'string' && item.length > MAX_FIELD_LENGTH
      ? `${item.slice(0, MAX_FIELD_LENGTH).toWellFormed()}…`
      : item;
  });
  return Array.isArray(value) ? items : items[0];
}
