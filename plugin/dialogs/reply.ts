import { addFeedback, appendReply, assertChangesMatch } from '../../shared/notes/control-edits';
import type { ParsedChange } from '../../shared/notes/proposal';
import type { NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { TextInputModal } from './dialog';

export function openReplyModal(context: PluginContext, work: NoteSummary): void {
  new TextInputModal(context, {
    title: `Reply to ${work.agent}`,
    draftKey: `reply ${work.id}`,
    label: 'Your reply',
    placeholder: 'The agent receives the task and its previous results.',
    submitLabel: 'Send',
    renderFields(el) {
      el.createDiv({ cls: 'errand-muted', text: work.title });
      return (input) => context.noteWriter.editNote(work, (text) => appendReply(text, input));
    },
  }).open();
}

export function openFeedbackModal(
  context: PluginContext,
  proposal: NoteSummary,
  expectedChanges?: readonly ParsedChange[],
  onSent?: () => void,
): void {
  new TextInputModal(context, {
    title: 'Ask for changes',
    draftKey: `feedback ${proposal.id}`,
    label: 'What should be different?',
    placeholder: 'Keep my wording in the second paragraph.',
    submitLabel: 'Send feedback',
    renderFields(el) {
      el.createDiv({
        cls: 'errand-muted',
        text: `This rejects “${proposal.title}” and requests a revision from ${proposal.agent}.`,
      });
      return async (input) => {
        const sent = await context.noteWriter.editNote(proposal, (text) => {
          if (expectedChanges) assertChangesMatch(text, expectedChanges);
          return addFeedback(text, input);
        });
        if (sent) onSent?.();
        return sent;
      };
    },
  }).open();
}
