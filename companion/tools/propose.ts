import { z } from 'zod';
import { getOperation, OPERATIONS } from '../changes/operations';
import { createOperationContext, runStep } from '../changes/propose/run-step';
import { lintChanges } from './lint-changes';
import { createTextOutput, defineTool } from './tool';

const MAX_LISTED_WARNINGS = 20;

const operationSchemas = [...OPERATIONS].map(([op, { schema, description }]) => {
  const { properties = {} } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return { op, describe: description, fields: Object.entries(properties).filter(([name]) => name !== 'op') };
});

/**
 * A flat object schema with the fields of every operation, because several model APIs reject unions. It is descriptive
 * only: `prepareChanges` validates the commands, with more specific error messages.
 */
const commandSchema = z.unknown().meta({
  type: 'object',
  required: ['op'],
  properties: {
    ...Object.fromEntries(
      operationSchemas.flatMap(({ fields }) => fields).map(([name, field]) => [name, relaxFieldSchema(field)]),
    ),
    op: { type: 'string', enum: [...OPERATIONS.keys()] },
  },
});

export const proposeTool = defineTool({
  description: [
    'Propose changes to the vault. Nothing is written until the user approves. Commands accumulate across calls, unless replace is true.',
    'Each command has an "op" and only the fields of that op:',
    ...operationSchemas.map(
      ({ op, fields, describe }) => `- ${op} (${fields.map(([name]) => name).join(', ')}): ${describe}`,
    ),
    'Paths are relative to the vault root and end in .md.',
  ].join('\n'),
  inputSchema: z.object({
    commands: z.array(commandSchema),
    replace: z.boolean().default(false).describe('Discard the commands that you proposed previously'),
    summary: z.string().optional().describe('A one-line summary of the changes, shown to the user'),
  }),
  isIndexRequired: () => false,
  run(input, { session, view }) {
    const { changes, confirmation } = session.proposeChanges(input);
    const operationContext = createOperationContext(view.index, (path) => view.isConcealed(path));
    for (const { step } of changes) {
      const operation = getOperation(step.op);
      if ('applyStep' in operation)
        runStep(operation, { ...step, path: step.path ?? '', isBlocked: false }, operationContext);
    }
    const files = operationContext.overlay.getChanges();
    const warnings = lintChanges(view.index.vault, files).slice(0, MAX_LISTED_WARNINGS);
    if (warnings.length === 0) return createTextOutput(confirmation);
    return createTextOutput(
      [
        confirmation,
        'Review these warnings. To fix one, propose all commands again with replace: true.',
        ...warnings,
      ].join('\n'),
    );
  },
});

/**
 * Keeps the type of `field` only if it is a string, because two operations may use one field name with different types.
 */
function relaxFieldSchema(field: z.core.JSONSchema._JSONSchema): object {
  return typeof field === 'object' && field.type === 'string' ? { type: 'string' } : { description: 'Any JSON value' };
}
