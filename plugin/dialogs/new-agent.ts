import { Notice } from 'obsidian';
import { ErrandError, formatError } from '../../shared/error';
import { buildAgentNote } from '../../shared/notes/new-note';
import { normalizeName } from '../../shared/paths';
import { renderDropdown } from '../components/inputs';
import { openNote } from '../components/navigation';
import type { PluginContext } from '../state/plugin-context';
import { LINKER_AGENT, listAgentNames } from './agent-names';
import { renderField, TextInputModal } from './dialog';

export function openNewAgentModal(context: PluginContext): void {
  const providers = [
    ...context.noteCache.companionStatus.providers.filter((name) => name !== LINKER_AGENT),
    LINKER_AGENT,
  ];
  new TextInputModal(context, {
    title: 'New agent',
    draftKey: 'agent',
    label: 'Instructions',
    placeholder: 'Instructions that apply to every task of this agent.',
    submitLabel: 'Create',
    allowEmpty: true,
    renderFields(el) {
      const nameInput = renderField(el, 'Name').createEl('input', { type: 'text', attr: { placeholder: 'Librarian' } });
      const providerDropdown = renderDropdown(renderField(el, 'Provider'), providers, '');
      const hint = el.createDiv({ cls: 'errand-muted', text: 'To add a provider, run ' });
      hint.createEl('code').appendText('errand provider add');
      hint.appendText(` on ${context.noteCache.companionStatus.host}.`);

      return async (instructions) => {
        const name = nameInput.value.trim();
        try {
          if (listAgentNames(context).some((existingName) => normalizeName(existingName) === normalizeName(name)))
            throw new ErrandError('exists', `An agent named "${name}" already exists.`, 'Choose another name.');
          const note = buildAgentNote({ name, provider: providerDropdown.value, instructions });
          const created = await context.noteWriter.createNote(note);
          if (created) await openNote(context.app, note.path);
          return created;
        } catch (error) {
          new Notice(formatError(error));
          return false;
        }
      };
    },
  }).open();
}
