/**
 * Returns a path of the Node executable `execPath` that still exists after an upgrade. Homebrew and snap install each
 * version in its own directory, and delete it later.
 */
export function getStableNodePath(execPath: string = process.execPath): string {
  return execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/').replace(/^(\/snap\/node)\/\d+\//, '$1/current/');
}
