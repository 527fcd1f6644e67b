import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AccessPolicy } from '../../companion/access/access-policy';
import { ReadFilter } from '../../companion/access/read-filter';
import { Linker } from '../../companion/linker/linker';
import { NoteIndex } from '../../companion/vault/note-index';
import { FULL_ACCESS } from '../harness/mirror-fixture';
import { createTempDirectory, createTestOntology } from '../harness/test-ontology';

/** Returns a linker for a new vault that contains `files`. */
export function createLinker(files: Record<string, string>): Linker {
  const vault = realpathSync(createTempDirectory());
  for (const [path, text] of Object.entries({ '.obsidian/app.json': '{}', ...files })) {
    mkdirSync(dirname(join(vault, path)), { recursive: true });
    writeFileSync(join(vault, path), text);
  }
  const { ontology } = createTestOntology();
  const index = new NoteIndex(ontology, vault);
  index.refreshSync();
  return new Linker(new ReadFilter(ontology, index, new AccessPolicy(FULL_ACCESS)));
}

/** Returns `text` with the links that the linker proposes for it, as the note at `path` among `files`. */
export function proposeLinks(files: Record<string, string>, text: string, path = 'Source.md'): string {
  const [edits = []] = createLinker({ ...files, [path]: text }).generateEdits([path]);
  return edits.reduce((result, edit) => result.replace(edit.old, () => edit.new), text);
}
