import { getNoteTitle, normalizeName } from '../../shared/paths';
import type { Span } from '../formats/spans';
import { isStopWord } from './function-words';
import { isWholeWord, SYLLABIC_PATTERN, TOKEN_PATTERN } from './word-boundaries';

export interface LinkTarget {
  readonly path: string;
  readonly aliases: readonly string[];
}

/** A title or alias of the note at `path`. */
export interface NoteName {
  readonly text: string;
  readonly path: string;
  readonly isAlias: boolean;
}

export interface TitleMatch extends Span {
  readonly name: NoteName;
}

/** A trie over tokens. Each key is a normalized token with the whitespace before it. */
interface TrieNode {
  children?: Map<string, TrieNode>;
  name?: NoteName;
  /** True if several notes have the name, or a link cannot contain the note's path. */
  isUnlinkable?: boolean;
}

const MAX_NAME_LENGTH = 200;
const ACRONYM_PATTERN = /^[\p{Lu}\d]{2,5}$/u;
const LINK_SYNTAX_PATTERN = /[[\]|#^]/;

/** Index of a vault's titles and aliases, for matching them in prose. */
export class TitleMatcher {
  private readonly root: TrieNode = {};

  constructor(targets: readonly LinkTarget[]) {
    for (const { path, aliases } of targets)
      for (const [index, text] of [getNoteTitle(path), ...aliases].entries())
        this.addName({ text: text.normalize('NFC').trim(), path, isAlias: index > 0 });
  }

  /** Returns every mention of a name in `linkableText`, in order. The longest name at an offset wins. */
  findMatches(linkableText: string): TitleMatch[] {
    const tokens = findTokens(linkableText);
    const matches: TitleMatch[] = [];
    let consumedOffset = 0;
    for (const [startIndex, { from }] of tokens.entries()) {
      if (from < consumedOffset) continue;
      let match: TitleMatch | null = null;
      let node: TrieNode | undefined = this.root;
      for (let index = startIndex, offset = from; node && index < tokens.length; index++) {
        const to = tokens[index]?.to ?? offset;
        node = node.children?.get(normalizeName(linkableText.slice(offset, to)));
        offset = to;
        if (!node?.name || !isWholeWord(linkableText, { from, to })) continue;
        if (ACRONYM_PATTERN.test(node.name.text) && node.name.text !== linkableText.slice(from, to)) continue;
        // An unlinkable name also consumes its tokens, so that no shorter name is matched inside it.
        consumedOffset = to;
        match = node.isUnlinkable ? null : { from, to, name: node.name };
      }
      if (match) matches.push(match);
    }
    return matches;
  }

  private addName(name: NoteName): void {
    const { text, path } = name;
    const minLength = ACRONYM_PATTERN.test(text) || SYLLABIC_PATTERN.test(text) ? 2 : 3;
    if (text.length < minLength || text.length > MAX_NAME_LENGTH || isStopWord(text)) return;
    if (/^[\d\s.]+$/.test(text) || LINK_SYNTAX_PATTERN.test(text)) return;
    let [node, offset] = [this.root, 0];
    for (const { to } of findTokens(text)) {
      node = (node.children ??= new Map<string, TrieNode>()).getOrInsert(normalizeName(text.slice(offset, to)), {});
      offset = to;
    }
    node.name ??= name;
    node.isUnlinkable ||= node.name.path !== path || LINK_SYNTAX_PATTERN.test(path);
  }
}

function findTokens(text: string): Span[] {
  return Array.from(text.matchAll(TOKEN_PATTERN), ({ 0: token, index }) => ({ from: index, to: index + token.length }));
}
