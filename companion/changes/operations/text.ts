import { z } from 'zod';
import { findNonCardLine, parsePluginNote, type PluginNote } from '../../formats/plugin-notes';
import {
  createPreconditionError,
  expandToSingleStep,
  matchLineEndings,
  readExistingNote,
  wellFormedString,
  type NoteOperation,
} from './operation';

const createSchema = z.strictObject({
  op: z.literal('create_note'),
  path: wellFormedString,
  content: wellFormedString,
});
const editSchema = z.strictObject({
  op: z.literal('edit_note'),
  path: wellFormedString,
  old: wellFormedString.min(1),
  new: wellFormedString,
});
const appendSchema = z.strictObject({
  op: z.literal('append_note'),
  path: wellFormedString,
  text: wellFormedString.min(1),
});

type CreateNoteCommand = z.infer<typeof createSchema>;
type EditNoteCommand = z.infer<typeof editSchema>;
type AppendNoteCommand = z.infer<typeof appendSchema>;

export const createNoteOperation: NoteOperation<CreateNoteCommand, CreateNoteCommand> = {
  verb: 'Create',
  description: 'Creates a note with `content` at `path`, which must not exist and must end in .md.',
  schema: createSchema,
  expandCommand: expandToSingleStep,
  applyStep({ path, content }, { overlay }) {
    if (overlay.readFile(path) !== null)
      throw createPreconditionError(`Cannot create ${path}: the file already exists.`);
    overlay.writeFile(path, content);
  },
};

export const editNoteOperation: NoteOperation<EditNoteCommand, EditNoteCommand> = {
  verb: 'Edit',
  description: 'Replaces `old`, which must occur exactly once in the note, with `new`.',
  schema: editSchema,
  expandCommand: expandToSingleStep,
  applyStep(step, { overlay }) {
    const noteText = readExistingNote(overlay, step.path);
    const oldText = matchLineEndings(noteText, step.old);
    const matchIndex = noteText.indexOf(oldText);
    if (matchIndex < 0) throw createPreconditionError(`The text to replace ("old") was not found in ${step.path}.`);
    if (noteText.includes(oldText, matchIndex + 1))
      throw createPreconditionError(
        `The text to replace ("old") occurs more than once in ${step.path}; expected exactly one match.`,
      );
    overlay.writeFile(
      step.path,
      noteText.slice(0, matchIndex) +
        matchLineEndings(noteText, step.new) +
        noteText.slice(matchIndex + oldText.length),
    );
  },
};

export const appendNoteOperation: NoteOperation<AppendNoteCommand, AppendNoteCommand> = {
  verb: 'Append to',
  label: 'Append',
  description:
    'Appends `text` on a new line at the end of the note at `path`, and creates the note if it does not exist. ' +
    'In a Kanban board or an Excalidraw note, `text` goes above the data of the plugin.',
  schema: appendSchema,
  expandCommand: expandToSingleStep,
  applyStep({ path, text }, { overlay }) {
    const noteText = overlay.readFile(path) ?? '';
    const pluginNote = parsePluginNote(noteText);
    if (pluginNote) return overlay.writeFile(path, insertAboveFooter(path, noteText, text, pluginNote));
    const isAtLineStart = noteText === '' || /[\r\n]$/.test(noteText) || /^\r?\n/.test(text);
    overlay.writeFile(path, noteText + matchLineEndings(noteText, isAtLineStart ? text : `\n${text}`));
  },
};

/** Inserts `text` after the last non-blank line above the plugin's data. Throws if the plugin would discard `text`. */
function insertAboveFooter(path: string, noteText: string, text: string, { plugin, footerOffset }: PluginNote): string {
  if (footerOffset === null)
    throw createPreconditionError(`Cannot append to ${path}: the start of its ${plugin} data was not found.`);
  const contentEnd = noteText.slice(0, footerOffset).trimEnd().length;
  const offset = contentEnd + noteText.slice(contentEnd).search(/[\r\n]|$/);
  const nonCardLine = plugin === 'Kanban' ? findNonCardLine(noteText.slice(0, offset), text) : undefined;
  if (nonCardLine !== undefined)
    throw createPreconditionError(
      `Cannot append to ${path}: the Kanban plugin would delete the line ${JSON.stringify(nonCardLine.slice(0, 80))}. ` +
        'Append only lanes ("## Name") and cards ("- [ ] Text") with the list marker of the last lane.',
    );
  return noteText.slice(0, offset) + matchLineEndings(noteText, `\n${text.trimEnd()}`) + noteText.slice(offset);
}
