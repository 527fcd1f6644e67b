/** Text edits that record a user decision in a note. Each edit preserves all other bytes. */
import { ErrandError } from '../error';
import { getProperty, parseProperties, quoteFreeTextProperty, setProperties, splitNote } from '../markdown/frontmatter';
import { CONTROLS, getAvailableControls, parseControlLine, type ControlName, type NoteKind } from './controls';
import { parseChanges, type ParsedChange } from './proposal';
import { escapeMarkers, parseBody, type RegionName } from './regions';

export function getRegion(text: string, name: RegionName): string {
  return parseBody(splitNote(text).body).regions[name] ?? '';
}

export function extractChanges(text: string): ParsedChange[] {
  return parseChanges(getRegion(text, 'generated'));
}

export function hasSameDiffs(a: readonly ParsedChange[], b: readonly ParsedChange[]): boolean {
  return (
    a.length === b.length && a.every(({ number, diff }, index) => number === b[index]?.number && diff === b[index].diff)
  );
}

/** Throws unless the diffs and checkbox states in `text` equal `expectedChanges`, which the user reviewed. */
export function assertChangesMatch(text: string, expectedChanges: readonly ParsedChange[]): void {
  const changes = extractChanges(text);
  if (
    !hasSameDiffs(changes, expectedChanges) ||
    changes.some(({ checked }, index) => checked !== expectedChanges[index]?.checked)
  )
    throw new ErrandError(
      'changed',
      'Decision not submitted: the proposal changed after you opened it.',
      'Review the current version.',
    );
}

/** Checks the control `name` and clears the others, because the companion ignores multiple checked controls. */
export function setControl(text: string, kind: NoteKind, name: ControlName): string {
  const state = getState(text);
  if (!getAvailableControls(kind, state).some((control) => control.name === name))
    throw new ErrandError('too_late', `Cannot submit "${name}": the ${kind} note has state "${state}".`);
  if (name === 'approve' && !extractChanges(text).some(({ checked }) => checked))
    throw new ErrandError(
      'nothing_ticked',
      'Cannot approve: no change is selected.',
      'Select at least one change, or reject the proposal.',
    );
  return setProperties(clearControls(text, kind), { [name]: true });
}

/** Clears every control of `kind`, in both the frontmatter and the body checkboxes. */
export function clearControls(text: string, kind: NoteKind): string {
  const properties = parseProperties(splitNote(text).yaml);
  const cleared = CONTROLS[kind]
    .filter(({ name }) => getProperty(properties, name))
    .map(({ name }) => [name, false] as const);
  const uncheckedText = editRegion(text, 'controls', (line) =>
    parseControlLine(kind, line)?.checked ? setCheckbox(line, false) : line,
  );
  return setProperties(uncheckedText, Object.fromEntries(cleared));
}

export function setChangesChecked(text: string, numbers: readonly number[], checked: boolean): string {
  if (getState(text) !== 'pending')
    throw new ErrandError(
      'too_late',
      `Cannot change the selection: the proposal has state "${getState(text)}", expected "pending".`,
    );
  const changeNumbers = new Set(numbers);
  const lineIndexes = new Set(
    extractChanges(text).flatMap(({ number, lineIndex }) => (changeNumbers.has(number) ? lineIndex : [])),
  );
  return editRegion(text, 'generated', (line, index) => (lineIndexes.has(index) ? setCheckbox(line, checked) : line));
}

/** Rejects the proposal unless it is already rejected, and appends `feedback`, which makes the agent revise it. */
export function addFeedback(text: string, feedback: string): string {
  const { opening, yaml, closing, body } = splitNote(
    getState(text) === 'rejected' ? text : setControl(text, 'proposal', 'reject'),
  );
  const quotedYaml = quoteFreeTextProperty(yaml, 'feedback');
  const rawValue = getProperty(parseProperties(quotedYaml), 'feedback') ?? '';
  const [existingFeedback, added] = [
    typeof rawValue === 'string' ? rawValue.trim() : JSON.stringify(rawValue),
    feedback.trim(),
  ];
  const combinedFeedback =
    existingFeedback === '' || existingFeedback === added ? added : `${existingFeedback}\n\n${added}`;
  return setProperties(opening + quotedYaml + closing + body, { feedback: combinedFeedback });
}

export function appendReply(text: string, reply: string): string {
  const { eol } = splitNote(text);
  const added = `${text.endsWith('\n') ? '' : '\n'}\n${escapeMarkers(reply.trim())}\n`;
  return setControl(text, 'work', 'run') + added.replace(/\r?\n/g, eol);
}

/**
 * Returns the `state` property. It defaults to 'draft', because a note that the companion has not imported has none.
 */
function getState(text: string): string {
  const state = getProperty(parseProperties(splitNote(text).yaml), 'state');
  return typeof state === 'string' ? state : 'draft';
}

function setCheckbox(line: string, checked: boolean): string {
  return line.replace(/\[.?\]/u, checked ? '[x]' : '[ ]');
}

/** Applies `editLine` to each line of the region `name`. `index` matches the line index in the `parseBody` result. */
function editRegion(text: string, name: RegionName, editLine: (line: string, index: number) => string): string {
  const { opening, yaml, closing, body } = splitNote(text);
  let isInRegion = false;
  let index = 0;
  const lines = body.split('\n').map((line) => {
    const lineContent = line.replace(/\r$/, '');
    if (escapeMarkers(lineContent) === lineContent) return isInRegion ? editLine(line, index++) : line;
    isInRegion = lineContent.includes(`errand:${name}`);
    return line;
  });
  return opening + yaml + closing + lines.join('\n');
}
