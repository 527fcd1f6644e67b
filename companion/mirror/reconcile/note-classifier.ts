import type { Stats } from 'node:fs';
import { ErrandError, formatError } from '../../../shared/error';
import { getProperty, hasMisplacedFrontmatter } from '../../../shared/markdown/frontmatter';
import {
  DELIMITER_ERROR,
  hasMalformedFrontmatter,
  hasPropertyInBody,
} from '../../../shared/markdown/frontmatter-errors';
import { readCheckbox, readTaskLine } from '../../../shared/notes/controls';
import { FOLDERS, getNoteTitle, isInFolder, ROOT } from '../../../shared/paths';
import { extractNoteMetadata } from '../../formats/note-metadata';
import { MIRROR, type GraphNode, type NodeType, type Ontology } from '../../ontology/ontology';
import { isConflictCopy } from '../../vault/copy-names';
import { readNote, statPath } from '../../vault/files';
import { getCodec, TRANSCRIPT } from '../codecs';
import { parseNote, type ParsedNote } from '../codecs/parsed-note';
import { READ_DEBOUNCE_MS } from '../storage/read-debounce';
import { findCopiedNode, findCopySource } from './copy-source';
import type { NoteBindings } from './note-bindings';
import type { RecordImporter } from './record-import';
import { getLatestRevisionNumber } from './revisions';
import { getWorkIntent, importWorkNote, isPossiblyTruncated } from './work-import';

/**
 * An invalid note may be partially saved or still being typed, so it is reported only after being unmodified for this
 * long.
 */
const INVALID_NOTE_DEBOUNCE_MS = 2000;
/**
 * Writing to a note while the user types can lose their input, so a draft is imported only after being unmodified for
 * this long.
 */
const DRAFT_DEBOUNCE_MS = 5000;

/**
 * A new note has no end marker that shows it is complete, so one that ends in mid-line must be unmodified for this
 * long.
 */
const TRUNCATED_NOTE_DEBOUNCE_MS = 1000;

const UNKNOWN_ID_MESSAGE =
  'This note is ignored: its errand_id is not in the store. To run it as new work, delete errand_id and check run.';

export const CONFLICT_COPY_MESSAGE =
  'This note is ignored: it is a sync conflict copy that could not be imported completely. Copy any text that you need from it, then delete it.';

export type Classification =
  /** The file may be incomplete, so it must be read again after `delayMs`. */
  | { readonly kind: 'deferred'; readonly delayMs: number }
  /** The file is not the note of any node. `hasStaleProblem` is true if it still shows a problem that is fixed. */
  | { readonly kind: 'unmanaged'; readonly hasStaleProblem?: boolean }
  /** The file's controls have no effect. `isWritable` is true if `problem` may be written into it. */
  | { readonly kind: 'ignored'; readonly problem: string; readonly isWritable: boolean }
  /** The file is a sync conflict copy of the note of `node`. */
  | { readonly kind: 'copy'; readonly node: GraphNode; readonly note: ParsedNote }
  | { readonly kind: 'bound'; readonly node: GraphNode; readonly note: ParsedNote; readonly stat: Stats };

/** One read of a file, with the bindings of its path at that time. */
interface FileSnapshot {
  readonly path: string;
  readonly stat: Stats;
  readonly ageMs: number;
  readonly boundNode: GraphNode | null;
  readonly recordType: NodeType | undefined;
}

const UNMANAGED: Classification = { kind: 'unmanaged' };

/** Decides which node a file belongs to, and updates the binding. A new work note or record note gets a new node. */
export class NoteClassifier {
  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly bindings: NoteBindings,
    private readonly recordImporter: RecordImporter,
  ) {}

  /** Returns true if a file at `path` may belong to a node even without an `errand_id`. */
  isManagedPath(path: string): boolean {
    return (
      isInFolder(path, ROOT) || Boolean(this.bindings.findNodeByPath(path) ?? this.recordImporter.findTypeByPath(path))
    );
  }

  classifyFile(path: string): Classification {
    const stat = statPath(this.vault, path);
    const text = stat?.isFile() ? readNote(this.vault, path) : null;
    if (!stat || text === null) return { kind: 'deferred', delayMs: READ_DEBOUNCE_MS };
    const file: FileSnapshot = {
      path,
      stat,
      ageMs: Math.abs(Date.now() - stat.mtimeMs),
      boundNode: this.bindings.findNodeByPath(path),
      recordType: this.recordImporter.findTypeByPath(path),
    };

    let note: ParsedNote;
    try {
      note = parseNote(text);
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return ignoreFile(file, `${formatError(error)} This note is ignored until the error is fixed.`);
    }
    if (getProperty(note.properties, 'errand_kind') === TRANSCRIPT) return this.rebindTranscript(path, note);
    const structureError = findStructureError(note, path);
    if (structureError !== null)
      return ignoreFile(file, `${structureError} This note is ignored until the error is fixed.`);

    const intent = isInFolder(path, FOLDERS.work) ? getWorkIntent(note) : null;
    if (note.id === null && intent === null && !file.recordType) return this.classifyPlainNote(file, note);
    const copiedNode = file.boundNode
      ? null
      : findCopiedNode(this.ontology, this.bindings, { vault: this.vault, path, note, savedAt: stat.mtimeMs });
    if (copiedNode && (note.id === null || this.isComplete(copiedNode, note)))
      return { kind: 'copy', node: copiedNode, note };
    if (isConflictCopy(path) && !file.boundNode) return ignoreFile(file, CONFLICT_COPY_MESSAGE);
    if (note.id !== null) return this.classifyNodeNote(file, note, this.bindings.findNodeById(note.id));
    return file.recordType
      ? this.classifyNewRecord(file, note, file.recordType)
      : this.classifyNewWork(file, note, intent === 'draft');
  }

  /** Classifies a note that has no `errand_id` and requests nothing. */
  private classifyPlainNote(file: FileSnapshot, { properties, body }: ParsedNote): Classification {
    // A generated note without an id keeps its problem, because its controls still have no effect.
    const hasStaleProblem = body.regions.problem !== undefined && getProperty(properties, 'errand_kind') === undefined;
    const deferral = deferFile(file, file.boundNode || hasStaleProblem ? INVALID_NOTE_DEBOUNCE_MS : 0);
    if (deferral) return deferral;
    this.releasePath(file);
    return { kind: 'unmanaged', hasStaleProblem };
  }

  private classifyNewRecord(file: FileSnapshot, note: ParsedNote, recordType: NodeType): Classification {
    // Obsidian names a new note "Untitled" until the user renames it.
    if (/^Untitled( \d+)?$/.test(getNoteTitle(file.path)) && Object.keys(note.properties).length === 0)
      return UNMANAGED;
    const deferral = deferFile(file, INVALID_NOTE_DEBOUNCE_MS);
    if (deferral) return deferral;
    try {
      this.recordImporter.importRecord(recordType, file.path, note);
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return ignoreFile(file, formatError(error));
    }
    return this.classifyNodeNote(file, note, this.bindings.findNodeByPath(file.path));
  }

  private classifyNewWork(file: FileSnapshot, note: ParsedNote, isDraft: boolean): Classification {
    const deferral = deferFile(
      file,
      isDraft ? DRAFT_DEBOUNCE_MS : isPossiblyTruncated(note) ? TRUNCATED_NOTE_DEBOUNCE_MS : 0,
    );
    if (deferral) return deferral;
    const ignoreCopy = (originalPath: string): Classification =>
      ignoreFile(
        file,
        `This note is ignored: it appears to be a sync copy of ${originalPath}. To run it as separate work, rename it.`,
      );
    const siblingPath = file.boundNode ? null : findCopySource(this.vault, file.path, note);
    if (siblingPath !== null) return ignoreCopy(siblingPath);
    const work = importWorkNote(this.ontology, this.bindings, file.path, note, file.stat.mtimeMs);
    const workPath = work.get(MIRROR.note);
    // The note was moved, and a late copy of its request arrived at the old path.
    if (workPath !== null && workPath !== file.path && this.isNoteStillAtPath(workPath, file.path, work))
      return ignoreCopy(workPath);
    return this.classifyNodeNote(file, note, work);
  }

  /** Classifies a note that refers to `node`, which is null if its `errand_id` is not in the store. */
  private classifyNodeNote(file: FileSnapshot, parsedNote: ParsedNote, node: GraphNode | null): Classification {
    const { path, stat, boundNode } = file;
    if (boundNode?.id !== node?.id) this.releasePath(file);
    if (!node) return classifyUnknownId(file, parsedNote);

    const type = this.ontology.getType(node.tag);
    // After a restore, a user's record note can be newer than the store. The note's values take precedence.
    const note = type.isBuiltIn
      ? parsedNote
      : { ...parsedNote, revision: Math.min(parsedNote.revision, getLatestRevisionNumber(this.ontology, node.id)) };
    const ignoreReason = this.getIgnoreReason(node, path, note);
    if (ignoreReason !== null) return ignoreFile(file, ignoreReason);
    const isPartial = note.id !== null && !this.isComplete(node, note);
    const deferral =
      deferFile(file, isPartial ? INVALID_NOTE_DEBOUNCE_MS : 0) ??
      deferFile(file, getCodec(type).getDebounceMs?.(note.properties, node) ?? 0);
    if (deferral) return deferral;

    if (node.get(MIRROR.note) !== path) this.bindings.bindNote(node, path);
    return { kind: 'bound', node, note, stat };
  }

  private getIgnoreReason(node: GraphNode, path: string, note: ParsedNote): string | null {
    if (this.ontology.getType(node.tag).mirror?.codec === TRANSCRIPT)
      return 'This note is ignored: its errand_id belongs to a transcript.';
    const boundPath = node.get(MIRROR.note);
    if (boundPath !== null && boundPath !== path && this.isNoteStillAtPath(boundPath, path, node))
      return `This note is ignored: it has the same errand_id as ${boundPath}. Use that note, or delete ${node.is('Proposal') || node.is('Conflict') ? 'this one' : 'errand_id here to import this note as new'}.`;
    if (note.revision > getLatestRevisionNumber(this.ontology, node.id))
      return `This note is ignored: its errand_rev (${note.revision}) is newer than the latest revision in the store, for example after a restore. Use the errand command instead, or move your text elsewhere and delete the note. Errand recreates the notes of open items.`;
    return null;
  }

  /**
   * Returns true if the note of `node` is still at `boundPath`. On a case-insensitive file system, `boundPath` and
   * `path` can be the same renamed file.
   */
  private isNoteStillAtPath(boundPath: string, path: string, node: GraphNode): boolean {
    if (statPath(this.vault, boundPath)?.ino === statPath(this.vault, path)?.ino) return false;
    const text = readNote(this.vault, boundPath);
    const id = text === null ? undefined : extractNoteMetadata(text).errandId;
    return id === null || id === node.get(MIRROR.id);
  }

  private isComplete(node: GraphNode, { body }: ParsedNote): boolean {
    const hasRegions = Object.keys(body.regions).length > 0 || this.ontology.getType(node.tag).mirror?.codec === null;
    return body.complete && hasRegions;
  }

  private rebindTranscript(path: string, { id }: ParsedNote): Classification {
    const run = id === null ? null : this.bindings.findNodeById(id);
    const boundPath = run?.get(MIRROR.note);
    if (run?.is('AgentRun') && boundPath !== path && !(boundPath && statPath(this.vault, boundPath)))
      this.bindings.bindNote(run, path);
    return UNMANAGED;
  }

  /** Unbinds `boundNode` from `path`, because that file is no longer its note. */
  private releasePath({ path, boundNode }: FileSnapshot): void {
    if (boundNode && this.bindings.findNodeByPath(path)?.id === boundNode.id) this.bindings.unbindNote(boundNode);
  }
}

/** Returns a deferral if the file was modified less than `debounceMs` ago, otherwise null. */
function deferFile({ ageMs }: FileSnapshot, debounceMs: number): Classification | null {
  return ageMs < debounceMs ? { kind: 'deferred', delayMs: debounceMs - ageMs } : null;
}

function ignoreFile(file: FileSnapshot, problem: string): Classification {
  // An unbound note outside `ROOT` belongs to the user, so it is never written.
  const isWritable = Boolean(file.boundNode ?? file.recordType) || isInFolder(file.path, ROOT);
  return deferFile(file, INVALID_NOTE_DEBOUNCE_MS) ?? { kind: 'ignored', problem, isWritable };
}

function classifyUnknownId(file: FileSnapshot, note: ParsedNote): Classification {
  // Importing a record as new would trigger its rules again, and a whole folder may be affected, so it is only listed.
  if (file.recordType && getProperty(note.properties, 'errand_kind') === undefined)
    return {
      kind: 'ignored',
      problem: `This note is ignored: its errand_id is not in the store. Delete errand_id to import it as a new ${file.recordType.name}.`,
      isWritable: false,
    };
  return isActionable(note) ? ignoreFile(file, UNKNOWN_ID_MESSAGE) : UNMANAGED;
}

function findStructureError({ id, parts, properties, body }: ParsedNote, path: string): string | null {
  if (hasMalformedFrontmatter(parts) || (!parts.closing && parts.body.startsWith('---'))) return DELIMITER_ERROR;
  const isRequestInBody =
    isInFolder(path, FOLDERS.work) && !getProperty(properties, 'agent') && hasPropertyInBody(parts, 'agent');
  const isIdInBody = parts.body.trimStart().startsWith('---') && /^errand_id:/m.test(parts.body);
  // Importing a new note removes leading blank lines. In an existing note, they hide the properties from the plugin.
  if (id === null ? isRequestInBody || isIdInBody : hasMisplacedFrontmatter(parts))
    return "Invalid frontmatter: Errand's properties are not at the start of this note. Move them to the start, in one block.";
  if (Object.values(body.regions).some((region) => /^(?:<{7}|>{7}) /m.test(region)))
    return 'This note contains merge conflict markers. Keep one version, and remove the markers.';
  return null;
}

/**
 * Returns true if the note has a non-final state or a checked control. Other notes from another store are history and
 * need no warning.
 */
function isActionable({ properties, body }: ParsedNote): boolean {
  const state = String(getProperty(properties, 'state'));
  return (
    ['draft', 'queued', 'running', 'pending', 'approved', 'conflicted', 'open'].includes(state) ||
    ['run', 'retry', 'undo', 'approve'].some((name) => readCheckbox(getProperty(properties, name))) ||
    (body.regions.controls ?? '').split('\n').some((line) => readTaskLine(line)?.checked)
  );
}
