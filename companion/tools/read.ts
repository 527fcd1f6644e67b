import { readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { z } from 'zod';
import { ErrandError, formatError } from '../../shared/error';
import { isMarkdown, normalizeName } from '../../shared/paths';
import type { ReadableNote } from '../access/agent-vault-view';
import { parseMarkdownStructure } from '../formats/markdown';
import { readNote } from '../vault/files';
import { createTextOutput, defineTool, offsetSchema, pathSchema, type ToolOutput } from './tool';

/** Characters per page. Agent CLIs truncate longer tool output, or move it to a file that the agent cannot open. */
const PAGE_LENGTH = 20_000;
const MAX_LISTED_HEADINGS = 100;
/** Model APIs accept at most 5 MB after base64 encoding. */
const MAX_IMAGE_MB = 3.5;
const MAX_DOCUMENT_MB = 32;

const IMAGE_MIME_TYPES: Readonly<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};
const PLAIN_TEXT_EXTENSIONS = ['.txt', '.csv', '.tsv', '.svg', '.canvas', '.base', '.bib', '.srt', '.vtt'];

export const readNoteTool = defineTool({
  description: "Read a note's exact text, including frontmatter. Long notes are paginated.",
  inputSchema: z.object({
    path: pathSchema,
    heading: z.string().optional().describe('Read only the section under this heading'),
    offset: offsetSchema,
  }),
  isIndexRequired: ({ path }, view) => view.getReadableNote(path) === null,
  run({ path, heading, offset }, { view }) {
    const note = view.requireNote(path);
    const page = paginateText(heading ? extractSection(note, heading) : note.text, offset);
    return note.path === path ? page : [...page, ...createTextOutput(`\n[The path of this note is ${note.path}]`)];
  },
});

export const readAttachmentTool = defineTool({
  description: `Read the text of a PDF or plain-text file (${PLAIN_TEXT_EXTENSIONS.join(' ')}), or view an image.`,
  inputSchema: z.object({ path: pathSchema, offset: offsetSchema }),
  async run({ path: rawPath, offset }, { view }) {
    const path = view.requirePath(rawPath);
    const file = join(view.index.vault, path);
    const extension = extname(path).toLowerCase();
    const mimeType = IMAGE_MIME_TYPES[extension];
    if (isMarkdown(path))
      throw new ErrandError('not_an_attachment', `${path} is a note, not an attachment.`, 'Use read_note.');
    if (!mimeType && extension !== '.pdf' && !PLAIN_TEXT_EXTENSIONS.includes(extension))
      throw new ErrandError(
        'unreadable',
        `${path} has an unsupported file type. Expected a PDF, an image or a plain-text file.`,
      );
    const maxSizeMb = mimeType ? MAX_IMAGE_MB : MAX_DOCUMENT_MB;
    if (statSync(file).size > maxSizeMb * 2 ** 20)
      throw new ErrandError('too_large', `${path} exceeds the size limit of ${maxSizeMb} MB for its file type.`);
    if (mimeType) return [{ type: 'image', mimeType, data: readFileSync(file, 'base64') }];
    return paginateText(
      extension === '.pdf' ? await extractPdfText(file, path) : (readNote(view.index.vault, path) ?? ''),
      offset,
    );
  },
});

function paginateText(text: string, offset: number): ToolOutput {
  if (offset > text.length)
    throw new ErrandError('bad_offset', `offset ${offset} exceeds the text length of ${text.length}.`);
  let end = offset + PAGE_LENGTH;
  if (end >= text.length) return createTextOutput(text.slice(offset));
  if (/[\udc00-\udfff]/.test(text.charAt(end))) end--;
  return createTextOutput(
    text.slice(offset, end),
    `\n[Truncated: the total length is ${text.length} characters. Continue at offset ${end}]`,
  );
}

/** Returns the text from `requestedHeading` up to the next heading of the same or a higher level. */
function extractSection({ path, text }: ReadableNote, requestedHeading: string): string {
  const { headings } = parseMarkdownStructure(text);
  // The request may include the heading marks.
  const expectedTitles = [requestedHeading.trim(), parseMarkdownStructure(requestedHeading).headings[0]?.title ?? []]
    .flat()
    .map(normalizeName);
  const startHeading = headings.find(({ title }) => expectedTitles.includes(normalizeName(title)));
  if (!startHeading) {
    const titles = headings.slice(0, MAX_LISTED_HEADINGS).map(({ title }) => title);
    throw new ErrandError(
      'no_heading',
      `Heading ${JSON.stringify(requestedHeading)} not found in ${path}. Available headings: ${JSON.stringify(titles)}`,
    );
  }
  return text.slice(
    startHeading.from,
    headings.find(({ from, level }) => from > startHeading.from && level <= startHeading.level)?.from,
  );
}

async function extractPdfText(file: string, path: string): Promise<string> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  // With `verbosity` above 0, PDF.js prints warnings to stdout, which is the MCP transport.
  const { text } = await getDocumentProxy(new Uint8Array(readFileSync(file)), { verbosity: 0 })
    .then((pdf) => extractText(pdf).finally(() => pdf.loadingTask.destroy()))
    .catch((error: unknown) => {
      throw new ErrandError('unreadable', `Failed to parse ${path} as a PDF: ${formatError(error)}`);
    });
  if (text.every((page) => page.trim() === ''))
    throw new ErrandError('unreadable', `${path} contains no extractable text. It may be a scanned document.`);
  return text.map((page, index) => `[Page ${index + 1}]\n${page}`).join('\n\n');
}
