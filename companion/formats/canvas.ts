import { z } from 'zod';
import { scanReferences } from './links';
import { extractNoteMetadata, type NoteMetadata } from './note-metadata';
import { addTrimmedTagNames, findPossibleTags, normalizeTagNames, splitIntoTagNames } from './tag-names';

export interface CanvasMetadata extends Pick<NoteMetadata, 'tags' | 'privacyTags'> {
  /** The files that the cards show or link to, or null if the canvas is invalid. */
  readonly embeds: string[] | null;
}

const optionalString = z.string().default('');
const cardSchema = z.object({
  file: optionalString,
  background: optionalString,
  text: optionalString,
  label: optionalString,
});
const canvasSchema = z.object({ nodes: z.array(cardSchema).default([]), edges: z.array(cardSchema).default([]) });

export function isCanvas(path: string): boolean {
  return /\.canvas$/i.test(path);
}

/** Reads a JSON Canvas file. If it is invalid, it has no tags, and each of its words counts as a privacy tag. */
export function extractCanvasMetadata(json: string): CanvasMetadata {
  const canvas = parseCanvas(json);
  if (!canvas) return { tags: [], privacyTags: normalizeTagNames(splitIntoTagNames(json)), embeds: null };
  const cards = canvas.nodes.map(({ text }) => extractNoteMetadata(text));
  const labelTags = [...canvas.nodes, ...canvas.edges].flatMap(({ label }) => findPossibleTags(label));
  const embeds = canvas.nodes.flatMap(({ file, background, text }) => [file, background, ...scanReferences(text)]);
  return {
    tags: normalizeTagNames(cards.flatMap(({ tags }) => tags)),
    privacyTags: normalizeTagNames([
      ...cards.flatMap(({ privacyTags }) => privacyTags),
      ...addTrimmedTagNames(labelTags),
    ]),
    embeds: [...new Set(embeds)].filter(Boolean),
  };
}

function parseCanvas(json: string): z.infer<typeof canvasSchema> | null {
  try {
    return canvasSchema.parse(JSON.parse(json.trim() || '{}'));
  } catch {
    return null;
  }
}
