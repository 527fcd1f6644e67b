import type { TFile } from 'obsidian';
import { splitNote } from '../../shared/markdown/frontmatter';
import { parseTranscript, type TextBlock } from '../../shared/notes/parse-blocks';
import { getTranscriptPartId } from '../../shared/notes/transcript';
import { toText, type NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';

interface TranscriptPart {
  readonly text: string;
  readonly passages: TextBlock[];
}

/** Caches parsed parts. Only the last part of a transcript is appended to, so the others are parsed once. */
const partCache = new WeakMap<TFile, TranscriptPart>();

/** Returns the blocks of all transcript parts of the latest run of `work`. */
export async function readTranscript({ app, noteCache }: PluginContext, work: NoteSummary): Promise<TextBlock[]> {
  const parts = new Map<TFile, TranscriptPart>();
  let file = noteCache.resolveFile(work.transcript, work.path);
  const runKey = toText(file && app.metadataCache.getFileCache(file)?.frontmatter?.errand_id);
  while (file && !parts.has(file)) {
    // The file may be deleted between the lookup and the read.
    const text = await app.vault.cachedRead(file).catch(() => '');
    const cachedPart = partCache.get(file);
    const part = cachedPart?.text === text ? cachedPart : { text, passages: parseTranscript(splitNote(text).body) };
    partCache.set(file, part);
    parts.set(file, part);
    file = noteCache.findTranscriptPart(getTranscriptPartId(runKey, parts.size + 1));
  }
  return [...parts.values()].flatMap(({ passages }) => passages);
}
