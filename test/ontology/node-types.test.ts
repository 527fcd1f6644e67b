/** Generates the TypeScript types of the bundled supertags. `npm run generate:types` updates the file. */
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { createBundledSchema } from '../../companion/ontology/rules/rule-loader';

const OUTPUT_FILE = join(import.meta.dirname, '../../companion/ontology/bundled/node-types.ts');
const SCALAR_TYPES = {
  text: 'string',
  longtext: 'string',
  blob: 'string',
  number: 'number',
  date: 'number',
  bool: 'boolean',
};

const formatUnion = (names) => [...new Set(names)].map((name) => `'${name}'`).join(' | ');

function formatField({ name, type, of, multi, required, defaultValue }) {
  const itemType = SCALAR_TYPES[type] ?? (of ? `NodeId<'${of}'>` : 'NodeId');
  const isNullable = !required && defaultValue === null;
  return `${name}: ${multi ? `readonly ${itemType}[]` : itemType}${isNullable ? ' | null' : ''};`;
}

function generateNodeTypes({ types, builtInActions }) {
  const fields = [...types.values()].map((type) => {
    const declaredFields = [...type.fields.values()].filter(({ name }) => !name.startsWith('__'));
    return `${type.name}: {\n${declaredFields.map(formatField).join('\n')}\n};`;
  });
  const states = [...types.values()].flatMap(({ name, machines: [machine] }) =>
    machine ? `${name}: ${formatUnion([machine.initial, ...machine.transitions.map(({ to }) => to)])};` : [],
  );
  const manualActions = [...builtInActions.values()].filter(({ triggers }) =>
    triggers.some(({ type }) => type === 'manual'),
  );
  return `// Generated from the .scm files in this directory by \`npm run generate:types\`. Do not edit.
    import type { NodeId } from '../../store/node';

    export interface BuiltInFields {\n${fields.join('\n')}\n}

    export interface BuiltInStates {\n${states.join('\n')}\n}

    export type BuiltInAction = ${formatUnion(manualActions.map(({ name }) => name))};`;
}

test('the generated node types match the bundled .scm files', async () => {
  const options = { ...(await resolveConfig(OUTPUT_FILE)), filepath: OUTPUT_FILE };
  await expect(await format(generateNodeTypes(createBundledSchema()), options)).toMatchFileSnapshot(OUTPUT_FILE);
});
