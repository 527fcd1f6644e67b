import { z } from 'zod';
import { ErrandError } from '../../../shared/error';
import { isMarkdown, normalizeName } from '../../../shared/paths';
import { parseMarkdownStructure } from '../../formats/markdown';
import { isTagName, stripHashPrefix, TAG_NAME } from '../../formats/tag-names';
import { applyEdits } from '../../text/text-edits';
import { readNote } from '../../vault/files';
import {
  createPreconditionError,
  readExistingNote,
  wellFormedString,
  type NoteOperation,
  type ProposalContext,
} from './operation';
import { computeRenameEdits, isTagOrDescendant } from './tag-edits';
import { formatPathList, getUnreadableWarnings } from './warnings';

const tagSchema = wellFormedString
  .max(200)
  .refine(
    (text) => isTagName(stripHashPrefix(text)) && !/^#?[/-]|\/$|\p{Cc}/u.test(text),
    'must be a tag without whitespace or punctuation other than _, - and /, with at least one non-digit',
  );
const schema = z.strictObject({ op: z.literal('rename_tag'), from: tagSchema, to: tagSchema });

type RenameTagCommand = z.infer<typeof schema>;

const TAG_NAME_PATTERN = new RegExp(TAG_NAME, 'g');

export const renameTagOperation: NoteOperation<RenameTagCommand, RenameTagCommand & { path: string }> = {
  verb: 'Rename a tag in',
  label: 'Rename a tag',
  description:
    'Renames the tag `from`, and the tags nested under it, to `to` in the properties and text of every note.',
  schema,
  expandCommand(command, context) {
    const paths = findTaggedNotes(command, context).filter((path) => isPermitted(path, context));
    if (paths.length === 0)
      throw createPreconditionError(`No writable note has the tag #${stripHashPrefix(command.from)}.`);
    return paths.map((path) => ({ ...command, path }));
  },
  getWarnings(command, context) {
    const { overlay, index } = context;
    const skippedPaths = findTaggedNotes(command, context).filter((path) => !isPermitted(path, context));
    const referencesOldTag = (query: string): boolean => hasTagReference(query, command.from);
    const canvasPaths = findCandidatePaths(command, context).filter((path) => !isMarkdown(path));
    const basePaths = index.queryPaths({ kind: 'attachment' }).filter((path) => path.endsWith('.base'));
    const queryPaths = [
      ...basePaths.filter((path) => referencesOldTag(readNoteOrEmpty(index.vault, path))),
      ...overlay.findCandidatePaths({ queries: true }).filter((path) =>
        parseMarkdownStructure(overlay.readFile(path) ?? '')
          .getQueries()
          .some(referencesOldTag),
      ),
    ];
    return [
      ...(queryPaths.length > 0
        ? [`Bases or queries that reference the old tag are not updated: ${formatPathList(queryPaths)}.`]
        : []),
      ...(skippedPaths.length > 0
        ? [`Notes outside this agent's permissions keep the old tag: ${formatPathList(skippedPaths)}.`]
        : []),
      ...(canvasPaths.length > 0 ? [`Canvas files keep the old tag: ${formatPathList(canvasPaths)}.`] : []),
      ...getUnreadableWarnings(overlay),
    ];
  },
  applyStep(step, { overlay }) {
    const noteText = readExistingNote(overlay, step.path);
    overlay.writeFile(step.path, applyEdits(noteText, computeRenameEdits(noteText, step)));
  },
};

/**
 * Returns true if `query` references the tag `name`. A property or folder may have the same name, so a match counts
 * only after `#` or on a line that contains "tag".
 */
function hasTagReference(query: string, name: string): boolean {
  return query.split('\n').some((line) => {
    const hasTagKeyword = /tag/i.test(line);
    return [...line.matchAll(TAG_NAME_PATTERN)].some(
      (match) => (hasTagKeyword || line[match.index - 1] === '#') && isTagOrDescendant(match[0], name),
    );
  });
}

function findCandidatePaths(command: RenameTagCommand, { overlay }: ProposalContext): string[] {
  const name = normalizeName(stripHashPrefix(command.from));
  const paths = [
    ...overlay.findCandidatePaths({ tags: name }),
    ...overlay.findCandidatePaths({ tags: { above: `${name}/`, atMost: `${name}0` } }),
  ];
  return [...new Set(paths)].sort();
}

function findTaggedNotes(command: RenameTagCommand, context: ProposalContext): string[] {
  return findCandidatePaths(command, context).filter(
    (path) => isMarkdown(path) && computeRenameEdits(context.overlay.readFile(path) ?? '', command).length > 0,
  );
}

function isPermitted(path: string, context: ProposalContext): boolean {
  try {
    return context.resolveWritablePath(path) === path;
  } catch (error) {
    if (error instanceof ErrandError) return false;
    throw error;
  }
}

function readNoteOrEmpty(vault: string, path: string): string {
  try {
    return readNote(vault, path) ?? '';
  } catch {
    return ''; // The content is needed only for a warning, and an error would leak `path` to the agent.
  }
}
