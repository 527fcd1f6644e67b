import { detectActiveContent } from '../../../shared/markdown/escape';
import { computeLineEdits } from '../../text/text-edits';
import type { FileChange } from '../../vault/file-change';

const SCRIPT_PATTERN = /<%[^]*?(?:%>|$)|<script\b[^]*?(?:<\/script|$)/gi;
const FENCE_PATTERN = /(?<![`~])(`{3,40}|~{3,40})[^]*?(?:\1|$)/g;

/**
 * Describes the content added by a change that would execute or load a resource, either in the added lines or inside an
 * existing script.
 */
export function findAddedActiveContent({ before, after }: FileChange): string[] {
  if (after === null || before === after) return [];
  const addedLines = computeLineEdits(before ?? '', after).map(({ text }) => text);
  const existingBlocks = new Set(extractCodeBlocks(before ?? ''));
  const openingLines = extractCodeBlocks(after).flatMap((block) =>
    existingBlocks.has(block) ? [] : (block.split('\n', 1)[0] ?? ''),
  );
  return detectActiveContent([...addedLines, ...openingLines].join('\n'));
}

function extractCodeBlocks(text: string): string[] {
  const scripts = text.includes('<') ? text.match(SCRIPT_PATTERN) : null;
  const fences = text.includes('```') || text.includes('~~~') ? text.match(FENCE_PATTERN) : null;
  return [...(scripts ?? []), ...(fences ?? [])];
}
