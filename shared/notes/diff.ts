/** The diff of one change, and its text format. Proposal notes, conflict notes, the CLI and the store all use it. */

/** One or more consecutive lines of the same kind. `text` joins them with "\n" and has no final line ending. */
export interface DiffBlock {
  readonly kind: 'context' | 'removed' | 'added';
  readonly text: string;
}

export interface DiffHunk {
  /** Describes the location to the user, such as "line 4". It is never parsed. */
  readonly header: string;
  /** The 1-based line at which the hunk starts in the note. The text format does not preserve it. */
  readonly line?: number;
  readonly blocks: readonly DiffBlock[];
}

export type ChangeDiff = readonly DiffHunk[];

const PREFIXES = { context: ' ', removed: '-', added: '+' } as const;

/** Returns a block with the lines of `text`, or no block if `text` is empty. */
export function createDiffBlocks(kind: DiffBlock['kind'], text: string): DiffBlock[] {
  return text === '' ? [] : [{ kind, text: text.replace(/\r?\n$/, '').replaceAll('\r\n', '\n') }];
}

/** Formats each hunk as an `@@` header line, followed by lines that start with "+ ", "- " or two spaces. */
export function formatDiff(diff: ChangeDiff): string {
  return diff
    .flatMap(({ header, blocks }) => [
      `@@ ${header}`,
      ...blocks.map(({ kind, text }) => `${PREFIXES[kind]} ${text.replaceAll('\n', `\n${PREFIXES[kind]} `)}`),
    ])
    .join('\n');
}

/** The inverse of `formatDiff`. A line with no prefix, which a user or a linter may leave, is context. */
export function parseDiff(text: string): ChangeDiff {
  const hunks: { header: string; blocks: { kind: DiffBlock['kind']; text: string }[] }[] = [];
  for (const line of text === '' ? [] : text.split('\n')) {
    const isHeader = line.startsWith('@@');
    if (isHeader || hunks.length === 0) hunks.push({ header: isHeader ? line.slice(2).trim() : '', blocks: [] });
    if (isHeader) continue;
    const kind = line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : 'context';
    const content = line.replace(/^[-+ ] ?/, '');
    const blocks = hunks.at(-1)?.blocks;
    const lastBlock = blocks?.at(-1);
    if (lastBlock?.kind === kind) lastBlock.text += `\n${content}`;
    else blocks?.push({ kind, text: content });
  }
  return hunks;
}
