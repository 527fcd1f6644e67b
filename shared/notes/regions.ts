import { escapeMarkdown, formatCallout } from '../markdown/escape';
import type { NoteParts } from '../markdown/frontmatter';
import { computeFingerprint } from './fingerprint';

export const REGIONS = ['generated', 'problem', 'controls'] as const;
export type RegionName = (typeof REGIONS)[number];

/** A parsed note body: the generated regions, and the user text before and after them. Line endings are LF. */
export interface NoteBody {
  readonly before: string;
  readonly after: string;
  readonly regions: Readonly<Partial<Record<RegionName, string>>>;
  /** False if a region has no end marker, as in a partially written file. */
  readonly complete: boolean;
}

const MARKER_PATTERN = /^[ \t]*%% ?errand:(generated|problem|controls|end) ?%%[ \t]*(?:\n|$)/gm;

export function parseBody(text: string): NoteBody {
  const body = text.replace(/\r\n?/g, '\n');
  const userSegments: string[] = [];
  const regions: Partial<Record<RegionName, string>> = {};
  let openRegion: RegionName | null = null;
  let complete = true;
  let offset = 0;
  const consumeSegment = (end: number): void => {
    const segment = body.slice(offset, end);
    if (openRegion) regions[openRegion] = (regions[openRegion] ?? '') + segment;
    else userSegments.push(segment);
  };
  for (const match of body.matchAll(MARKER_PATTERN)) {
    consumeSegment(match.index);
    if (openRegion && match[1] !== 'end') complete = false;
    openRegion = match[1] === 'end' ? null : (match[1] as RegionName);
    offset = match.index + match[0].length;
  }
  consumeSegment(body.length);
  const [before = '', ...rest] = userSegments;
  return {
    before,
    after: rest.map(trimBlankLines).filter(Boolean).join('\n\n'),
    regions,
    complete: complete && openRegion === null,
  };
}

export function formatBody({ before, after, regions }: Omit<NoteBody, 'complete'>): string {
  const blocks = REGIONS.flatMap((name) => {
    const text = trimBlankLines(regions[name] ?? '');
    return text ? `%% errand:${name} %%\n\n${text}\n\n%% errand:end %%` : [];
  });
  if (after) blocks.push(after);
  if (blocks.length === 0) return before;
  const separator = before === '' || before.endsWith('\n\n') ? '' : before.endsWith('\n') ? '\n' : '\n\n';
  return `${before}${separator}${blocks.join('\n\n')}\n`;
}

export const PROBLEM_TITLE = 'Errand could not process this note';
/** The fingerprint of the title in note format 1, whose callouts list only the fingerprints of their body lines. */
const FORMAT_1_TITLE_FINGERPRINT = '732k9j';
const PROBLEM_HEADER = /^> ?\[!failure\] ([^%]*)(?:%%([a-z\d ]*)%%)?/;

/** The callout lists its lines' fingerprints in a comment, not in a property, because the frontmatter may be invalid. */
export function formatProblem(problem: string | null): string {
  if (problem === null) return '';
  const text = escapeMarkdown(problem);
  return formatCallout(
    'failure',
    `${PROBLEM_TITLE} %%${[PROBLEM_TITLE, ...text.split('\n')].map(computeFingerprint).join(' ')}%%`,
    text,
  );
}

/** Returns the user-written lines of the problem region `problem`. */
export function extractUserLines(problem: string): string[] {
  const lines = problem.split('\n');
  const generatedFingerprints = new Set([
    FORMAT_1_TITLE_FINGERPRINT,
    ...lines.flatMap((line) => PROBLEM_HEADER.exec(line)?.[2]?.split(' ') ?? []),
  ]);
  return lines
    .map((line) =>
      line.replace(PROBLEM_HEADER, (_, title: string) =>
        generatedFingerprints.has(computeFingerprint(title)) ? '' : title,
      ),
    )
    .filter((line) => /[^\s>]/.test(line) && !generatedFingerprints.has(computeFingerprint(line.replace(/^> ?/, ''))));
}

/**
 * Replaces only the problem region of the body `text`, or removes it if `problem` is ''. A new region is inserted
 * before the other regions and after the leading user text, which would otherwise no longer be parsed as the prompt.
 */
export function setProblemRegion(text: string, problem: string): string {
  const body = text.replace(/\r\n?/g, '\n');
  const markers = [...body.matchAll(MARKER_PATTERN)];
  const markerIndex = markers.findIndex(
    (marker, index) => marker[1] === 'problem' && markers[index + 1]?.[1] === 'end',
  );
  const [opening, closing] = markerIndex < 0 ? [] : markers.slice(markerIndex);
  const region = problem && `%% errand:problem %%\n\n${problem}\n\n%% errand:end %%\n`;
  if (opening && closing) {
    const userLines = extractUserLines(body.slice(opening.index + opening[0].length, closing.index)).map(
      (line) => `${line}\n`,
    );
    const [head, tail] = [
      body.slice(0, opening.index),
      region + userLines.join('') + body.slice(closing.index + closing[0].length),
    ];
    return (tail === '' || (!region && tail.startsWith('\n')) ? head.replace(/\n\n$/, '\n') : head) + tail;
  }
  if (!region) return body;
  const insertOffset = markers[0]?.index;
  if (insertOffset !== undefined) return `${body.slice(0, insertOffset)}${region}\n${body.slice(insertOffset)}`;
  return `${body}${body === '' ? '' : body.endsWith('\n') ? '\n' : '\n\n'}${region}`;
}

/** Escapes the region markers in `text`, so that it cannot open or close a region. */
export function escapeMarkers(text: string): string {
  return text.replace(MARKER_PATTERN, (marker) => marker.replace('errand:', 'errand:\u200b'));
}

export function trimBlankLines(text: string): string {
  return text.replace(/^\s*\n/, '').trimEnd();
}

/** Returns the note's text with `body` as its body, converted to the note's line endings. */
export function replaceBody({ opening, yaml, closing, eol }: NoteParts, body: string): string {
  return opening + yaml + (closing && !closing.endsWith('\n') ? closing + eol : closing) + body.replaceAll('\n', eol);
}
