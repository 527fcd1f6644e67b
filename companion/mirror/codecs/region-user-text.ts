import { formatCodeBlock } from '../../../shared/markdown/escape';
import {
  parseControlLine,
  parseHiddenControlLine,
  stripTaskMetadata,
  type NoteKind,
} from '../../../shared/notes/controls';
import { extractUserLines, type NoteBody } from '../../../shared/notes/regions';

const TASK_MARKER_PATTERN = /^\s{0,8}(?:[-*+]|\d+[.)])\s+\[.?\]/u;

/**
 * Returns the text that the user typed inside Errand's regions, which must be preserved when they are rendered again.
 * `renderedRegions` is all the text that Errand has written there.
 */
export function extractRegionUserText(
  { regions }: NoteBody,
  renderedRegions: readonly string[],
  kind: NoteKind | undefined,
): string {
  const renderedLineKeys = new Set(renderedRegions.flatMap((region) => region.split('\n').map(getLineKey)));
  const unfencedLines: string[] = [];
  const fencedLines: string[] = [];
  let fence: string | null = null;
  for (const line of (regions.generated ?? '').split('\n')) {
    if (fence !== null && line.trim() === fence) fence = null;
    else if (normalizeLine(line) !== '' && !renderedLineKeys.has(getLineKey(line)))
      (fence === null ? unfencedLines : fencedLines).push(line);
    else fence ??= /^\s{0,8}(`{3,})\w+\s*$/.exec(line)?.[1] ?? null;
  }
  const controlRegionLines = (regions.controls ?? '').split('\n').map((line) => {
    const hiddenLine = kind && parseHiddenControlLine(kind, line);
    if (hiddenLine) return stripTaskMetadata(hiddenLine.trailingText).trim();
    const label = kind && parseControlLine(kind, line)?.control.label;
    return label ? stripTaskMetadata(line.replace(TASK_MARKER_PATTERN, '')).trim().slice(label.length).trim() : line;
  });
  const lines = [
    ...unfencedLines,
    ...extractUserLines(regions.problem ?? ''),
    ...controlRegionLines.filter((line) => normalizeLine(line) !== ''),
  ];
  // An edited diff line is still mostly agent text, so it stays in a code fence.
  return [lines.join('\n'), fencedLines.length > 0 && formatCodeBlock(fencedLines.join('\n'))]
    .filter(Boolean)
    .join('\n\n');
}

/** Keeps the `>` prefix in the comparison key, so that quoted and unquoted lines with equal text differ. */
function getLineKey(line: string): string {
  return (line.trimStart().startsWith('>') ? '>' : '') + normalizeLine(line);
}

/**
 * Strips from `line` what Obsidian, Tasks and linters modify: checkboxes, completion dates, link paths, markers and
 * whitespace.
 */
function normalizeLine(line: string): string {
  return stripTaskMetadata(line.replace(TASK_MARKER_PATTERN, ''))
    .replace(/(\*\*\d+\.\*\* [^[\]]{1,60})\[\[[^[\]]*\]\]/, '$1')
    .replace(/\[\[[^[\]|]*\|/g, '')
    .replace(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu, '')
    .normalize('NFC');
}
