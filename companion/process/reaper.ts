/**
 * Entry point of the reaper, a helper process that reads a worker's process trees from stdin. When stdin closes, which
 * also happens if the worker receives SIGKILL, it terminates the remaining trees.
 */
import { createInterface } from 'node:readline';
import { killProcessTree, type ProcessTree } from './kill-tree';

const KILL_GRACE_MS = 500;

const trees = new Map<string, ProcessTree>();
for await (const line of createInterface({ input: process.stdin })) {
  const tree = JSON.parse(line) as ProcessTree & { gone?: true };
  if (tree.gone) trees.delete(tree.run);
  else trees.set(tree.run, tree);
}
await Promise.all([...trees.values()].map((tree) => killProcessTree(tree, KILL_GRACE_MS)));
