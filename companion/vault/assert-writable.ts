import { accessSync, closeSync, constants, existsSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileChange } from './file-change';

/** Throws the error that writing `change` would throw if its file or its folders are read-only or locked. */
export function assertWritable(vault: string, { path, from, before, after }: FileChange): void {
  const [source, destination] = [join(vault, from ?? path), join(vault, path)];
  if (before !== null && after !== null && before !== after) closeSync(openSync(source, 'r+'));
  if (!from && before !== null && after !== null) return;
  for (const file of [source, destination]) accessSync(findExistingParent(file), constants.W_OK);
}

function findExistingParent(file: string): string {
  const parent = dirname(file);
  return existsSync(parent) || parent === file ? parent : findExistingParent(parent);
}
