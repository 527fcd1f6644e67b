import { isAbsolute, relative, sep } from 'node:path';
import { ErrandError } from '../../shared/error';
import { readLinkProperty } from '../../shared/markdown/wikilinks';
import type { TypedNode } from '../ontology/typed-node';
import type { NoteIndex } from './note-index';

/** Resolves `input`, a path, name or wikilink, to a Note node. Throws if it matches no file or several. */
export function resolveSubject(index: NoteIndex, input: string): TypedNode<'Note'> {
  const vaultPath = isAbsolute(input) && input.startsWith(index.vault + sep) ? relative(index.vault, input) : input;
  const target = readLinkProperty(vaultPath.replaceAll(sep, '/')) ?? '';
  const paths = index.locateOnDisk(target);
  if (paths.length > 1)
    throw new ErrandError(
      'ambiguous_subject',
      `"${target}" is ambiguous: it matches ${paths.slice(0, 5).join(' and ')}.`,
      'Include the folder in the path.',
    );
  const node = paths[0] === undefined ? null : index.updatePath(paths[0]);
  if (!node)
    throw new ErrandError(
      'no_subject',
      `Note or folder "${target}" was not found in the vault.`,
      'Check the spelling, or use the path relative to the vault root.',
    );
  return node;
}
