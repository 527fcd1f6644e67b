import { ErrandError } from '../../../shared/error';
import { CONTROLS } from '../../../shared/notes/controls';
import {
  formatContinuationLink,
  formatMessage,
  formatTranscriptHeading,
  formatTruncationNotice,
} from '../../../shared/notes/transcript';
import { MIRROR, type GraphNode, type Ontology } from '../../ontology/ontology';
import type { TypedNode } from '../../ontology/typed-node';
import { getKey, getNotePath, toMessageJson } from '../../ontology/views/work-views';
import { getCodec } from '../codecs';
import { parseNote, type ParsedNote } from '../codecs/parsed-note';
import { extractRegionUserText } from '../codecs/region-user-text';
import { formatFooter } from '../sync/transcript-writer';
import { RevisionHistory } from './revisions';

const GENERATED_PROPERTIES = new Set([
  'state',
  'agent',
  'subject',
  'feedback',
  'disabled rules',
  ...Object.values(CONTROLS).flatMap((controls) => controls.map(({ name }) => name)),
]);

/** Returns true if `text` contains user-written content, or cannot be parsed. */
export function hasUserText(ontology: Ontology, node: GraphNode, text: string): boolean {
  let note: ParsedNote;
  try {
    note = parseNote(text);
  } catch (error) {
    if (error instanceof ErrandError) return true;
    throw error;
  }
  if (
    listUserPropertyNames(note).length > 0 ||
    listYamlComments(note.parts.yaml).length > 0 ||
    note.properties.feedback ||
    !note.id?.startsWith(node.get(MIRROR.id) ?? '\0')
  )
    return true;
  return node.is('AgentRun') ? hasUserTextInTranscript(ontology, node, note) : hasUserTextInBody(ontology, node, note);
}

/** Returns the names of the properties that the user added to a generated note. */
export function listUserPropertyNames({ properties }: ParsedNote): string[] {
  return Object.keys(properties).filter(
    (key) => !key.startsWith('errand_') && !GENERATED_PROPERTIES.has(key.toLowerCase()),
  );
}

export function listYamlComments(yaml: string): string[] {
  return yaml.replace(/"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/g, '').match(/(?<=^|\s)#.*/gm) ?? [];
}

function hasUserTextInBody(ontology: Ontology, node: GraphNode, { body }: ParsedNote): boolean {
  const revisions = new RevisionHistory(ontology, node.id, 0);
  if (
    body.after ||
    !body.complete ||
    extractRegionUserText(body, revisions.getGeneratedRegions(), getCodec(ontology.getType(node.tag)).kind)
  )
    return true;
  if (!node.is('WorkItem')) return body.before.trim() !== '';
  // The prompt counts as generated text only if Errand wrote it into the note and the user has not edited it since.
  const isUserWritten =
    node.get('origin') !== null ||
    node.get('prompt_edited') ||
    ontology.countNodes('Reply', { where: { work: node.id } }) > 0;
  return (
    isUserWritten ||
    body.before.trim() !== String(getCodec(ontology.getType(node.tag)).renderBodyFields?.(node).prompt ?? '').trim()
  );
}

function hasUserTextInTranscript(ontology: Ontology, run: TypedNode<'AgentRun'>, { parts }: ParsedNote): boolean {
  const unmatchedLines = new Set(
    parts.body
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter(Boolean),
  );
  const removeGeneratedLines = (text: string): void =>
    text.split('\n').forEach((line) => unmatchedLines.delete(line.trim()));
  for (const [partIndex, path] of [getNotePath(run) ?? '', ...run.getList('transcript_parts')].entries()) {
    removeGeneratedLines(formatTranscriptHeading(run.get('agent') ?? '', run.get('attempt') ?? 1, partIndex + 1));
    removeGeneratedLines(formatContinuationLink(path, partIndex + 1));
  }
  removeGeneratedLines(formatTruncationNotice(getKey(run)));
  // The notice of note format 1.
  removeGeneratedLines(`The rest is left out. \`errand agent messages ${getKey(run)}\` prints all of it.`);
  removeGeneratedLines(formatFooter(run));
  for (const id of ontology.queryIds('AgentMessage', { where: { run: run.id } })) {
    if (unmatchedLines.size === 0) break;
    removeGeneratedLines(formatMessage(toMessageJson(ontology.requireNode(id))));
  }
  return unmatchedLines.size > 0;
}
