/**
 * Entry point of `npm start`: sets up a vault, runs the companion and the linker, and prints instructions for approving
 * the proposal.
 */
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { FOLDERS } from '../../shared/paths';
import { createDefaultAccessPolicy } from '../access/private-list';
import { ReadFilter } from '../access/read-filter';
import { LINKER_PROVIDER } from '../agents/provider-configs';
import { readConfig } from '../config/config';
import { getDistPath } from '../config/dist-path';
import { Linker } from '../linker/linker';
import type { TypedNode } from '../ontology/typed-node';
import { getKey, getNotePath } from '../ontology/views/work-views';
import { setUpVault } from '../service/setup';
import { NoteIndex } from '../vault/note-index';
import { serveVault } from './handlers/serve';
import { CliSession } from './session';

function createSampleVault(): string {
  const tempDirectory = mkdtempSync(join(tmpdir(), 'errand-sample-'));
  cpSync(getDistPath('../docs/sample-vault'), join(tempDirectory, 'Allotment'), { recursive: true });
  // Keep the demo's config and store out of the user's application directories.
  process.env.ERRAND_HOME ??= join(tempDirectory, 'home');
  return join(tempDirectory, 'Allotment');
}

/**
 * Returns a pending linker proposal, or runs the linker on the most recently modified note with unlinked mentions.
 * Returns null if there is none.
 */
async function getOrCreateProposal(session: CliSession): Promise<TypedNode<'Proposal'> | null> {
  const { ontology, appPaths } = session;
  const pendingProposal = ontology.queryFirst('Proposal', { where: { state: 'pending', agent: LINKER_PROVIDER } });
  if (pendingProposal) return pendingProposal;
  const index = new NoteIndex(ontology, appPaths.vault);
  await index.refreshAsync();
  const access = createDefaultAccessPolicy(index, readConfig(appPaths).private);
  const [edits] = new Linker(new ReadFilter(ontology, index, access)).generateEdits([]);
  const subject = edits?.[0] && index.updatePath(edits[0].path);
  if (!subject) return null;
  const { id } = ontology.createNode('WorkItem', {
    agent: LINKER_PROVIDER,
    subject: subject.id,
    prompt: 'Link this note to the others.',
    run: true,
  });
  await session.waitUntil(() => ontology.requireNode(id).get('finished_at') ?? undefined);
  return ontology.get(ontology.requireNode(id).get('proposal'));
}

async function runDemo(session: CliSession): Promise<void> {
  const { ontology, appPaths } = session;
  const proposal = await getOrCreateProposal(session);
  if (!proposal)
    return session.printMessage(
      `\nThe linker found no unlinked mentions. To start a task, create a note in ${FOLDERS.work} with "agent: linker" and "run: true".`,
    );
  const waitForState = (...states: string[]): Promise<unknown> =>
    session.waitUntil(() => states.includes(ontology.requireNode(proposal.id).state) || undefined);
  const notePath = await session.waitUntil(() => getNotePath(ontology.requireNode(proposal.id)) ?? undefined);
  session.printMessage(`\nThe linker proposes: ${proposal.get('title')}. Nothing has changed yet.\n`);
  session.printMessage(
    `1. Open this note, in Obsidian (open ${appPaths.vault} as a vault) or in any editor:\n   ${join(appPaths.vault, notePath ?? '')}`,
  );
  session.printMessage(
    `2. Select the Approve checkbox at the end of the note, or set "approve: true", and save.\n\nCtrl+C stops the companion. The proposal key is ${getKey(proposal)}.`,
  );
  await waitForState('applied');
  session.printMessage('\nApplied. Check the Undo checkbox in the same note to revert the changes.');
  await waitForState('undone');
  session.printMessage('\nUndone. See the README to add Claude Code, Codex or a custom agent.');
}

const { vault } = new Command('npm start --')
  .option('--vault <dir>', 'vault directory (default: a temporary copy of the sample vault)')
  .parse()
  .opts<{ vault?: string }>();
const session = new CliSession({
  vault: vault === undefined ? createSampleVault() : resolve(process.env.INIT_CWD ?? '', vault),
});
try {
  setUpVault(session.appPaths.vault);
  session.finishCommand(
    await serveVault(session, {
      mirror: true,
      onReady: () => void runDemo(session).catch((error: unknown) => session.printMessage(String(error))),
    }),
  );
} catch (error) {
  session.finishCommand({ data: null, error });
}
process.exit();
