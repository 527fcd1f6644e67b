import { clearControls } from '../../shared/notes/control-edits';
import type { ControlName } from '../../shared/notes/controls';
import { capitalizeText } from '../components/format';
import { renderButton } from '../components/inputs';
import { isControlAvailable, type NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { openFeedbackModal, openReplyModal } from './reply';

const RESPONSE_TIMEOUT_MS = 2 * 60_000;

export interface ControlOptions {
  /** Omits the controls that require a dialog or a review of the note. */
  readonly compact?: boolean;
  readonly onDecision?: (control: ControlName) => unknown;
  readonly onRequestChanges?: () => void;
}

/** Returns the values that `renderControls` depends on, for memoization. */
export function getControlDependencies({ noteCache }: PluginContext, entry: NoteSummary): unknown {
  const { path, title, state, controls, pendingControl, hasActiveContent } = entry;
  return [
    path,
    title,
    state,
    controls,
    pendingControl,
    hasActiveContent,
    isResponseOverdue(entry),
    noteCache.companionStatus,
  ];
}

export function renderState(parent: HTMLElement, { state, controls, isIgnored }: NoteSummary): void {
  const displayState = state === 'applied' && controls.length === 0 && !isIgnored ? 'undoing' : state;
  if (displayState)
    parent.createSpan({
      cls: 'errand-state',
      text: capitalizeText(displayState),
      attr: { 'data-state': displayState },
    });
}

/** Renders the control buttons of `entry`, or the status of its pending control. */
export function renderControls(
  parent: HTMLElement,
  context: PluginContext,
  entry: NoteSummary,
  options: ControlOptions = {},
): void {
  if (entry.pendingControl) return renderPendingControl(parent, context, entry);
  const { compact = false, onDecision = (control) => context.noteWriter.submitDecision(entry, control) } = options;
  const row = parent.createDiv('errand-buttons');
  const addButton = (text: string, onClick: () => unknown, cls?: string): unknown =>
    renderButton(row, text, onClick, { cls, label: compact ? `${text}: ${entry.title}` : undefined });

  for (const { name, label } of entry.controls) {
    if (name === 'run' && entry.state !== 'draft') continue;
    if (compact && (entry.kind === 'conflict' || (name === 'approve' && entry.hasActiveContent))) continue;
    addButton(
      label,
      () => onDecision(name),
      !compact && (name === 'approve' || name === 'run') ? 'mod-cta' : undefined,
    );
  }
  if (compact) return;
  if (canRequestChanges(entry))
    addButton('Ask for changes', options.onRequestChanges ?? (() => openFeedbackModal(context, entry)));
  if (canReply(entry)) addButton('Reply', () => openReplyModal(context, entry));
}

export function canReply(entry: NoteSummary): boolean {
  return isControlAvailable(entry, 'run') && entry.state !== 'draft';
}

export function canRequestChanges(entry: NoteSummary): boolean {
  return isControlAvailable(entry, 'reject') || (entry.state === 'rejected' && !entry.isIgnored);
}

function isResponseOverdue({ pendingControl, modified }: NoteSummary): boolean {
  return pendingControl !== null && Date.now() - modified > RESPONSE_TIMEOUT_MS;
}

function renderPendingControl(parent: HTMLElement, { noteCache, noteWriter }: PluginContext, entry: NoteSummary): void {
  const { status, host } = noteCache.companionStatus;
  const el = parent.createDiv({ cls: 'errand-sent', attr: { role: 'status' } });
  el.createSpan({ cls: 'errand-sent-label', text: `${entry.pendingControl?.label}: sent` });
  if (!isResponseOverdue(entry) && status === 'running') return;
  const { kind } = entry;
  if (kind) renderButton(el, 'Withdraw', () => noteWriter.editNote(entry, (text) => clearControls(text, kind)));
  if (isResponseOverdue(entry))
    el.createDiv({
      cls: 'errand-late',
      text: `No response after ${RESPONSE_TIMEOUT_MS / 60_000} minutes. Check that the companion and sync are running on ${host}.`,
    });
}
