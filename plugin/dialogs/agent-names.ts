import { FOLDERS, isInFolder, normalizeName } from '../../shared/paths';
import type { PluginContext } from '../state/plugin-context';

/** The built-in agent. It requires no model, so it is available on every companion. */
export const LINKER_AGENT = 'linker';

export function listAgentNames({ app, noteCache }: PluginContext): string[] {
  const notes = app.vault.getMarkdownFiles().filter(({ path }) => isInFolder(path, FOLDERS.agents));
  const names = [LINKER_AGENT, ...noteCache.companionStatus.agents, ...notes.map(({ basename }) => basename)];
  return [...new Map(names.map((name) => [normalizeName(name), name])).values()].sort((a, b) => a.localeCompare(b));
}
