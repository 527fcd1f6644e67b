/** Handles commands that were invalidated by an edit that the user made while the agent was running. */
import { posix } from 'node:path';
import type { ChangeDiff } from '../../../shared/notes/diff';
import type { ReadFilter } from '../../access/read-filter';
import { statPath } from '../../vault/files';
import type { ChangeCommand } from '../operations/operation';
import { diffTexts } from './compute-diff';

/**
 * Returns true if the note at `path` was created, modified, moved or deleted at or after `time`. It is false for a note
 * that the agent may not read, so that such a note is indistinguishable from one that never existed.
 */
export function isChangedSince(readFilter: ReadFilter, path: string, time: number): boolean {
  const { ontology, vault } = readFilter.index;
  const stat = statPath(vault, path);
  if (stat) return Math.max(stat.mtimeMs, stat.ctimeMs) >= time && !readFilter.isConcealed(path);
  const node = ontology.findByKey('Note', path) ?? ontology.queryFirst('Note', { where: { former_paths: path } });
  let folder = posix.dirname(path);
  while (folder !== '.' && !statPath(vault, folder)) folder = posix.dirname(folder);
  return node !== null && readFilter.canReadFile(node) && (statPath(vault, folder)?.mtimeMs ?? 0) >= time;
}

/** Returns the note that `command` changes, followed by its destination. It is empty for a vault-wide command. */
export function listCommandPaths(command: ChangeCommand): string[] {
  if (!('path' in command)) return [];
  return [command.path, 'to' in command ? command.to : null].filter((path) => typeof path === 'string');
}

/** Returns what `command` was to do, from its own fields, because the text that it was written for is gone. */
export function diffCommand(command: ChangeCommand): ChangeDiff {
  const fields = new Map<string, unknown>(Object.entries(command));
  const [removed, added] = [fields.get('old') ?? '', fields.get('new') ?? fields.get('content') ?? fields.get('text')];
  const hunks =
    typeof removed === 'string' && typeof added === 'string'
      ? diffTexts(removed, added)
      : diffTexts('', JSON.stringify(command));
  return hunks.map(({ blocks }) => ({ header: 'as proposed', blocks }));
}
