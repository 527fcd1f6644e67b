import { LIMITS } from '../../../shared/limits';
import { escapePropertyValue } from '../../../shared/markdown/escape';
import { getProperty, setProperties, type Properties } from '../../../shared/markdown/frontmatter';
import {
  CONTROLS,
  formatControlLine,
  formatHiddenControlLine,
  getAvailableControls,
  readControls,
  type Control,
} from '../../../shared/notes/controls';
import { formatBody, formatProblem, replaceBody } from '../../../shared/notes/regions';
import { MIRROR, type GraphNode } from '../../ontology/ontology';
import { hashText } from '../../vault/files';
import { getCodec } from '../codecs';
import type { Codec, RenderContext } from '../codecs/codec';
import type { ParsedNote } from '../codecs/parsed-note';
import { canonicalizeProperty, encodeProperty, getFrontmatterFields } from '../codecs/properties';
import { extractRegionUserText } from '../codecs/region-user-text';
import type { ImportResult } from './edit-importer';
import type { NewRevision, RevisionHistory } from './revisions';

/** Reserved for the frontmatter, the other regions and rounding. */
const RESERVED_BYTES = 600_000;
/** The size of the user's text is rounded down to a multiple of this, so that typing does not outdate the note. */
const USER_TEXT_STEP_BYTES = 100_000;

export interface RenderResult {
  readonly revision: NewRevision;
  /** True if the note already has the rendered content, ignoring formatting. */
  readonly isUpToDate: boolean;
  renderText(revisionNumber: number): string;
}

/** Renders `node` on top of the existing `note`, preserving the user's properties, comments and text. */
export function renderNote(
  node: GraphNode,
  note: ParsedNote,
  importResult: ImportResult,
  revisions: RevisionHistory,
  context: RenderContext,
): RenderResult {
  const type = context.ontology.getType(node.tag);
  const codec = getCodec(type);
  const problem = [...importResult.problems, node.get(MIRROR.problem)].filter(Boolean).join(' ') || null;
  const availableControls = codec.kind
    ? getAvailableControls(codec.kind, node.state).filter(
        ({ name }) => !(name === 'undo' && node.is('Proposal') && node.get('undoing')),
      )
    : [];

  const userProperties: Properties = {};
  const systemProperties: Properties = {};
  const values: Record<string, string> = {};
  const placeholderNames = codec.getPlaceholderProperties?.(node) ?? [];
  for (const field of getFrontmatterFields(type)) {
    const currentProperty = getProperty(note.properties, field.mirror);
    const renderedProperty = encodeProperty(
      field,
      node.get(field.name),
      field.owner === 'system' ? undefined : currentProperty,
      context,
    );
    if (field.owner === 'system') {
      systemProperties[field.mirror] = renderedProperty;
      continue;
    }
    values[field.name] = canonicalizeProperty(field, renderedProperty);
    const isDifferent = values[field.name] !== canonicalizeProperty(field, currentProperty);
    if (
      isDifferent
        ? !importResult.preservedNames.has(field.mirror)
        : currentProperty === undefined && placeholderNames.includes(field.name)
    )
      userProperties[field.mirror] = renderedProperty ?? null;
  }
  const renderedBodyFields = codec.renderBodyFields?.(node) ?? {};
  const parsedBodyFields = codec.parseBodyFields?.(note.body, node) ?? {};
  for (const [name, value] of Object.entries(renderedBodyFields)) values[name] = JSON.stringify(value);

  const stateProperty = node.state ? { [codec.kind ? 'state' : 'errand_state']: node.state } : {};
  Object.assign(systemProperties, codec.getProperties?.(node, context), {
    errand_problem: problem === null ? undefined : escapePropertyValue(problem),
    errand_ignored: undefined,
  });
  const regions = {
    generated: codec.formatGeneratedRegion(
      node,
      context,
      computeMaxRegionBytes(note, Object.values(renderedBodyFields)),
    ),
    problem: formatProblem(problem),
    controls: formatControlLines(codec, node, availableControls, note, importResult),
  };
  // Checkbox states are user input and are excluded from the signature, so unchecking a change does not make the note
  // outdated.
  const signature = hashText(
    JSON.stringify([
      stateProperty,
      systemProperties,
      regions.generated.replace(/^- \[[x ]\]/gm, ''),
      regions.controls.replace(/\[[x ]\]/g, ''),
    ]),
  );

  const { latest } = revisions;
  const isUpToDate =
    note.id !== null &&
    note.revision === latest?.get('number') &&
    signature === latest.get('signature') &&
    // An empty `state` is not restored, because the user may be about to type another one.
    (!codec.kind ||
      importResult.preservedNames.has('state') ||
      [node.state, null, ''].includes(getProperty(note.properties, 'state') as string | null)) &&
    // A control is consumed for one revision, so checking it again requires a new one.
    latest.getList('spent').length === 0 &&
    getProperty(note.properties, 'errand_ignored') === undefined &&
    (problem !== null || (note.body.regions.problem ?? getProperty(note.properties, 'errand_problem')) === undefined) &&
    Object.values(userProperties).every((value) => value === null) &&
    Object.keys(userProperties).every((key) => getProperty(note.properties, key) === undefined) &&
    Object.keys(renderedBodyFields).every((name) => values[name] === JSON.stringify(parsedBodyFields[name])) &&
    importResult.checkedControls.every((name) => importResult.preservedNames.has(name));

  const renderText = (revisionNumber: number): string => {
    const regionUserText = extractRegionUserText(note.body, revisions.getGeneratedRegions(), codec.kind);
    const userText = {
      before: note.body.before,
      after: [regionUserText, note.body.after].filter(Boolean).join('\n\n'),
    };
    const body = formatBody({
      ...(codec.renderUserText?.(note.body, node, context, importResult.checkedControls, regionUserText) ?? userText),
      regions,
    });
    // Every control keeps its property in every state, so that a merged check cannot move to another property.
    const controls = (codec.kind ? CONTROLS[codec.kind] : []).map(({ name }) => [name, false] as const);
    const stateAndControlEntries = Object.entries({ ...stateProperty, ...Object.fromEntries(controls) }).filter(
      ([name]) => !importResult.preservedNames.has(name),
    );
    const caseVariantKeys = Object.keys(note.properties).filter((key) =>
      stateAndControlEntries.some(
        ([name]) => key !== name && key.toLowerCase() === name && Object.hasOwn(note.properties, name),
      ),
    );
    const linterProperties =
      codec.kind && getProperty(note.properties, 'disabled rules') === undefined ? { 'disabled rules': ['all'] } : {};
    const identityProperties = {
      errand_kind: codec.kind,
      errand_id: node.get(MIRROR.id),
      errand_rev: revisionNumber,
    };
    return setProperties(replaceBody(note.parts, body), {
      ...Object.fromEntries(stateAndControlEntries),
      ...Object.fromEntries(caseVariantKeys.map((key) => [key, undefined])),
      ...userProperties,
      ...systemProperties,
      ...identityProperties,
      ...linterProperties,
    });
  };
  return {
    isUpToDate,
    renderText,
    revision: {
      state: node.state,
      signature,
      generated: regions.generated,
      availableControls: availableControls.map(({ name }) => name),
      values,
      texts: renderedBodyFields,
    },
  };
}

/** Returns the size that remains for the generated region beside the user's text and `bodyValues`, such as the prompt. */
function computeMaxRegionBytes({ body }: ParsedNote, bodyValues: readonly unknown[]): number {
  const fieldText = bodyValues.filter((value) => typeof value === 'string').join('');
  const userBytes =
    Math.max(Buffer.byteLength(body.before), Buffer.byteLength(fieldText)) + Buffer.byteLength(body.after);
  const remainingBytes = LIMITS.generatedNoteBytes - RESERVED_BYTES - userBytes + (userBytes % USER_TEXT_STEP_BYTES);
  return Math.max(remainingBytes, USER_TEXT_STEP_BYTES);
}

/**
 * Returns one line for each control of the note's kind, in a fixed order. Only a draft displays Run, and a node with
 * `settled` set displays no control, so that finished work does not appear in task lists.
 */
function formatControlLines(
  { kind }: Codec,
  node: GraphNode,
  availableControls: readonly Control[],
  { body }: ParsedNote,
  { preservedNames }: ImportResult,
): string {
  if (!kind) return '';
  const isSettled = node.is('WorkItem', 'Proposal') && node.get('settled');
  const { checked } = readControls(kind, {}, body.regions.controls ?? '');
  return CONTROLS[kind]
    .map((control) =>
      !isSettled && availableControls.includes(control) && (control.name !== 'run' || node.state === 'draft')
        ? formatControlLine(control, preservedNames.has(control.name) && checked.includes(control))
        : formatHiddenControlLine(control),
    )
    .join('\n');
}
