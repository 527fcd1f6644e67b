import * as fs from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { formatBase } from '../../shared/notes/base';
import { createTempDirectory } from '../harness/test-ontology';

test("Errand.base type-checks against Obsidian's declarations", () => {
  const declarationsPath = join(import.meta.dirname, '../../node_modules/obsidian/obsidian');
  const listTypeErrors = (base) => {
    const file = join(createTempDirectory(), 'base.ts');
    // Obsidian reads and writes a view's `sort` and `limit`, but its declarations omit them.
    const type = `Omit<BasesConfigFile, 'views'> & { views: (BasesConfigFileView & { sort?: BasesSortConfig[], limit?: number })[] }`;
    fs.writeFileSync(
      file,
      `import type { BasesConfigFile, BasesConfigFileView, BasesSortConfig } from ${JSON.stringify(declarationsPath)};
       export const base: ${type} = ${JSON.stringify(base)};`,
    );
    const program = ts.createProgram([file], { strict: true, types: [], lib: ['lib.es5.d.ts'] });
    return program
      .getSemanticDiagnostics(program.getSourceFile(file))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '));
  };
  const base = parse(formatBase());
  expect(listTypeErrors(base)).toEqual([]);
  expect(listTypeErrors({ ...base, views: [{ ...base.views[0], order: 'all' }] })).toHaveLength(1);
});
