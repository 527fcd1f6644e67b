import { z } from 'zod';
import { getLinkKey } from '../../../shared/markdown/wikilinks';
import { formatCount } from '../../../shared/pluralize';
import { hashText } from '../../vault/files';
import { allocateTrashPath } from '../../vault/paths';
import { createPreconditionError, readExistingNote, wellFormedString, type NoteOperation } from './operation';

const schema = z.strictObject({ op: z.literal('trash_note'), path: wellFormedString });

type TrashNoteCommand = z.infer<typeof schema>;

export const trashNoteOperation: NoteOperation<TrashNoteCommand, TrashNoteCommand & { hash: string }> = {
  verb: 'Trash',
  description: "Moves the note at `path` to the vault's .trash folder.",
  schema,
  expandCommand(command, context) {
    const path = context.resolveWritablePath(command.path);
    return [{ ...command, path, hash: hashText(readExistingNote(context.overlay, path)) }];
  },
  getWarnings(command, { overlay, pathResolver }) {
    const path = pathResolver.resolveNote(command.path);
    const backlinkCount = overlay.findNotesLinkingTo(getLinkKey(path)).filter((otherPath) => otherPath !== path).length;
    return backlinkCount === 0 ? [] : [`This name is linked from ${formatCount(backlinkCount, 'note')}.`];
  },
  applyStep({ path, hash }, { overlay, index }) {
    if (hashText(readExistingNote(overlay, path)) !== hash)
      throw createPreconditionError(`Cannot trash ${path}: it was modified after the change was proposed.`);
    if (overlay.isMoveDestination(path))
      throw createPreconditionError(`Cannot trash ${path}: an earlier command already moved this note.`);
    overlay.moveFile(
      path,
      allocateTrashPath(index.vault, path, (candidatePath) => overlay.isMoveDestination(candidatePath)),
    );
  },
};
