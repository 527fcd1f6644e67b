import { parseLinkTarget, parseMarkdownTarget, resolveLink } from '../../../shared/markdown/wikilinks';
import { stripTaskMetadata } from '../../../shared/notes/controls';
import { getNoteTitle } from '../../../shared/paths';
import { getCurrentPath } from '../../changes/propose/proposal-store';
import type { TypedNode } from '../../ontology/typed-node';
import type { ControlContext } from './codec';

const LINKED_HEADING_PATTERN = /^([^[\]]{1,60}) (?:\[\[([^[\]]*)\]\]|\[([^[\]]*)\]\(<?([^<>]*)>?\))$/;

/**
 * Returns true if `currentHeading` is equivalent to `renderedHeading`. Obsidian may have updated its link after a
 * rename.
 */
export function isSameHeading(
  renderedHeading: string,
  currentHeading: string,
  getChange: () => TypedNode<'Change'> | undefined,
  context: ControlContext,
): boolean {
  if (normalizeHeading(renderedHeading) === normalizeHeading(currentHeading)) return true;
  const [renderedLink, currentLink, change] = [
    parseHeadingLink(normalizeHeading(renderedHeading)),
    parseHeadingLink(normalizeHeading(currentHeading)),
    getChange(),
  ];
  if (!renderedLink || !currentLink || !change || renderedLink.verb !== currentLink.verb) return false;
  if (
    currentLink.label !== undefined &&
    ![renderedLink.label ?? getNoteTitle(renderedLink.target), getNoteTitle(currentLink.target)].includes(
      currentLink.label,
    )
  )
    return false;
  const linkedNote = context.findLinkedNote(currentLink.target);
  return linkedNote
    ? linkedNote.id === change.get('note')
    : resolveLink(currentLink.target, '', [getCurrentPath(context.ontology, change)]).length > 0;
}

function normalizeHeading(heading: string): string {
  return stripTaskMetadata(heading.trimEnd()).normalize('NFC').replaceAll('\\', '').replace(/\s+/g, ' ').trim();
}

function parseHeadingLink(heading: string): { verb: string; target: string; label: string | undefined } | null {
  const [, verb, wikilinkText, label, markdownUrl = ''] = LINKED_HEADING_PATTERN.exec(heading) ?? [];
  if (verb === undefined) return null;
  return wikilinkText === undefined
    ? { verb, target: parseMarkdownTarget(markdownUrl), label }
    : { verb, target: parseLinkTarget(wikilinkText), label: wikilinkText.split('|')[1] };
}
