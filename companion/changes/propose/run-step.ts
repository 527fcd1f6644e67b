import { ErrandError } from '../../../shared/error';
import { LIMITS } from '../../../shared/limits';
import { parseProperties, splitNote } from '../../../shared/markdown/frontmatter';
import type { FileChange } from '../../vault/file-change';
import type { NoteIndex } from '../../vault/note-index';
import { createPathError, PathResolver } from '../../vault/paths';
import {
  createPreconditionError,
  type NoteChangeStep,
  type NoteOperation,
  type OperationContext,
} from '../operations/operation';
import { VaultOverlay } from '../operations/vault-overlay';

export const BLOCKED_STEP_MESSAGE = 'Its path belongs to a note that the agent may not read.';
export const OUTDATED_STEP_MESSAGE = 'Its note was changed while the agent was running.';

/** Files for which `isConcealed` returns true do not exist in the returned context. */
export function createOperationContext(index: NoteIndex, isConcealed?: (path: string) => boolean): OperationContext {
  return {
    ontology: index.ontology,
    index,
    overlay: new VaultOverlay(index, isConcealed),
    pathResolver: new PathResolver(index.vault, isConcealed),
  };
}

/**
 * Runs `step` on the overlay and validates the resulting file changes. The first change returned is for `step.path`.
 */
export function runStep(operation: NoteOperation, step: NoteChangeStep, context: OperationContext): FileChange[] {
  if (step.isBlocked) throw createPreconditionError(BLOCKED_STEP_MESSAGE);
  if (step.isOutdated) throw createPreconditionError(OUTDATED_STEP_MESSAGE);
  const fileChanges = context.overlay.trackChanges(() => operation.applyStep(step, context));
  for (const fileChange of fileChanges) {
    try {
      validateFileChange(fileChange);
    } catch (error) {
      // Do not report the other note's error, because the agent may not be permitted to know that the note exists.
      throw fileChange === fileChanges[0]
        ? error
        : createPreconditionError(`A link to ${step.path} cannot be updated to the new name. Choose a different name.`);
    }
  }
  return fileChanges;
}

function validateFileChange({ path, before, after }: FileChange): void {
  if (after === null) return;
  if (after.length * 3 > LIMITS.noteBytes && Buffer.byteLength(after) > LIMITS.noteBytes)
    throw createPathError(path, `would exceed the maximum note size of ${LIMITS.noteBytes >> 20} MB`);
  const [beforeYaml, afterYaml] = [splitNote(before ?? '').yaml, splitNote(after).yaml];
  if (beforeYaml === afterYaml) return;
  const [beforeProperties, afterProperties] = [
    serializeErrandProperties(beforeYaml),
    serializeErrandProperties(afterYaml),
  ];
  if (afterProperties.error && !beforeProperties.error)
    throw new ErrandError(
      'misfit',
      `The change would make the frontmatter of ${path} invalid. ${afterProperties.error}`,
    );
  if (beforeProperties.serialized !== afterProperties.serialized)
    throw createPathError(path, 'cannot have its errand_ properties modified, because they are reserved for Errand');
}

function serializeErrandProperties(yaml: string): { serialized: string; error?: string } {
  try {
    return {
      serialized: Object.entries(parseProperties(yaml))
        .filter(([key]) => /^errand_/i.test(key))
        .map((entry) => JSON.stringify(entry))
        .join(),
    };
  } catch (error) {
    return { serialized: yaml.match(/errand_.*/gi)?.join() ?? '', error: error instanceof Error ? error.message : '' };
  }
}
