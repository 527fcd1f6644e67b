import { posix } from 'node:path';
import { getLinkKey } from '../../shared/markdown/wikilinks';
import type { Link } from '../formats/links';
import type { MentionContext } from './mention-context';
import type { NoteName, TitleMatcher } from './title-matcher';

/** For one name, the paths of the notes that use it in each way. */
class NameStatistics {
  /** The name is the text of a link to its note. */
  readonly linked = new Set<string>();
  /** As `linked`, but written without a capital, like an ordinary word. */
  readonly linkedAsWord = new Set<string>();
  /** The name is the text of a link to a different note. */
  readonly linkedElsewhere = new Set<string>();
  /** The name occurs in a note that has no link to its note. */
  readonly unlinked = new Set<string>();
  /** The name occurs in prose without a capital. */
  readonly usedAsWord = new Set<string>();
  /** The folders of the notes in `linked`. */
  readonly linkingFolders = new Set<string>();
}

/** Existing links support an ordinary word if this many notes, and this share of its mentions, link it. */
const MIN_SUPPORTING_NOTES = 3;
const MIN_SUPPORTING_SHARE = 0.25;
/** A word is common if, at the vault's link rate, at least this many of its unlinked mentions would be links. */
const COMMON_WORD_THRESHOLD = 1.5;
/** The lower bound of the link rate, so that a word in 20 notes is common even in a vault without links. */
const MIN_LINK_RATE = COMMON_WORD_THRESHOLD / 20;
/** The absence of one kind of link is evidence only among at least this many other links. */
const MIN_LINK_SAMPLE_SIZE = 20;
/** A name that is linked from this many folders has the same meaning throughout the vault. */
const MIN_FOLDERS_OF_GENERAL_NAME = 6;
/** Below this number of prose characters, chance matches are few, and the statistics are meaningless. */
const SMALL_VAULT_LENGTH = 5000;
const CAPITAL_PATTERN = /\p{Lu}/u;

/** Records how a vault writes and links the names of its notes, and decides from that which mentions to link. */
export class NameUsage {
  private readonly statisticsByName = new Map<NoteName, NameStatistics>();
  /** For each folder, the link keys of the targets of its notes. */
  private readonly linkKeysByFolder = new Map<string, Set<string>>();
  private proseLength = 0;
  private linkedCount = 0;
  private linkedAsWordCount = 0;
  private unlinkedCount = 0;

  constructor(
    private readonly titleMatcher: TitleMatcher,
    notes: readonly { readonly path: string; readonly links: readonly string[] }[],
  ) {
    for (const { path, links } of notes)
      for (const target of links)
        this.linkKeysByFolder.getOrInsert(posix.dirname(path), new Set()).add(getLinkKey(target));
  }

  /** Adds the mentions and links in the body of the note at `path` to the statistics. */
  addSample(path: string, linkableText: string, links: readonly Link[]): void {
    this.proseLength += linkableText.replace(/[\0\s]+/g, '').length;
    for (const link of links) this.addLink(path, link);
    const linkKeys = new Set([path, ...links.map(({ target }) => target)].map(getLinkKey));
    for (const { name, from, to } of this.titleMatcher.findMatches(linkableText)) {
      const { unlinked, usedAsWord } = this.getStatistics(name);
      if (!CAPITAL_PATTERN.test(linkableText.slice(from, to))) usedAsWord.add(path);
      if (linkKeys.has(getLinkKey(name.path)) || unlinked.has(path)) continue;
      this.unlinkedCount++;
      unlinked.add(path);
    }
  }

  /** Returns true if a mention of `name` in the note at `sourcePath` is likely to refer to the note of that name. */
  shouldLink(name: NoteName, context: MentionContext, sourcePath: string): boolean {
    const { linked, linkedElsewhere, unlinked, usedAsWord } = this.getStatistics(name);
    if (context.isInLongerName || linkedElsewhere.size > linked.size) return false;
    if (context.casing === 'initial' && usedAsWord.size === 0) return true;
    if (context.casing === 'proper' && !context.isPhrase && usedAsWord.size < unlinked.size / 2) return true;
    if (this.isUnrelatedToFolder(name, posix.dirname(sourcePath))) return false;
    return context.isPhrase || context.casing === 'proper' || this.shouldLinkOrdinaryWord(name, context);
  }

  private shouldLinkOrdinaryWord(name: NoteName, context: MentionContext): boolean {
    if (this.proseLength < SMALL_VAULT_LENGTH) return true;
    if (context.hasAdjacentContentWord) return false;
    const { linked, linkedAsWord, unlinked } = this.getStatistics(name);
    const linkedShare = linked.size / (linked.size + unlinked.size);
    if (linkedAsWord.size >= MIN_SUPPORTING_NOTES && linkedShare >= MIN_SUPPORTING_SHARE) return true;
    // The vault links other ordinary words, but links this one mostly as a proper name.
    if (linked.size > linkedAsWord.size && this.linkedAsWordCount >= MIN_LINK_SAMPLE_SIZE) return false;
    const linkRate = Math.max(MIN_LINK_RATE, this.linkedCount / (this.linkedCount + this.unlinkedCount || 1));
    return !name.isAlias && unlinked.size * linkRate < COMMON_WORD_THRESHOLD;
  }

  /**
   * Returns true if `name` is also ordinary wording (without capitals or digits), and only a few other folders link
   * it, although `folder` has many links. The wording then probably has another meaning in `folder`.
   */
  private isUnrelatedToFolder(name: NoteName, folder: string): boolean {
    const { usedAsWord, linkedAsWord, linkingFolders } = this.getStatistics(name);
    const linkKeys = this.linkKeysByFolder.get(folder) ?? new Set();
    return (
      usedAsWord.size > 0 &&
      !/\d/.test(name.text) &&
      linkedAsWord.size < MIN_SUPPORTING_NOTES &&
      linkingFolders.size > 0 &&
      linkingFolders.size < MIN_FOLDERS_OF_GENERAL_NAME &&
      linkKeys.size >= MIN_LINK_SAMPLE_SIZE &&
      !linkKeys.has(getLinkKey(name.path)) &&
      posix.dirname(name.path) !== folder
    );
  }

  private addLink(path: string, { target, label }: Link): void {
    const text = label ?? target;
    const [match] = this.titleMatcher.findMatches(text);
    if (match?.from !== 0 || match.to !== text.length) return;
    const { linked, linkedAsWord, linkedElsewhere, linkingFolders } = this.getStatistics(match.name);
    if (getLinkKey(target) !== getLinkKey(match.name.path)) return void linkedElsewhere.add(path);
    if (!linked.has(path)) this.linkedCount++;
    linked.add(path);
    linkingFolders.add(posix.dirname(path));
    if (CAPITAL_PATTERN.test(text)) return;
    this.linkedAsWordCount++;
    linkedAsWord.add(path);
  }

  private getStatistics(name: NoteName): NameStatistics {
    return this.statisticsByName.getOrInsertComputed(name, () => new NameStatistics());
  }
}
