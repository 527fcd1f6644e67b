/**
 * Entry point of the built-in `linker` provider. It uses the `command` provider protocol and the same access policy as
 * any agent.
 */
import { json } from 'node:stream/consumers';
import { formatError } from '../../shared/error';
import { getNoteTitle } from '../../shared/paths';
import { formatCount } from '../../shared/pluralize';
import { ReadFilter } from '../access/read-filter';
import { loadRunContext } from '../agents/run-context';
import { initializeAppPaths } from '../config/app-paths';
import { Ontology } from '../ontology/ontology';
import { throwNotFound } from '../ontology/views/work-views';
import type { ProviderRequest } from '../providers/command-protocol';
import { NoteIndex } from '../vault/note-index';
import type { LinkEdit } from './link-edits';
import { Linker } from './linker';

async function runLinker({ vault, run, subjects }: ProviderRequest): Promise<void> {
  const appPaths = initializeAppPaths(vault);
  const ontology = new Ontology(appPaths.storeFile, { actor: 'linker' });
  const { access } = loadRunContext(
    ontology,
    appPaths,
    ontology.findByKey('AgentRun', run) ?? throwNotFound('run', run, 'errand work list'),
    process.cwd(),
  );
  const index = new NoteIndex(ontology, vault);
  const scopeLabel = subjects.length > 1 ? 'the batch' : getNoteTitle(subjects[0] ?? 'the vault');
  console.log(`Searching for unlinked mentions in ${scopeLabel}.`);
  await index.refreshAsync();

  const linker = new Linker(new ReadFilter(ontology, index, access));
  const editsByNote: LinkEdit[][] = [];
  for (const edits of linker.generateEdits(subjects)) {
    console.log(`${edits[0]?.path}: ${formatCount(edits.length, 'link')}`);
    editsByNote.push(edits);
  }
  const { reachedLimit } = linker;
  const commands = editsByNote.flat();
  const title =
    commands.length === 0
      ? `No ${reachedLimit ? 'links proposed' : 'unlinked mentions'} in ${scopeLabel}`
      : `Add ${formatCount(commands.length, 'link')} to ${editsByNote.length > 1 ? `${formatCount(editsByNote.length, 'note')} in ` : ''}${scopeLabel}`;
  const summary = reachedLimit
    ? `${title}\n\nSome links were left out, because of the limit of ${reachedLimit} per proposal. Apply this proposal, then run the linker again.`
    : title;
  console.log(JSON.stringify({ type: 'result', summary, commands }));
  ontology.close();
}

try {
  await runLinker((await json(process.stdin)) as ProviderRequest);
} catch (error) {
  console.error(formatError(error));
  process.exitCode = 1;
}
