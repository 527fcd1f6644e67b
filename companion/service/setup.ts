import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_FILE, formatBase } from '../../shared/notes/base';
import { FOLDERS } from '../../shared/paths';
import type { AppPaths } from '../config/app-paths';
import { readConfig } from '../config/config';
import { getDistPath } from '../config/dist-path';
import type { Ontology } from '../ontology/ontology';
import { createFile } from '../vault/files';
import { PLUGIN_SUBFOLDER, readObsidianSettings } from '../vault/obsidian-settings';
import { buildExampleAgents } from './example-agents';

export function ensureFolders(vault: string): void {
  for (const folder of Object.values(FOLDERS)) mkdirSync(join(vault, folder), { recursive: true });
}

/**
 * Creates Errand's folders in `vault`, installs the plugin and returns the plugin's folder. Idempotent: it overwrites
 * only the plugin's code.
 */
export function setUpVault(vault: string): string {
  ensureFolders(vault);
  createFile(vault, BASE_FILE, formatBase());
  const pluginFolder = `${readObsidianSettings(vault).configFolder}/${PLUGIN_SUBFOLDER}`;
  cpSync(getDistPath('plugin'), join(vault, pluginFolder), { recursive: true });
  return pluginFolder;
}

/** Writes the example agent notes once per store, so that notes deleted by the user are not recreated. */
export function writeExampleAgents(ontology: Ontology, appPaths: AppPaths): void {
  if (ontology.findByKey('SetUp', 'examples')) return;
  const [provider = 'claude'] = Object.entries(readConfig(appPaths).providers).flatMap(([name, { kind }]) =>
    kind === 'command' || kind === 'blob' ? [] : name,
  );
  for (const [name, text] of buildExampleAgents(provider))
    createFile(appPaths.vault, `${FOLDERS.agents}/${name}.md`, text);
  ontology.createNode('SetUp', { step: 'examples' });
}
