import { isScalar, isSeq, parse, type Scalar, type YAMLSeq } from 'yaml';
import { hasMisplacedFrontmatter, normalizeCarriageReturns, splitNote } from '../../../shared/markdown/frontmatter';
import { normalizeName } from '../../../shared/paths';
import { parseMarkdownStructure } from '../../formats/markdown';
import { Frontmatter, getRange, readTagName } from '../../formats/properties';
import { shiftSpan } from '../../formats/spans';
import { stripHashPrefix } from '../../formats/tag-names';
import type { TextEdit } from '../../text/text-edits';

interface TagRename {
  readonly from: string;
  readonly to: string;
}

export function isTagOrDescendant(name: string, parent: string): boolean {
  return `${normalizeName(name)}/`.startsWith(`${normalizeName(stripHashPrefix(parent))}/`);
}

/** Returns the edits that apply `rename` to the tags that Obsidian shows in `noteText`. */
export function computeRenameEdits(noteText: string, rename: TagRename): TextEdit[] {
  const inlineEdits = parseMarkdownStructure(noteText).tags.flatMap(({ from, to, name }) =>
    renameTagName(name, rename) === name ? [] : { from, to, text: renameTagName(name, rename) },
  );
  const parts = splitNote(noteText);
  const propertyEdits = hasMisplacedFrontmatter(parts)
    ? []
    : computePropertyEdits(normalizeCarriageReturns(parts.yaml), rename);
  return [...propertyEdits.map((edit) => shiftSpan(edit, parts.opening.length)), ...inlineEdits];
}

function renameTagName(name: string, { from, to }: TagRename): string {
  return isTagOrDescendant(name, from)
    ? [stripHashPrefix(to), ...name.split('/').slice(from.split('/').length)].join('/')
    : name;
}

function computePropertyEdits(yaml: string, rename: TagRename): TextEdit[] {
  const value = new Frontmatter(yaml).getValueNode('tags');
  if (!isSeq(value)) return isScalar(value) ? computeScalarEdits(yaml, value, rename) : [];
  const items = value.items.filter((item) => isScalar(item));
  const getRenamedName = (item: Scalar): string => normalizeName(renameTagName(readTagName(item) ?? '', rename));
  const keptNames = new Set(
    items.filter((item) => computeScalarEdits(yaml, item, rename).length === 0).map(getRenamedName),
  );
  let isLeading = true;
  return items.flatMap((item) => {
    const edits = computeScalarEdits(yaml, item, rename);
    const isDuplicate = edits.length > 0 && keptNames.has(getRenamedName(item));
    const removalEdit = isDuplicate ? computeRemovalEdit(yaml, value, item, isLeading) : null;
    keptNames.add(getRenamedName(item));
    isLeading &&= removalEdit !== null;
    return removalEdit ?? edits;
  });
}

function computeScalarEdits(yaml: string, scalar: Scalar, rename: TagRename): TextEdit[] {
  const name = readTagName(scalar);
  if (name === null || renameTagName(name, rename) === name) return [];
  const newName = renameTagName(name, rename);
  const { from, to } = getRange(scalar);
  const source = yaml.slice(from, to);
  // Quote a name that YAML would parse as another type, such as `true` or `1e3`, and one that was written with escapes.
  const needsQuotes = scalar.type === 'PLAIN' ? typeof parse(newName) !== 'string' : !source.includes(name);
  return [{ from, to, text: needsQuotes ? `"${newName}"` : source.replace(name, newName) }];
}

/**
 * Returns the edit that removes a duplicate `item` from `list`, as when two tags are merged. Returns null if that would
 * also remove a comment.
 */
function computeRemovalEdit(yaml: string, list: YAMLSeq, item: Scalar, isLeading: boolean): TextEdit | null {
  const { from: start, to: end } = getRange(item);
  if (list.flow) {
    const [after, before] = [/^\s*,\s*/.exec(yaml.slice(end))?.[0], yaml.slice(0, start).trimEnd()];
    if (isLeading) return after ? { from: start, to: end + after.length, text: '' } : null;
    return before.endsWith(',') ? { from: before.length - 1, to: end, text: '' } : null;
  }
  const lineRemainder = /^[ \t]*\r?\n/.exec(yaml.slice(end))?.[0];
  return lineRemainder ? { from: yaml.lastIndexOf('\n', start) + 1, to: end + lineRemainder.length, text: '' } : null;
}
