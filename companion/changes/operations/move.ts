import { z } from 'zod';
import { getLinkKey } from '../../../shared/markdown/wikilinks';
import { extractAllLinks } from '../../formats/markdown';
import { applyEdits } from '../../text/text-edits';
import { createPreconditionError, readExistingNote, wellFormedString, type NoteOperation } from './operation';
import { rewriteLink } from './rewrite-link';
import { getUnreadableWarnings } from './warnings';

const schema = z.strictObject({ op: z.literal('move_note'), path: wellFormedString, to: wellFormedString });

type MoveCommand = z.infer<typeof schema>;

export const moveNoteOperation: NoteOperation<MoveCommand, MoveCommand> = {
  verb: 'Move',
  description: 'Moves or renames the note at `path` to `to`, which must not exist, and updates every link to it.',
  schema,
  expandCommand: (command, context) => [
    { ...command, path: context.resolveWritablePath(command.path), to: context.resolveWritablePath(command.to) },
  ],
  getWarnings: (_, { overlay }) => getUnreadableWarnings(overlay),
  applyStep({ path, to: rawDestination }, { overlay, pathResolver }) {
    const to = pathResolver.resolveNote(rawDestination);
    readExistingNote(overlay, path);
    if (overlay.readFile(to) !== null)
      throw createPreconditionError(`Cannot move ${path}: destination ${to} already exists.`);
    if (overlay.isMoveDestination(path))
      throw createPreconditionError(`Cannot move ${path}: an earlier command already moved this note.`);

    // Links to another file with the new name may start to resolve to the moved note, and the note's own links may be
    // relative.
    const linkNames = [getLinkKey(path), getLinkKey(to)];
    const notePaths = new Set([path, ...linkNames.flatMap((name) => overlay.findNotesLinkingTo(name)).sort()]);
    const linksByNote = [...notePaths].map((note) => ({
      note,
      links: extractAllLinks(overlay.readFile(note) ?? '')
        .filter(({ target }) => note === path || linkNames.includes(getLinkKey(target)))
        .map((link) => ({ link, resolvedTargets: overlay.resolveTarget(link.target, note) })),
    }));

    overlay.moveFile(path, to);
    const getPathAfterMove = (file: string): string => (file === path ? to : file);
    for (const { note, links } of linksByNote) {
      const edits = links.flatMap(({ link, resolvedTargets: [bestMatch, ...otherMatches] }) => {
        const targetsAfterMove = overlay.resolveTarget(link.target, getPathAfterMove(note));
        if (
          bestMatch === undefined ||
          (targetsAfterMove[0] === getPathAfterMove(bestMatch) && targetsAfterMove.length <= otherMatches.length + 1)
        )
          return [];
        return rewriteLink(link, getPathAfterMove(bestMatch), getPathAfterMove(note), overlay);
      });
      if (edits.length > 0)
        overlay.writeFile(getPathAfterMove(note), applyEdits(overlay.readFile(getPathAfterMove(note)) ?? '', edits));
    }
  },
};
