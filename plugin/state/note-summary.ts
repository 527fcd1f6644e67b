import { stripZeroWidthSpaces } from '../../shared/markdown/escape';
import { getProperty, type Properties } from '../../shared/markdown/frontmatter';
import { readLinkProperty } from '../../shared/markdown/wikilinks';
import {
  getAvailableControls,
  isNoteKind,
  readCheckbox,
  type Control,
  type NoteKind,
} from '../../shared/notes/controls';
import { FOLDERS, getNoteTitle, isInFolder, normalizeName } from '../../shared/paths';
import { parseTime } from '../../shared/time';

/** The parsed frontmatter of one Errand note. Links are unresolved. */
export interface NoteSummary {
  readonly path: string;
  /** Null for any other note with an `errand_problem` property, such as an invalid agent note. */
  readonly kind: NoteKind | null;
  readonly id: string;
  readonly title: string;
  readonly state: string;
  readonly agent: string;
  readonly problem: string;
  /** True for a duplicate or unrecognized note, which the companion ignores. */
  readonly isIgnored: boolean;
  readonly controls: readonly Control[];
  /** The checked control that the companion has not processed yet. */
  readonly pendingControl: Control | null;
  readonly held: string;
  readonly modified: number;
  readonly created: number;
  readonly started: number | null;
  readonly finished: number | null;
  readonly changeCount: number;
  readonly hasActiveContent: boolean;
  /** The normalized paths of the notes that a pending proposal would change. */
  readonly targetPaths: readonly string[];
  readonly transcript: string | null;
  readonly proposal: string | null;
  readonly work: string | null;
  readonly runCount: number;
  readonly cost: number;
}

export function parseNoteSummary(path: string, modified: number, properties: Properties): NoteSummary | null {
  const getText = (name: string): string => toText(getProperty(properties, name));
  const isUnimportedWork = !properties.errand_kind && isInFolder(path, FOLDERS.work) && getText('agent') !== '';
  const kind = isNoteKind(properties.errand_kind) ? properties.errand_kind : isUnimportedWork ? 'work' : null;
  const problem = toText(properties.errand_problem);
  if (!kind && !problem) return null;

  const id = toText(properties.errand_id);
  const state = kind ? getText('state') || 'draft' : '';
  const isIgnored = properties.errand_ignored === true;
  const controls = (kind && !isIgnored ? getAvailableControls(kind, state) : []).filter(
    ({ name }) => name !== 'undo' || properties.errand_undoing !== true,
  );
  const checkedControls = controls.filter(({ name }) => readCheckbox(getProperty(properties, name)));
  return {
    path,
    kind,
    id,
    title: toText(properties.errand_title) || getTitleWithoutSuffix(path, id),
    state,
    agent: toText(properties.errand_agent) || getText('agent'),
    problem,
    isIgnored,
    controls,
    pendingControl: checkedControls.length === 1 ? (checkedControls[0] ?? null) : null,
    held: toText(properties.errand_held),
    modified,
    created: parseTime(toText(properties.errand_created)) ?? modified,
    started: parseTime(toText(properties.errand_started)),
    finished: parseTime(toText(properties.errand_finished)),
    changeCount: Number(properties.errand_changes) || 0,
    hasActiveContent: properties.errand_active === true,
    targetPaths: toTextList(properties.errand_paths).map(normalizeName),
    transcript: readLinkProperty(properties.errand_transcript),
    proposal: readLinkProperty(properties.errand_proposal),
    work: readLinkProperty(properties.errand_work),
    runCount: Number(properties.errand_runs) || 0,
    cost: Number(properties.errand_cost) || 0,
  };
}

export function toText(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? stripZeroWidthSpaces(String(value)).trim() : '';
}

export function toTextList(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).map(toText).filter(Boolean);
}

export function isControlAvailable({ controls, pendingControl }: NoteSummary, name: Control['name']): boolean {
  return !pendingControl && controls.some((control) => control.name === name);
}

/** Returns the title of `path` without the id or time suffix that makes its file name unique. */
function getTitleWithoutSuffix(path: string, id: string): string {
  return getNoteTitle(path).replace(/ (\w{6})$/, (suffix, code: string) =>
    id.endsWith(code) || /^\d+$/.test(code) ? '' : suffix,
  );
}
