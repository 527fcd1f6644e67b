import { z } from 'zod';
import { ErrandError } from '../../../shared/error';
import type { ChangeDiff } from '../../../shared/notes/diff';
import type { AccessPolicy } from '../../access/access-policy';
import type { Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import type { NoteIndex } from '../../vault/note-index';
import type { PathResolver } from '../../vault/paths';
import type { VaultOverlay } from './vault-overlay';

/** A change command as an agent sends it. */
export interface ChangeCommand {
  readonly op: string;
}

/** One change that the user can select. A Change node stores it, and it is run again on approval. */
export interface ChangeStep extends ChangeCommand {
  /** The note's path as on disk. Undefined for a graph operation. */
  readonly path?: string;
  /** True if `path` belongs to a file that the agent may not read. Such a step is never applied. */
  readonly isBlocked?: boolean;
  /** True if an edit during the run invalidated the step. Such a step is never applied. */
  readonly isOutdated?: boolean;
}

export interface NoteChangeStep extends ChangeStep {
  readonly path: string;
}

/** The context in which a step runs, both when it is proposed and when it is applied. */
export interface OperationContext {
  readonly ontology: Ontology;
  readonly index: NoteIndex;
  readonly overlay: VaultOverlay;
  readonly pathResolver: PathResolver;
}

/** The context while an agent proposes changes. Errors thrown in it are returned to that agent. */
export interface ProposalContext extends OperationContext {
  readonly access: AccessPolicy;
  /** The WorkItem that produced the commands, or null. */
  readonly work: TypedNode<'WorkItem'> | null;
  /** Resolves `rawPath` to the note's path as on disk. Throws unless the agent may modify or create that note. */
  resolveWritablePath(rawPath: string): string;
}

interface BaseOperation<C extends ChangeCommand, S extends ChangeStep> {
  /** The operation's label in a proposal note. */
  readonly verb: string;
  /** The operation's name in a proposal's overview, if it differs from `verb`. */
  readonly label?: string;
  /** A one-sentence description for the model. */
  readonly description: string;
  readonly schema: z.ZodType<C>;
  /** Expands `command` into steps, each with the data needed to check its preconditions later. */
  expandCommand(command: C, context: ProposalContext): S[];
  /** Returns warnings about `command`. They are shown to the user with its first step, and never to the agent. */
  getWarnings?(command: C, context: ProposalContext): string[];
}

export interface NoteOperation<
  C extends ChangeCommand = ChangeCommand,
  S extends NoteChangeStep = NoteChangeStep,
> extends BaseOperation<C, S> {
  /** Applies `step` to the overlay. Throws a precondition error if it cannot be applied. */
  applyStep(step: S, context: OperationContext): void;
}

export interface GraphOperation<
  C extends ChangeCommand = ChangeCommand,
  S extends ChangeStep = ChangeStep,
> extends BaseOperation<C, S> {
  /** Returns the diff of `step`, which is empty if it changes nothing. Throws if a precondition fails. */
  formatDiff(step: S, context: OperationContext): ChangeDiff;
  /** Runs in the transaction that records the proposal as applied. */
  applyEffect(step: S, ontology: Ontology, change: TypedNode<'Change'>): void;
  /** Runs in the transaction that records the proposal as undone. */
  revertEffect?(step: S, ontology: Ontology, change: TypedNode<'Change'>): void;
}

export type Operation = NoteOperation | GraphOperation;

export const wellFormedString = z
  .string()
  .refine((text) => text.isWellFormed(), 'must be well-formed Unicode, but contains an unpaired surrogate');

/** The `expandCommand` implementation for a command that is a single step on `command.path`. */
export function expandToSingleStep<C extends NoteChangeStep>(command: C, context: ProposalContext): C[] {
  return [{ ...command, path: context.resolveWritablePath(command.path) }];
}

/** Creates the error for a step whose precondition does not hold for the current note or node. */
export function createPreconditionError(message: string): ErrandError {
  return new ErrandError('misfit', message);
}

/** Also used for a note that the agent may not read, so that the message does not reveal whether the note exists. */
export function createNoteNotFoundError(path: string): ErrandError {
  return createPreconditionError(`Note ${path} does not exist or is not accessible.`);
}

export function readExistingNote(overlay: VaultOverlay, path: string): string {
  const noteText = overlay.readFile(path);
  if (noteText === null) throw createNoteNotFoundError(path);
  return noteText;
}

/** Converts the line endings of `text` to CRLF or CR if `noteText` uses only that line ending. */
export function matchLineEndings(noteText: string, text: string): string {
  if (!noteText.includes('\r') || /(?<!\r)\n/.test(noteText)) return text;
  return text.replace(/\r?\n/g, noteText.includes('\n') ? '\r\n' : '\r');
}
