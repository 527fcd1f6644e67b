import js from '@eslint/js';
import obsidian from 'eslint-plugin-obsidianmd';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The directories of companion/. Each may import only those after it. */
const LAYERS = `cli service notifications mirror worker runs automation mcp linker providers tools agents extensions
  changes search access vault formats text process ontology engine store config`.split(/\s+/);

/** The store modules that a layer above `ontology` may import. They do not access the graph. */
const STORE_MODULES_BY_LAYER = { search: 'search-cache', service: 'store-file' };

function createLayerConfig(layer, index) {
  const higherLayers = [...LAYERS.slice(0, index), 'plugin'].join('|');
  const patterns = [{ regex: `^(\\.\\./)+(${higherLayers})/`, message: 'A layer may import only lower layers.' }];
  if (index < LAYERS.indexOf('ontology'))
    patterns.push({
      regex: `^(\\.\\./)+(engine|store)/(?!${STORE_MODULES_BY_LAYER[layer] ?? ''}$)`,
      message: 'Access the graph through ontology/.',
    });
  const paths = layer === 'store' ? [] : [{ name: 'better-sqlite3', message: 'Only store/ may contain SQL.' }];
  return { files: [`companion/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns, paths }] } };
}

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { files: ['**/*.{mjs,js}', 'test/**'], languageOptions: { globals: globals.node } },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':not(AwaitExpression) > CallExpression[callee.object.name="fc"][callee.property.name=/^(assert|sample)$/]',
          message:
            'fc.assert and fc.sample return promises. Without await, the test passes before the property is checked.',
        },
      ],
    },
  },
  {
    files: ['companion/**/*.ts', 'shared/**/*.ts', 'plugin/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  {
    files: ['plugin/**/*.ts'],
    extends: [obsidian.configs.recommended.filter(({ files }) => !String(files).includes('.json'))],
  },
  ...LAYERS.map(createLayerConfig),
  {
    files: ['shared/**', 'plugin/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:|/companion/', message: 'This code also runs on phones, which have no Node.' }] },
      ],
    },
  },
);
