import { ErrandError } from '../../shared/error';
import { readLinkProperty } from '../../shared/markdown/wikilinks';
import { isMarkdown } from '../../shared/paths';
import { PathResolver } from '../vault/paths';
import { ReadFilter, type ReadableNote } from './read-filter';

export type { ReadableNote };

/**
 * The vault filtered by one agent's access policy. All tools read through it, and it treats unreadable files as
 * nonexistent.
 */
export class AgentVaultView extends ReadFilter {
  /**
   * Resolves `rawPath` (a path, name or wikilink) to the path of a readable file. Throws `not_found` if there is none.
   */
  requirePath(rawPath: string): string {
    const target = readLinkProperty(rawPath) ?? '';
    const pathResolver = new PathResolver(this.index.vault);
    const exactPaths = [target, `${target}.md`].flatMap((path) => {
      try {
        return pathResolver.resolvePath(path);
      } catch {
        return []; // Discard the error, which could reveal the contents of a private folder.
      }
    });
    const candidatePaths = [...exactPaths, ...this.index.resolveTarget(target)];
    const readablePath = candidatePaths.find((path) => this.getReadableFileNode(path));
    if (readablePath !== undefined) return readablePath;
    for (const path of candidatePaths) this.assertDecodable(path);
    return throwFileNotFound(rawPath);
  }

  requireNote(rawPath: string): ReadableNote {
    const path = this.requirePath(rawPath);
    if (!isMarkdown(path))
      throw new ErrandError('not_a_note', `${path} is not a Markdown note.`, 'Use read_attachment.');
    return this.getReadableNote(path) ?? throwFileNotFound(rawPath);
  }

  /** Returns the readable file that the link `target` resolves to from `sourcePath`, or undefined. */
  resolveLink(target: string, sourcePath: string): string | undefined {
    return this.index.resolveTarget(target, sourcePath).find((path) => this.getReadableFileNode(path));
  }

  /** Returns the indexed files of `kind`, sorted by path. The caller must apply the read filter to each. */
  listCandidates(kind: 'note' | 'attachment'): { path: string; modified: number }[] {
    return this.ontology
      .queryColumns('Note', ['path', 'modified', 'missing'], { where: { kind } })
      .flatMap(([, path, modified, missing]) => (missing ? [] : { path: path, modified: Number(modified) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  getBacklinks(path: string): string[] {
    return this.findReferringNotes(path, 'links')
      .filter((node) => !node.get('missing'))
      .map((node) => node.get('path'))
      .filter((source) => this.getReadableFileNode(source));
  }
}

function throwFileNotFound(rawPath: string): never {
  throw new ErrandError(
    'not_found',
    `File ${JSON.stringify(rawPath.slice(0, 200))} does not exist or is not readable.`,
    'Use a path relative to the vault root, as returned by list_notes and search_notes.',
  );
}
