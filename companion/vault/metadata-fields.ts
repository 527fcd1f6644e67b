import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../shared/limits';
import { getLinkKey } from '../../shared/markdown/wikilinks';
import { isMarkdown } from '../../shared/paths';
import { extractCanvasMetadata, isCanvas } from '../formats/canvas';
import { scanReferences } from '../formats/links';
import { extractNoteMetadata } from '../formats/note-metadata';
import type { FieldValues } from '../ontology/ontology';
import { hashText, readNote } from './files';

const HASHED_LINE_COUNT = 2;
const MIN_HASHED_LINE_LENGTH = 16;

/** Returns the fields of a Note node that depend on the content of the file at `path`. */
export function readMetadataFields(vault: string, path: string): FieldValues {
  if (!isMarkdown(path) && !isCanvas(path)) return { kind: 'attachment' };
  let text: string;
  try {
    text = readNote(vault, path) ?? '';
  } catch {
    // The file is offloaded, too large or not UTF-8, so it is a link target but unreadable. A null `stamp` causes a
    // retry.
    const kind = isCanvas(path) ? 'attachment' : 'unreadable';
    return { kind, stamp: null, ...buildEmbedFields(readLatin1References(join(vault, path))) };
  }
  return isCanvas(path) ? buildCanvasFields(text) : buildNoteFields(text);
}

function buildNoteFields(text: string): FieldValues {
  const { aliases, tags, privacyTags, links, embeds, errandId, isGenerated, hasQueries } = extractNoteMetadata(text);
  return {
    kind: isGenerated ? 'errand' : 'note',
    errand_id: errandId,
    hash: hashText(text),
    line_hashes: hashLongestLines(text),
    queries: hasQueries || null,
    aliases,
    tags,
    privacy_tags: privacyTags,
    links,
    link_names: [...new Set(links.map(getLinkKey))],
    ...buildEmbedFields(embeds),
  };
}

function hashLongestLines(text: string): string[] {
  const lines = text.split(/[\r\n]+/).filter((line) => line.length >= MIN_HASHED_LINE_LENGTH);
  return [
    ...new Set(
      lines
        .sort((a, b) => b.length - a.length)
        .slice(0, HASHED_LINE_COUNT)
        .map(hashText),
    ),
  ];
}

function buildCanvasFields(json: string): FieldValues {
  const { tags, privacyTags, embeds } = extractCanvasMetadata(json);
  return { kind: 'attachment', tags, privacy_tags: privacyTags, ...buildEmbedFields(embeds) };
}

/** Returns the files that a non-UTF-8 note references, or null if `file` is not a note or cannot be read. */
function readLatin1References(file: string): string[] | null {
  try {
    if (!isMarkdown(file) || statSync(file).size > LIMITS.noteBytes) return null;
    return [...new Set(scanReferences(readFileSync(file, 'latin1')))].filter(Boolean);
  } catch {
    return null;
  }
}

/** Returns no fields if `embeds` is null, so that a temporarily unreadable file keeps its stored embeds. */
function buildEmbedFields(embeds: string[] | null): FieldValues {
  return embeds ? { embeds, embed_names: [...new Set(embeds.map(getLinkKey))] } : {};
}
