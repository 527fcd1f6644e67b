import { ErrandError, formatError, getErrorCode } from '../../../shared/error';
import { LIMITS } from '../../../shared/limits';
import { formatDiff, type ChangeDiff } from '../../../shared/notes/diff';
import type { AccessPolicy } from '../../access/access-policy';
import { ReadFilter } from '../../access/read-filter';
import { formatZodIssues } from '../../config/config';
import type { TypedNode } from '../../ontology/typed-node';
import type { NoteIndex } from '../../vault/note-index';
import { OPERATIONS } from '../operations';
import type { ChangeCommand, ChangeStep, Operation, ProposalContext } from '../operations/operation';
import { findAddedActiveContent } from './active-content';
import { diffFiles } from './compute-diff';
import { diffCommand, isChangedSince, listCommandPaths } from './outdated-commands';
import { createProposalContext } from './proposal-context';
import { BLOCKED_STEP_MESSAGE, OUTDATED_STEP_MESSAGE, runStep } from './run-step';

/**
 * A step that was validated against the vault and is ready for review. Show `diff` and `warnings` only to the user:
 * they can quote notes that the agent may not read.
 */
export interface PreparedChange {
  readonly step: ChangeStep;
  readonly diff: ChangeDiff;
  /** True if the step adds content that would execute or load a resource. */
  readonly active: boolean;
  readonly warnings: string[];
}

/** The changes that one command expands to. */
interface ExpandedCommand {
  readonly operation: Operation;
  readonly command: ChangeCommand;
  readonly changes: PreparedChange[];
}

/**
 * Validates `commands` in order, each against the result of the preceding ones. Omits steps that change nothing.
 * Validation runs on the vault without the files that `access` hides, so that neither an error nor the number of
 * changes reveals one. If it met such a file, the diffs are computed again on the whole vault.
 * A command whose precondition fails on a note that changed after `startedAt` becomes a change that opens a Conflict.
 */
export function prepareChanges(
  commands: readonly unknown[],
  access: AccessPolicy,
  index: NoteIndex,
  work: TypedNode<'WorkItem'> | null = null,
  startedAt: number | null = null,
): PreparedChange[] {
  assertCountWithinLimit(commands.length, 'commands');
  const readFilter = new ReadFilter(index.ontology, index, access);
  const concealmentByPath = new Map<string, boolean>();
  const isConcealed = (path: string): boolean =>
    concealmentByPath.getOrInsertComputed(path, () => readFilter.isConcealed(path));
  const isChanged = (path: string): boolean => startedAt !== null && isChangedSince(readFilter, path, startedAt);
  const expandedCommands = expandCommands(commands, createProposalContext(readFilter, work, isConcealed), isChanged);
  if (!concealmentByPath.values().some(Boolean)) return expandedCommands.flatMap(({ changes }) => changes);

  const context = createProposalContext(readFilter, work);
  return expandedCommands.flatMap(({ operation, command, changes }) => {
    const warnings = changes.length > 0 ? getWarningsIfValid(operation, command, context) : [];
    const actualChanges = changes.map((change) => prepareOnWholeVault(operation, change, context, isConcealed));
    actualChanges[0]?.warnings.push(...warnings);
    return actualChanges;
  });
}

function expandCommands(
  commands: readonly unknown[],
  context: ProposalContext,
  isChanged: (path: string) => boolean,
): ExpandedCommand[] {
  const outdatedPaths = new Set<string>();
  let stepCount = 0;
  let totalDiffLength = 0;
  return commands.map((rawCommand, commandIndex) => {
    try {
      const { operation, command } = parseCommand(rawCommand);
      let changes: PreparedChange[];
      try {
        const steps = operation.expandCommand(command, context);
        assertCountWithinLimit((stepCount += steps.length), 'changes');
        const warnings = operation.getWarnings?.(command, context) ?? [];
        changes = steps.map((step) => prepareStep(operation, step, context)).filter(({ diff }) => diff.length > 0);
        changes[0]?.warnings.push(...warnings);
      } catch (error) {
        if (getErrorCode(error) !== 'misfit' || 'applyEffect' in operation) throw error;
        const paths = listCommandPaths(command).map((path) => context.resolveWritablePath(path));
        if (!paths.some((path) => outdatedPaths.has(path) || isChanged(path))) throw error;
        for (const path of paths) outdatedPaths.add(path); // Later commands may depend on this one.
        const step = { ...command, path: paths[0] ?? '', isOutdated: true };
        changes = [
          { step, diff: diffCommand(command), active: false, warnings: formatFailureWarnings(OUTDATED_STEP_MESSAGE) },
        ];
      }
      for (const { diff } of changes) totalDiffLength += formatDiff(diff).length;
      if (totalDiffLength > LIMITS.proposalLength)
        throw new Error(
          `The total diff length of ${totalDiffLength} characters exceeds the maximum of ${LIMITS.proposalLength} per proposal. Split the changes into several proposals.`,
        );
      return { operation, command, changes };
    } catch (error) {
      throw new ErrandError('bad_result', `Command ${commandIndex + 1}: ${formatError(error)}`);
    }
  });
}

/** Returns the actual effect of `change`. If it cannot be applied, only the user is told, by a warning. */
function prepareOnWholeVault(
  operation: Operation,
  change: PreparedChange,
  context: ProposalContext,
  isConcealed: (path: string) => boolean,
): PreparedChange {
  const { step } = change;
  if ('applyEffect' in operation || step.isOutdated) return change;
  try {
    if (isConcealed(context.pathResolver.resolveNote(step.path ?? '')))
      return { ...change, step: { ...step, isBlocked: true }, warnings: formatFailureWarnings(BLOCKED_STEP_MESSAGE) };
    const actualChange = prepareStep(operation, step, context);
    return actualChange.diff.length > 0 ? actualChange : { ...actualChange, diff: change.diff };
  } catch (error) {
    if (!(error instanceof ErrandError)) throw error;
    return { ...change, warnings: formatFailureWarnings(formatError(error)) };
  }
}

function formatFailureWarnings(reason: string): string[] {
  return [`This change cannot be applied. ${reason}`];
}

function getWarningsIfValid(operation: Operation, command: ChangeCommand, context: ProposalContext): string[] {
  try {
    return operation.getWarnings?.(command, context) ?? [];
  } catch (error) {
    if (error instanceof ErrandError) return []; // `prepareOnWholeVault` reports the same error for the step.
    throw error;
  }
}

function prepareStep(operation: Operation, step: ChangeStep, context: ProposalContext): PreparedChange {
  if ('applyEffect' in operation)
    return { step, diff: operation.formatDiff(step, context), active: false, warnings: [] };
  const fileChanges = runStep(operation, { ...step, path: step.path ?? '' }, context);
  const activeContentKinds = [...new Set(fileChanges.flatMap(findAddedActiveContent))];
  const warnings = activeContentKinds.map((kind) => `This change contains ${kind}.`);
  return { step, diff: diffFiles(fileChanges), active: activeContentKinds.length > 0, warnings };
}

function assertCountWithinLimit(count: number, itemName: string): void {
  if (count > LIMITS.commandsPerProposal)
    throw new ErrandError(
      'bad_result',
      `The proposal has ${count} ${itemName}; the maximum is ${LIMITS.commandsPerProposal}.`,
      'Split the changes into several proposals.',
    );
}

function parseCommand(rawCommand: unknown): { operation: Operation; command: ChangeCommand } {
  const op = typeof rawCommand === 'object' && rawCommand !== null && 'op' in rawCommand ? rawCommand.op : undefined;
  const operation = typeof op === 'string' ? OPERATIONS.get(op) : undefined;
  if (!operation)
    throw new Error(
      `"op" must be one of ${[...OPERATIONS.keys()].join(', ')}; got ${JSON.stringify(op)?.slice(0, 40) ?? 'no value'}.`,
    );
  const parsed = operation.schema.safeParse(rawCommand);
  if (!parsed.success) throw new Error(`${formatZodIssues(parsed.error)}.`);
  return { operation, command: parsed.data };
}
