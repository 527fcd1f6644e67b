import { createInterface } from 'node:readline';
import { findProviderName } from '../../agents/provider-configs';
import { syncAgents } from '../../agents/sync-agents';
import { readConfig } from '../../config/config';
import { detectInstalledProviders } from '../../providers/detect-installed';
import { setUpVault, writeExampleAgents } from '../../service/setup';
import type { CliSession, CommandResult } from '../session';
import { updateConfigWithLock } from '../update-config';
import { addPrivateEntry } from './private';

export async function initializeVault(session: CliSession): Promise<CommandResult> {
  await promptForPrivateList(session);
  const { ontology, appPaths } = session;
  const pluginFolder = setUpVault(appPaths.vault);
  const previousConfig = readConfig(appPaths);
  const newProviders = detectInstalledProviders().filter(
    ([name]) => findProviderName(Object.keys(previousConfig.providers), name) === undefined,
  );
  if (newProviders.length > 0)
    updateConfigWithLock(ontology, appPaths, ({ providers }) =>
      Object.assign(providers, Object.fromEntries(newProviders)),
    );
  writeExampleAgents(ontology, appPaths);
  syncAgents(ontology, appPaths);
  const agents = ontology.listEnabledAgents();
  const lines = [
    `Errand is set up in ${appPaths.vault}.`,
    `The plugin is installed in ${pluginFolder}.`,
    ...newProviders.map(([name, { command }]) => `Found ${name} at ${command.join(' ')}.`),
    `Agents: ${agents.join(', ')}. Errand/Agents contains example standing agents, which are disabled.`,
    previousConfig.private.length > 0
      ? `Private: ${previousConfig.private.join(', ')}.`
      : "The private list is empty: agents may read every note. Add entries with errand private add FOLDER, or '#tag'.",
    'Next: run errand serve, and enable Errand in Obsidian under Settings, Community plugins.',
  ];
  return {
    data: {
      vault: appPaths.vault,
      plugin: pluginFolder,
      config: appPaths.configFile,
      store: appPaths.storeFile,
      agents,
    },
    text: lines.join('\n'),
  };
}

/** Prompts for private entries if the private list is empty, the terminal is interactive and --json is not set. */
async function promptForPrivateList(session: CliSession): Promise<void> {
  if (
    session.isJson ||
    !process.stdin.isTTY ||
    !process.stdout.isTTY ||
    readConfig(session.appPaths).private.length > 0
  )
    return;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  session.printMessage(
    'An agent sends the notes that it reads to its model. You can exclude folders and #tags from all agents.',
  );
  try {
    const answer = await new Promise<string>((resolve) => {
      terminal.on('SIGINT', () => process.exit(130)).on('close', () => resolve(''));
      terminal.question('Private entries (for example: Journal, #health), or Enter for none: ', resolve);
    });
    for (const entry of answer.split(','))
      if (entry.trim()) session.printMessage((await addPrivateEntry(session, entry)).text ?? '');
  } finally {
    terminal.close();
  }
}
