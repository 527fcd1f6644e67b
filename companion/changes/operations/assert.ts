import { z } from 'zod';
import { detectActiveContent } from '../../../shared/markdown/escape';
import { createDiffBlocks, type DiffBlock } from '../../../shared/notes/diff';
import { getFileFacts } from '../../access/file-facts';
import { ReadFilter } from '../../access/read-filter';
import { isSameValue, toList, type GraphNode, type Ontology, type Value } from '../../ontology/ontology';
import { coerceFieldValue, findNodesByReference, toJsonValue, toNodeJson } from '../../ontology/views/node-view';
import { getNotePath } from '../../ontology/views/work-views';
import { createPreconditionError, wellFormedString, type GraphOperation, type ProposalContext } from './operation';

const scalarSchema = z.union([wellFormedString, z.number(), z.boolean()]);
const schema = z.strictObject({
  op: z.literal('assert'),
  node: z.union([wellFormedString, z.int()]),
  field: wellFormedString,
  value: z.union([scalarSchema, z.array(scalarSchema), z.null()]),
  evidence: wellFormedString.min(1),
});

interface AssertStep {
  readonly op: 'assert';
  readonly node: number;
  readonly field: string;
  readonly value: Value;
  readonly evidence: string;
}

export const assertOperation: GraphOperation<z.infer<typeof schema>, AssertStep> = {
  verb: 'Assert',
  description:
    'Sets `field` of a node of a user-defined type to `value`, with `evidence`; `node` is its ID or "Type:key", and the user resolves any conflict with a value that they set.',
  schema,

  expandCommand(command, context) {
    const node = resolveReadableNode(command.node, context);
    const field = context.ontology.getType(node.tag).fields.get(command.field);
    if (!field || field.name.startsWith('__') || field.owner === 'system')
      throw createPreconditionError(`Type ${node.tag} has no assertable field "${command.field}".`);
    const path = getNotePath(node);
    if (path !== null && !context.access.canWrite(path, getFileFacts(context.index.updatePath(path))))
      throw createPreconditionError(`${path} is outside this agent's write permissions.`);
    // The value is written to the node's note unescaped, and there is no note diff that would warn about active
    // content.
    const [activeContentKind] = detectActiveContent(toList(command.value).join('\n'));
    if (activeContentKind)
      throw createPreconditionError(`"value" must be plain text, but contains ${activeContentKind}.`);
    const value = coerceFieldValue(field, command.value, (reference) => resolveReadableNode(reference, context));
    return [{ ...command, node: node.id, value: field.multi && value !== null ? toList(value) : value }];
  },

  formatDiff({ node: id, field: name, value, evidence }, { ontology }) {
    const node = ontology.get(id);
    if (!node) throw createPreconditionError(`Node ${id} no longer exists.`);
    ontology.dryRun(() => ontology.setFields(id, { [name]: value }));
    if (isSameValue(node.get(name), value)) return [];
    const createValueBlocks = (kind: DiffBlock['kind'], fieldValue: Value): DiffBlock[] =>
      fieldValue === null
        ? []
        : createDiffBlocks(kind, `${name}: ${formatFieldValue(ontology, node, name, fieldValue)}`);
    return [
      {
        header: formatNodeLabel(ontology, node),
        blocks: [...createValueBlocks('removed', node.get(name)), ...createValueBlocks('added', value)],
      },
      { header: 'evidence', blocks: createDiffBlocks('context', evidence) },
    ];
  },

  applyEffect({ node: id, field, value, evidence }, ontology, change) {
    const node = ontology.requireNode(id);
    const proposal = ontology.requireNode(change.get('proposal') ?? 0);
    const currentValue = node.get(field);
    const lastAssertion = ontology.queryFirst('Assertion', {
      where: { node: id, field, state: 'accepted' },
      descending: true,
    });
    const isSetByAgent =
      lastAssertion !== null && isSameValue(JSON.parse(lastAssertion.get('value') ?? 'null') as Value, currentValue);
    const conflictEntry = {
      path: null,
      reason: `${field} of ${formatNodeLabel(ontology, node)}. The agent's evidence: ${evidence}`,
      mine: formatFieldValue(ontology, node, field, currentValue),
      theirs: formatFieldValue(ontology, node, field, value),
    };
    ontology.createNode('Assertion', {
      ...{ node: id, field, evidence, change: change.id, proposal: proposal.id, run: proposal.get('run') },
      value: JSON.stringify(value),
      contradicts_owner: currentValue !== null && !isSetByAgent && !isSameValue(currentValue, value),
      sides: JSON.stringify([conflictEntry]),
    });
  },

  revertEffect(_, ontology, change) {
    for (const id of ontology.queryIds('Assertion', { where: { change: change.id } }))
      ontology.runAction('retract-assertion', id);
  },
};

/**
 * Returns the node that `reference` identifies. A node whose note the agent may not read produces the same error as a
 * missing node.
 */
function resolveReadableNode(reference: string | number, { ontology, access, index }: ProposalContext): GraphNode {
  const readFilter = new ReadFilter(ontology, index, access);
  const [node, ...otherMatches] = findNodesByReference(ontology, reference).filter((candidate) =>
    readFilter.canReadRecord(candidate),
  );
  if (!node || otherMatches.length > 0)
    throw createPreconditionError(
      `${JSON.stringify(reference)} does not identify exactly one node of a user-defined type. Expected a node ID or "Type:key".`,
    );
  return node;
}

function formatNodeLabel(ontology: Ontology, node: GraphNode): string {
  return `${node.tag} ${(toNodeJson(ontology, node).key ?? String(node.id)).replace(/\s+/g, ' ')}`;
}

function formatFieldValue(ontology: Ontology, { tag }: GraphNode, name: string, value: Value): string {
  const field = ontology.getType(tag).fields.get(name);
  if (field?.type === 'ref')
    return toList(value)
      .map((id) => formatNodeLabel(ontology, ontology.requireNode(Number(id))))
      .join(', ');
  return toList(field ? (toJsonValue(field, value) as Value) : value).join(', ');
}
