import { posix } from 'node:path';
import type { AccessPolicy } from '../../access/access-policy';
import type { ReadFilter } from '../../access/read-filter';
import { extractNoteMetadata } from '../../formats/note-metadata';
import type { TypedNode } from '../../ontology/ontology';
import { isRecordId } from '../../ontology/views/work-views';
import { createPathError } from '../../vault/paths';
import { createNoteNotFoundError, type ProposalContext } from '../operations/operation';
import { createOperationContext } from './run-step';

/**
 * Returns the context in which an agent's commands run. With `isConcealed`, the files for which it returns true do not
 * exist in the context, so no result can depend on them.
 */
export function createProposalContext(
  { index, access }: ReadFilter,
  work: TypedNode<'WorkItem'> | null,
  isConcealed?: (path: string) => boolean,
): ProposalContext {
  const context = createOperationContext(index, isConcealed);
  const writablePaths = new Set<string>();
  const resolveWritablePath = (rawPath: string): string => {
    // This depends on the private list only, not on which files exist.
    if (access.isPrivateFolder(posix.dirname(rawPath.replace(/^\.\//, '')))) throw createNoteNotFoundError(rawPath);
    const path = context.pathResolver.resolveNote(rawPath);
    if (!writablePaths.has(path)) assertWriteAccess(path, context.overlay.readFile(path), access);
    writablePaths.add(path);
    return path;
  };
  return { ...context, access, work, resolveWritablePath };
}

function assertWriteAccess(path: string, text: string | null, access: AccessPolicy): void {
  const metadata = text === null ? undefined : extractNoteMetadata(text);
  if (metadata && !access.canRead(path, metadata)) throw createNoteNotFoundError(path);
  if (!access.canWrite(path, metadata)) throw createPathError(path, "is outside this agent's write permissions");
  if (metadata?.errandId && !isRecordId(metadata.errandId))
    throw createPathError(path, 'is a note that Errand generates, which agents cannot modify');
}
