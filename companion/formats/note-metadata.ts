import { hasMisplacedFrontmatter, splitNote } from '../../shared/markdown/frontmatter';
import { scanHtmlSources, scanLinks } from './links';
import { parseMarkdownStructure, type MarkdownStructure } from './markdown';
import { findPossiblePropertyTags, Frontmatter } from './properties';
import { subtractSpans } from './spans';
import { addTrimmedTagNames, findPossibleTags, normalizeTagNames } from './tag-names';

/** The metadata that the index stores for a note. */
export interface NoteMetadata {
  readonly aliases: string[];
  /** The tags that Obsidian shows, normalized and without `#`. */
  readonly tags: string[];
  /** `tags`, and everything outside code that may be intended as a tag. For access checks only; never listed. */
  readonly privacyTags: string[];
  readonly links: string[];
  /** The files that the note references in HTML or maths, which Obsidian does not index as links. */
  readonly embeds: string[];
  readonly errandId: string | null;
  /** True for a work, proposal, conflict or transcript note. */
  readonly isGenerated: boolean;
  readonly hasQueries: boolean;
}

export function extractNoteMetadata(text: string): NoteMetadata {
  const parts = splitNote(text);
  const { yaml, body } = parts;
  const frontmatter = new Frontmatter(yaml);
  const visibleFrontmatter = hasMisplacedFrontmatter(parts) ? new Frontmatter('') : frontmatter;
  const structure = parseMarkdownStructure(text);
  const tags = [...visibleFrontmatter.getTags(), ...structure.tags.map(({ name }) => name)];
  const possibleTags = [...tags, ...frontmatter.getPossibleTags(), ...findPossibleBodyTags(text, body, structure)];
  const unindexedLinks = structure.unindexedSpans.flatMap(({ from, to }) => scanLinks(text.slice(from, to)));
  return {
    aliases: deduplicateStrings(visibleFrontmatter.getStrings('aliases')),
    tags: normalizeTagNames(tags),
    privacyTags: normalizeTagNames(addTrimmedTagNames(possibleTags)),
    links: deduplicateStrings([...visibleFrontmatter.getLinks(), ...structure.links].map(({ target }) => target)),
    embeds: deduplicateStrings([...scanHtmlSources(text), ...unindexedLinks.map(({ target }) => target)]),
    // The patterns recognize a generated note even if its YAML is invalid.
    errandId:
      /^["']?errand_id["']?:[ \t]*["']?([\w-]+)/im.exec(yaml)?.[1] ?? frontmatter.getStrings('errand_id')[0] ?? null,
    hasQueries: structure.getQueries().length > 0,
    isGenerated: /^["']?errand_kind["']?:/im.test(yaml) || frontmatter.getStrings('errand_kind').length > 0,
  };
}

/** Includes `tags:` lines after a `---` line: frontmatter that is unclosed, duplicated or preceded by text. */
function findPossibleBodyTags(text: string, body: string, { code, destinations }: MarkdownStructure): string[] {
  const bodyOffset = text.length - body.length;
  // Inline code can contain a blank line only in a block comment, where the backticks may be unrelated.
  const certainCode = code.filter(({ isInline, from, to }) => !isInline || !/\n[ \t\r]*\n/.test(text.slice(from, to)));
  const excludedSpans = [...certainCode, ...destinations].filter(({ from }) => from >= bodyOffset);
  const searchedText = subtractSpans({ from: bodyOffset, to: text.length }, excludedSpans)
    .map(({ from, to }) => text.slice(from, to))
    .join(' ');
  const blocks = searchedText.split(/^[ \t]{0,9}(?:-{3,}|—).*$/m).slice(1);
  return [
    ...findPossibleTags(searchedText),
    ...blocks.flatMap((block) => findPossiblePropertyTags(block.trimStart().split(/\n\r?\n/, 1)[0] ?? '')),
  ];
}

function deduplicateStrings(items: readonly string[]): string[] {
  return [...new Set(items)].filter(Boolean);
}
