import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AppPaths } from '../config/app-paths';
import type { TypedNode } from '../ontology/typed-node';

/**
 * Returns the path of the agent's empty working directory. It is the same for every run of a work item, because CLIs
 * bind a session to its directory. It is outside the shared temporary directory, because some CLIs load plugins from
 * any ancestor directory.
 */
export function getWorkingDirectory(appPaths: AppPaths, run: TypedNode<'AgentRun'>): string {
  return join(appPaths.dataDir, 'runs', String(run.get('work')), 'empty');
}

export function resetWorkingDirectory(workingDirectory: string): void {
  removeRunDirectory(workingDirectory);
  mkdirSync(workingDirectory, { recursive: true });
}

export function removeRunDirectory(workingDirectory: string): void {
  rmSync(join(workingDirectory, '..'), { recursive: true, force: true });
}

/**
 * Writes `content` (an object is serialized as JSON) to the parent of `workingDirectory`, which stays empty. Returns
 * the file path.
 */
export function writeRunFile(
  { workingDirectory }: { workingDirectory: string },
  name: string,
  content: string | object,
): string {
  const file = join(workingDirectory, '..', name);
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
  return file;
}
