/** Decides whether a work note without an ID repeats a request that was already imported. */
import { diffChars } from 'diff';
import { getProperty } from '../../../shared/markdown/frontmatter';
import { formatLocalTime } from '../../../shared/time';
import { MIRROR, type Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import type { ParsedNote } from '../codecs/parsed-note';
import { canonicalizeProperty, getFrontmatterFields } from '../codecs/properties';
import { containsWordsInOrder } from './merge-body-text';
import type { NoteBindings } from './note-bindings';
import { RevisionHistory } from './revisions';

/** Until this long after work finishes, a device may still show the request, so any similar prompt is an edit. */
const EDIT_WINDOW_MS = 10 * 60_000;
/** Until this long after work finishes, a device that was offline may still correct a typo. */
const TYPO_WINDOW_MS = 24 * 60 * 60_000;
const MAX_TYPO_LENGTH = 4;
/** Bounds the time of one comparison. */
const MAX_EDIT_DISTANCE = 500;

/** Returns the work that was imported from `path` and whose request `note`, saved at `savedAt`, repeats, or null. */
export function findRequestedWork(
  ontology: Ontology,
  bindings: NoteBindings,
  path: string,
  note: ParsedNote,
  savedAt: number,
): TypedNode<'WorkItem'> | null {
  const boundNode = bindings.findNodeByPath(path);
  const candidates = [
    ...(boundNode?.is('WorkItem') && boundNode.get('origin') !== null ? [boundNode] : []),
    ...ontology.queryNodes('WorkItem', { where: { origin: path.normalize('NFC') }, descending: true, limit: 1 }),
  ];
  return candidates.find((work) => isLateRequest(ontology, work, note, savedAt)) ?? null;
}

function isLateRequest(ontology: Ontology, work: TypedNode<'WorkItem'>, note: ParsedNote, savedAt: number): boolean {
  // The work's own note with its ID deleted is a request for new work.
  if (getProperty(note.properties, 'errand_created') === formatLocalTime(work.get('created_at') ?? 0)) return false;
  const ageMs = savedAt - (work.get('finished_at') ?? Infinity);
  // A request that is saved after the finished note was deleted is new.
  if (work.get(MIRROR.note) === null && ageMs > 0) return false;
  const revisions = new RevisionHistory(ontology, work.id, 0);
  const prompt = note.body.before + note.body.after;
  const knownPrompts = [revisions.getRenderedText('prompt'), work.get('prompt') ?? ''];
  if (ageMs <= EDIT_WINDOW_MS) return knownPrompts.some((knownPrompt) => isSimilarPrompt(knownPrompt, prompt));

  const hasNewProperty = getFrontmatterFields(ontology.getType(work.tag)).some(
    (field) =>
      field.owner !== 'system' &&
      revisions.isEdit(field.name, canonicalizeProperty(field, getProperty(note.properties, field.mirror))),
  );
  return (
    !hasNewProperty &&
    knownPrompts.some((knownPrompt) =>
      ageMs <= TYPO_WINDOW_MS
        ? isSameExceptTypo(knownPrompt, prompt)
        : stripWhitespace(knownPrompt) === stripWhitespace(prompt),
    )
  );
}

/** Returns true if the prompts differ by a few characters at most, and not in a number or a label such as "B". */
export function isSameExceptTypo(a: string, b: string): boolean {
  const listLabels = (prompt: string): string => String(prompt.match(/\p{N}+|\b[A-Z]\b/gu));
  return listLabels(a) === listLabels(b) && isWithinEditDistance(a, b, MAX_TYPO_LENGTH);
}

export function stripWhitespace(text: string): string {
  return text.replace(/\s+/g, '').normalize('NFC');
}

/** Returns true if `prompt` has few edits, or has every word of `knownPrompt` in the same order. */
function isSimilarPrompt(knownPrompt: string, prompt: string): boolean {
  return (
    (knownPrompt !== '' && containsWordsInOrder(prompt, knownPrompt)) ||
    isWithinEditDistance(knownPrompt, prompt, MAX_EDIT_DISTANCE)
  );
}

/** Counts inserted and deleted characters. They may be at most a third of the characters of both texts. */
function isWithinEditDistance(a: string, b: string, maxDistance: number): boolean {
  const [first, second] = [stripWhitespace(a), stripWhitespace(b)];
  const maxEditLength = Math.min(maxDistance, Math.floor((first.length + second.length) / 3));
  return first === second || diffChars(first, second, { maxEditLength }) !== undefined;
}
