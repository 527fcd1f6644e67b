import { LIMITS } from '../../shared/limits';
import { isInFolder } from '../../shared/paths';
import { formatCount } from '../../shared/pluralize';
import { getFileFacts } from '../access/file-facts';
import type { ReadFilter } from '../access/read-filter';
import { parseMarkdownStructure, type MarkdownStructure } from '../formats/markdown';
import { isRecordId } from '../ontology/views/work-views';
import type { TextEdit } from '../text/text-edits';
import { readNote } from '../vault/files';
import { readObsidianSettings, type ObsidianSettings } from '../vault/obsidian-settings';
import { formatLink } from './format-link';
import { buildLinkEdits, type LinkEdit } from './link-edits';
import { maskUnlinkableText } from './linkable-text';
import { getMentionContext } from './mention-context';
import { NameUsage } from './name-usage';
import { TitleMatcher, type LinkTarget } from './title-matcher';

interface IndexedNote extends LinkTarget {
  readonly links: readonly string[];
  readonly modified: number;
  readonly isWritable: boolean;
}

interface ParsedNote {
  readonly text: string;
  readonly structure: MarkdownStructure;
  readonly linkableText: string;
}

/** Bounds the time that linking one note takes in a large vault. */
const MAX_SAMPLED_NOTES = 1000;
/** An upper bound on the characters that a change's diff has in addition to its command. */
const DIFF_OVERHEAD_LENGTH = 400;

/**
 * Finds links to propose between the notes that an agent may read. Templates and Obsidian's Excluded files are neither
 * sources nor targets.
 */
export class Linker {
  /** The limit, with its unit, that stopped `generateEdits`. Null if no link was left out. */
  reachedLimit: string | null = null;
  private readonly settings: ObsidianSettings;
  private readonly notes: IndexedNote[];
  private readonly titleMatcher: TitleMatcher;
  private readonly nameUsage: NameUsage;

  constructor(private readonly readFilter: ReadFilter) {
    this.settings = readObsidianSettings(readFilter.index.vault);
    this.notes = this.loadNotes();
    this.titleMatcher = new TitleMatcher(this.notes);
    this.nameUsage = new NameUsage(this.titleMatcher, this.notes);
    const sampleStride = Math.ceil(this.notes.length / MAX_SAMPLED_NOTES);
    for (const { path } of this.notes.filter((_, index) => index % sampleStride === 0)) {
      const { linkableText, structure } = this.parseNote(path);
      this.nameUsage.addSample(path, linkableText, structure.links);
    }
  }

  /**
   * Yields the edits for each note in `subjects` that has any, up to the limits of one proposal. If `subjects` is empty,
   * covers the whole vault, most recently modified note first.
   */
  *generateEdits(
    subjects: readonly string[],
    { commandsPerProposal, proposalLength }: Record<'commandsPerProposal' | 'proposalLength', number> = LIMITS,
  ): Generator<LinkEdit[]> {
    let [editCount, totalLength] = [0, 0];
    for (const note of this.selectSources(subjects)) {
      const parsedNote = this.parseNote(note.path);
      const edits: LinkEdit[] = [];
      for (const edit of buildLinkEdits(note.path, parsedNote.text, this.findReplacements(note, parsedNote))) {
        totalLength += DIFF_OVERHEAD_LENGTH + Buffer.byteLength(JSON.stringify(edit));
        if (++editCount > commandsPerProposal) this.reachedLimit = formatCount(commandsPerProposal, 'change');
        else if (totalLength > proposalLength) this.reachedLimit = formatCount(proposalLength, 'character');
        if (this.reachedLimit) break;
        edits.push(edit);
      }
      if (edits.length > 0) yield edits;
      if (this.reachedLimit) return;
    }
  }

  private loadNotes(): IndexedNote[] {
    const { index, access } = this.readFilter;
    const { isExcluded, templateFolders } = this.settings;
    return index
      .queryPaths({ kind: 'note' })
      .filter((path) => !isExcluded(path) && !templateFolders.some((folder) => isInFolder(path, folder)))
      .sort(new Intl.Collator().compare)
      .flatMap((path) => {
        const node = this.readFilter.getReadableFileNode(path);
        if (!node) return [];
        const errandId = node.get('errand_id');
        return {
          path,
          aliases: node.getList('aliases'),
          links: node.getList('links'),
          modified: node.get('modified') ?? 0,
          isWritable: (errandId === null || isRecordId(errandId)) && access.canWrite(path, getFileFacts(node)),
        };
      });
  }

  private selectSources(subjects: readonly string[]): IndexedNote[] {
    const writableNotes = this.notes.filter(({ isWritable }) => isWritable);
    return subjects.length === 0
      ? writableNotes.sort((a, b) => b.modified - a.modified)
      : writableNotes.filter(({ path }) => subjects.some((subject) => path === subject || isInFolder(path, subject)));
  }

  private parseNote(path: string): ParsedNote {
    const text = readNote(this.readFilter.index.vault, path) ?? '';
    const structure = parseMarkdownStructure(text);
    return { text, structure, linkableText: maskUnlinkableText(path, text, structure) };
  }

  /** Returns a link for the first convincing mention of each note that `note` does not link to yet. */
  private findReplacements({ path, links }: IndexedNote, { linkableText, structure }: ParsedNote): TextEdit[] {
    const resolveTarget = (target: string): string[] => this.readFilter.index.resolveTarget(target, path);
    const matches = this.titleMatcher
      .findMatches(linkableText)
      .filter((match) => this.nameUsage.shouldLink(match.name, getMentionContext(linkableText, match), path));
    if (matches.length === 0) return [];
    const linkedPaths = new Set([path, ...links.flatMap(resolveTarget)]);
    return matches.flatMap(({ name, from, to }) => {
      if (linkedPaths.has(name.path)) return [];
      linkedPaths.add(name.path);
      const link = {
        sourcePath: path,
        targetPath: name.path,
        displayText: linkableText.slice(from, to),
        isInTable: structure.isInTable(from),
      };
      return { from, to, text: formatLink(link, this.settings, resolveTarget) };
    });
  }
}
