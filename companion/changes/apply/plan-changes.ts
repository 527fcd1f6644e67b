import { ErrandError, formatError } from '../../../shared/error';
import type { ConflictEntry } from '../../../shared/notes/conflict';
import { formatDiff, type ChangeDiff } from '../../../shared/notes/diff';
import type { TypedNode } from '../../ontology/typed-node';
import { getOperation } from '../operations';
import type { OperationContext } from '../operations/operation';
import { getChangeDiff, getCurrentPath, parseStep } from '../propose/proposal-store';
import { runStep } from '../propose/run-step';

const EXCERPT_CONTEXT_LINES = 3;

/** Runs every change on an overlay of the current notes, before any file is written. Returns the changes that fail. */
export function planChanges(
  context: OperationContext,
  changes: readonly TypedNode<'Change'>[],
): { failedChangeNumbers: number[]; conflictEntries: ConflictEntry[] } {
  const { ontology, overlay, pathResolver } = context;
  const failedChangeNumbers: number[] = [];
  const conflictEntries: ConflictEntry[] = [];
  for (const change of changes) {
    const path = getCurrentPath(ontology, change);
    let before: string | null = null;
    try {
      const step = parseStep(change);
      const operation = getOperation(step.op);
      if ('applyEffect' in operation) {
        operation.formatDiff(step, context);
        continue;
      }
      before = overlay.readFile(pathResolver.resolveNote(path));
      runStep(operation, { ...step, path: pathResolver.resolveNote(path) }, context);
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      const diff = getChangeDiff(change);
      failedChangeNumbers.push(change.get('number'));
      conflictEntries.push({
        path: path || null,
        reason: `Change ${failedChangeNumbers.at(-1)}: ${formatError(error)}`,
        mine: before && extractExcerpt(before, change.get('line') ?? 1, diff),
        theirs: diff,
      });
    }
  }
  return { failedChangeNumbers, conflictEntries };
}

/** Returns the lines of `noteText` around the first hunk of `diff`. */
function extractExcerpt(noteText: string, lineNumber: number, diff: ChangeDiff): string {
  const lines = noteText.split(/\r?\n/, lineNumber + EXCERPT_CONTEXT_LINES + formatDiff(diff).split('\n').length);
  return lines
    .slice(Math.max(0, Math.min(lineNumber, lines.length) - 1 - EXCERPT_CONTEXT_LINES))
    .join('\n')
    .trim();
}
