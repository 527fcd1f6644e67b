import { z } from 'zod';
import {
  getProperty,
  normalizePropertyValue,
  parseProperties,
  setProperties,
  splitNote,
} from '../../../shared/markdown/frontmatter';
import { DELIMITER_ERROR, hasMalformedFrontmatter } from '../../../shared/markdown/frontmatter-errors';
import { createPreconditionError, readExistingNote, wellFormedString, type NoteOperation } from './operation';
import { convertPropertyValue, propertyValueSchema } from './property-types';

const schema = z.strictObject({
  op: z.literal('set_property'),
  path: wellFormedString,
  key: wellFormedString.regex(
    /^\S(?:[^\r\n]{0,198}\S)?$/,
    'must be a single line of 1 to 200 characters, without leading or trailing whitespace',
  ),
  value: propertyValueSchema,
});

type SetPropertyCommand = z.infer<typeof schema>;

function readPropertyValue(noteText: string, key: string): unknown {
  const parts = splitNote(noteText);
  if (hasMalformedFrontmatter(parts)) throw createPreconditionError(DELIMITER_ERROR);
  return getProperty(parseProperties(parts.yaml), key);
}

export const setPropertyOperation: NoteOperation<SetPropertyCommand, SetPropertyCommand & { replaces: string }> = {
  verb: 'Set a property of',
  label: 'Set a property',
  description: "Sets the property `key` in a note's frontmatter to `value`, or removes it if `value` is null.",
  schema,
  expandCommand(command, context) {
    const path = context.resolveWritablePath(command.path);
    const currentValue = readPropertyValue(readExistingNote(context.overlay, path), command.key);
    const value = convertPropertyValue(command.key, command.value, currentValue, context.overlay.getSettings());
    return [{ ...command, path, value, replaces: normalizePropertyValue(currentValue) }];
  },
  applyStep({ path, key, value, replaces }, { overlay }) {
    const noteText = readExistingNote(overlay, path);
    const currentValue = readPropertyValue(noteText, key);
    if (JSON.stringify(currentValue) === JSON.stringify(value ?? undefined)) return;
    if (normalizePropertyValue(currentValue) !== replaces)
      throw createPreconditionError(`Property "${key}" of ${path} was modified after the change was proposed.`);
    overlay.writeFile(path, setProperties(noteText, { [key]: value ?? undefined }));
  },
};
