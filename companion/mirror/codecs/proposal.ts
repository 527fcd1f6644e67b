import { ErrandError } from '../../../shared/error';
import { escapePropertyValue } from '../../../shared/markdown/escape';
import { getProperty } from '../../../shared/markdown/frontmatter';
import { formatProposal, parseChanges } from '../../../shared/notes/proposal';
import { formatWithinLimit, truncateProposal } from '../../../shared/notes/size-limit';
import { getOperation } from '../../changes/operations';
import { getChangeDiff, getCurrentPath, queryChanges } from '../../changes/propose/proposal-store';
import { isSameHeading } from './change-heading';
import { UNCONFIRMED_SELECTION, type Codec } from './codec';

/** An editor saves at each pause in typing, and each new `feedback` value on a rejected proposal starts a run. */
const FEEDBACK_DEBOUNCE_MS = 3000;

/**
 * diff-match-patch weighs one differing character in at most 32 against a distance of 1000 / 32 characters, and discards
 * a patch whose context moved by 500. From these shifts, in characters, a merge can uncheck an adjacent change instead
 * of the intended one, or none.
 */
const MIN_MISPLACING_SHIFT = 30;
const MIN_DISCARDING_SHIFT = 450;

const MAX_PATH_COUNT = 500;
/** Keeps the frontmatter below `LIMITS.frontmatterLength`. */
const MAX_TOTAL_PATH_LENGTH = 60_000;

function limitPaths(paths: readonly string[]): string[] {
  let totalLength = 0;
  return paths.slice(0, MAX_PATH_COUNT).filter((path) => (totalLength += path.length) <= MAX_TOTAL_PATH_LENGTH);
}

function stripWhitespace(text: string): string {
  return text.normalize('NFC').replace(/\s+/g, '');
}

export const proposalCodec: Codec<'Proposal'> = {
  kind: 'proposal',
  activeStates: ['pending', 'approved', 'conflicted'],
  getTitle: (node) => node.get('title') ?? '',
  getPlaceholderProperties: ({ state }) => (state === 'pending' || state === 'rejected' ? ['feedback'] : []),
  renderBodyFields: (node) => (node.state === 'pending' ? { skipped: node.get('skipped') } : {}),

  parseBodyFields({ regions }, node) {
    const skipped = parseChanges(regions.generated ?? '').flatMap(({ number, checked }) => (checked ? [] : number));
    return node.state === 'pending' ? { skipped: skipped.length > 0 ? skipped : null } : {};
  },

  /**
   * An approval is valid only if the headings and diffs match the rendered ones, and covers exactly the changes that
   * are checked in the note.
   */
  getControlFields(control, { regions }, node, context) {
    if (control !== 'approve') return {};
    const currentChanges = parseChanges(regions.generated ?? '');
    const currentDiffs = new Map(currentChanges.map(({ number, diff }) => [number, stripWhitespace(diff)]));
    const renderedChanges = parseChanges(context.renderedRegion);
    const editedChange = renderedChanges.find(({ number, diff }) => currentDiffs.get(number) !== stripWhitespace(diff));
    if (editedChange) {
      const hint =
        'The original diff was restored below, and your text was moved to the end of this note. Approve the proposal unedited, or reject it with feedback.';
      throw new ErrandError(
        'diff_edited',
        `Proposal not applied: the diff of change ${editedChange.number} was edited. Editing a diff does not modify the change.`,
        hint,
      );
    }
    const renderedHeadings = new Map(renderedChanges.map(({ number, heading }) => [number, heading]));
    let changes: ReturnType<typeof queryChanges> | undefined;
    const retargetedChange = currentChanges.find(({ number, heading, checked }) => {
      const getChange = () =>
        (changes ??= queryChanges(context.ontology, node.id)).find((change) => change.get('number') === number);
      return checked && !isSameHeading(renderedHeadings.get(number) ?? heading, heading, getChange, context);
    });
    if (retargetedChange)
      throw new ErrandError(
        'heading_edited',
        `Proposal not applied: the heading of change ${retargetedChange.number} was edited to "${retargetedChange.heading.slice(0, 200)}". Editing a heading does not modify the change.`,
        'The original heading was restored. Approve the proposal unedited, or reject it with feedback.',
      );
    const skipped = currentChanges.flatMap(({ number, checked }) => (checked ? [] : number));
    if (context.checkboxShift >= (skipped.length > 0 ? MIN_MISPLACING_SHIFT : MIN_DISCARDING_SHIFT))
      throw new ErrandError(
        UNCONFIRMED_SELECTION,
        'Proposal not applied: this note was rewritten while it was pending, so a sync merge may have altered which changes are checked.',
        'Review the checkboxes, then approve again.',
      );
    return { skipped };
  },

  getCheckboxOffsets: (text, node) =>
    node.state === 'pending' ? Array.from(text.matchAll(/^- \[[x ]\] \*\*\d/gm), ({ index }) => index) : [],

  getEditWarning(field, node) {
    if (field !== 'feedback' || !node.get('feedback') || ['pending', 'rejected'].includes(node.state)) return null;
    const hint =
      node.state === 'superseded' ? 'Enter the feedback in the revised proposal' : "Reply in the task's note";
    return `Feedback not sent: the proposal has state "${node.state}", expected "pending" or "rejected". ${hint} instead.`;
  },

  getDebounceMs(properties, node) {
    const rawFeedback = getProperty(properties, 'feedback') ?? '';
    const feedback = typeof rawFeedback === 'string' ? rawFeedback.trim() : JSON.stringify(rawFeedback);
    return node.state !== 'pending' && feedback !== (node.get('feedback') ?? '').trim() ? FEEDBACK_DEBOUNCE_MS : 0;
  },

  formatGeneratedRegion(node, { ontology }, maxBytes) {
    const skipped = new Set(node.getList('skipped'));
    const changes = queryChanges(ontology, node.id).map((change) => {
      const number = change.get('number') ?? 0;
      const note = ontology.get(change.get('note'));
      const { verb, label = verb } = getOperation(change.get('op') ?? '');
      return {
        number,
        verb,
        label,
        path: getCurrentPath(ontology, change) || null,
        exists: note ? !note.get('missing') : node.state === 'applied' && !skipped.has(number),
        diff: getChangeDiff(change),
        warnings: change.getList('warnings'),
        checked: !skipped.has(number),
      };
    });
    const data = {
      state: node.state,
      summary: node.get('summary') ?? '',
      outcome: node.get('outcome'),
      changes,
    };
    return formatWithinLimit(maxBytes, (maxLength) => formatProposal(truncateProposal(data, maxLength)));
  },

  getProperties(node, { ontology }) {
    const changes = queryChanges(ontology, node.id);
    const paths = [...new Set(changes.map((change) => getCurrentPath(ontology, change)))].filter(Boolean);
    return {
      errand_changes: changes.length,
      errand_active: changes.some((change) => change.get('active')) || undefined,
      errand_undoing: node.get('undoing') || undefined,
      // The plugin uses these paths to mark notes that have a pending proposal.
      errand_paths: node.state === 'pending' ? limitPaths(paths).map(escapePropertyValue) : undefined,
    };
  },
};
