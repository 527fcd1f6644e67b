import type { Properties } from '../markdown/frontmatter';

/** The note format version. It is written to `Home.md`, so that an older plugin can detect that it is outdated. */
export const NOTE_FORMAT = 2;

export type NoteKind = 'work' | 'proposal' | 'conflict';
export type ControlName = 'run' | 'cancel' | 'retry' | 'approve' | 'reject' | 'undo' | 'keep_mine' | 'take_theirs';

export interface Control {
  readonly name: ControlName;
  readonly label: string;
  /** The states in which the control is available. */
  readonly states: readonly string[];
  /** Setting the `state` property to this value is equivalent to checking the control. */
  readonly equivalentState?: string;
}

export const CONTROLS: Readonly<Record<NoteKind, readonly Control[]>> = {
  work: [
    { name: 'run', label: 'Run', states: ['draft', 'done', 'failed', 'cancelled'] },
    { name: 'cancel', label: 'Cancel', states: ['queued', 'running'], equivalentState: 'cancelled' },
    { name: 'retry', label: 'Retry', states: ['failed', 'cancelled'] },
  ],
  proposal: [
    { name: 'approve', label: 'Approve', states: ['pending'], equivalentState: 'approved' },
    { name: 'reject', label: 'Reject', states: ['pending', 'conflicted'], equivalentState: 'rejected' },
    { name: 'undo', label: 'Undo', states: ['applied'] },
  ],
  conflict: [
    { name: 'keep_mine', label: 'Keep mine', states: ['open'] },
    { name: 'take_theirs', label: 'Take theirs', states: ['open'] },
  ],
};

const TRUE_VALUES = ['true', 'yes', 'y', 'on', '1', '#t'];
const FALSE_VALUES = ['false', 'no', 'n', 'off', '0', '#f', ''];

export function isNoteKind(kind: unknown): kind is NoteKind {
  return typeof kind === 'string' && Object.hasOwn(CONTROLS, kind);
}

export function getAvailableControls(kind: NoteKind, state: string): Control[] {
  return CONTROLS[kind].filter(({ states }) => states.includes(state));
}

/** Parses a checkbox property. Returns null if `value` is in neither `TRUE_VALUES` nor `FALSE_VALUES`. */
export function readCheckbox(value: unknown): boolean | null {
  if (value === undefined || value === null) return false;
  const normalizedValue = typeof value === 'string' ? value.trim().toLowerCase() : JSON.stringify(value);
  return TRUE_VALUES.includes(normalizedValue) ? true : FALSE_VALUES.includes(normalizedValue) ? false : null;
}

export function formatControlLine({ label }: Control, checked = false): string {
  return `- [${checked ? 'x' : ' '}] ${label}`;
}

/**
 * Formats the comment that replaces the line of a control that is not displayed. A sync tool that merges by fuzzy patch
 * moves a check from an older revision to the most similar line, which must be this one and not another control's.
 */
export function formatHiddenControlLine({ label }: Control): string {
  return `%% [ ] ${label} %%`;
}

/** Parses a line of `formatHiddenControlLine`. Accepts the characters that a merge leaves around the checkbox. */
export function parseHiddenControlLine(
  kind: NoteKind,
  line: string,
): { control: Control; checked: boolean; trailingText: string } | null {
  const [, checkbox = '', label, trailingText = ''] =
    /^([%\s[\]xX-]{1,12})([A-Z][a-z]+(?: [a-z]+)?)(.*)/.exec(line) ?? [];
  const control = checkbox.includes('%') && CONTROLS[kind].find((candidate) => candidate.label === label);
  return control ? { control, checked: /x/i.test(checkbox), trailingText: trailingText.replace('%%', '') } : null;
}

/**
 * Parses a task line with any list marker. Any status character means checked, except a space and `-` (cancelled, in
 * the Tasks plugin).
 */
export function readTaskLine(line: string): { checked: boolean; text: string } | null {
  const match = /^\s{0,8}(?:[-*+]|\d+[.)])\s+\[(.?)\]\s*(.*)/u.exec(line);
  return match && { checked: /[^\s-]/.test(match[1] ?? ''), text: match[2] ?? '' };
}

const TASK_METADATA_PATTERN =
  /[✅❌➕]\s?\d{4}-\d\d-\d\d|\[(?:completion|cancelled|created)::[^\]]{0,30}\]|\s\^[\w-]{1,40}$/gu;

/** Removes from `line` the dates and block id that Tasks, Dataview and Obsidian append. */
export function stripTaskMetadata(line: string): string {
  return line.replace(TASK_METADATA_PATTERN, '');
}

/** Returns the control on `line` and its checkbox state, or null. Ignores metadata that plugins append. */
export function parseControlLine(kind: NoteKind, line: string): { control: Control; checked: boolean } | null {
  const task = readTaskLine(line);
  const control =
    task && CONTROLS[kind].find(({ label }) => new RegExp(`^${label}(?:\\s*$|\\s+[^\\p{L}\\s])`, 'iu').test(task.text));
  return task && control ? { control, checked: task.checked } : null;
}

/**
 * Returns the controls that are checked in `properties` or `region`, and those whose property is not a valid boolean.
 */
export function readControls(
  kind: NoteKind,
  properties: Properties,
  region: string,
): { checked: Control[]; invalid: Control[] } {
  const bodyControls = region.split('\n').map((line) => parseControlLine(kind, line));
  // Keys can differ only in case: the user may add `Approve: true` alongside the generated `approve: false`.
  const readControlProperty = ({ name }: Control): boolean | null => {
    const values = Object.keys(properties).flatMap((key) =>
      key.toLowerCase() === name ? [readCheckbox(properties[key])] : [],
    );
    return values.includes(null) ? null : values.includes(true);
  };
  return {
    checked: CONTROLS[kind].filter(
      (control) =>
        readControlProperty(control) === true || bodyControls.some((line) => line?.control === control && line.checked),
    ),
    invalid: CONTROLS[kind].filter((control) => readControlProperty(control) === null),
  };
}
