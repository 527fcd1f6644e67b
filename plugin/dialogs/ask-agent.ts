import { Notice, TFile, TFolder, type TAbstractFile } from 'obsidian';
import { buildWorkNote } from '../../shared/notes/new-note';
import { truncateFirstLine } from '../../shared/paths';
import { renderCompanionBanner } from '../components/banner';
import { renderDropdown } from '../components/inputs';
import { toText } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { LINKER_AGENT, listAgentNames } from './agent-names';
import { renderField, TextInputModal } from './dialog';

const LAST_AGENT_STORAGE_KEY = 'errand-last-agent';
const LINKER_PROMPT = 'Link mentions of other notes.';

export function openAskAgentModal(context: PluginContext, target: TAbstractFile | null, selection = ''): void {
  const { app, noteCache, noteWriter } = context;
  const subject = target instanceof TFolder && target.isRoot() ? null : target;
  new TextInputModal(context, {
    title: 'Ask an agent',
    draftKey: 'ask',
    label: 'What should it do?',
    placeholder: 'Fix the typos, and keep my wording. (The linker requires no prompt.)',
    submitLabel: 'Start',
    allowEmpty: true,
    renderFields(el) {
      renderCompanionBanner(el, noteCache.companionStatus);
      const agentDropdown = renderDropdown(
        renderField(el, 'Agent'),
        listAgentNames(context),
        toText(app.loadLocalStorage(LAST_AGENT_STORAGE_KEY)),
      );
      const subjectCheckbox =
        subject && renderIncludeCheckbox(el, `About ${subject.path}${subject instanceof TFolder ? '/' : ''}`);
      const selectionCheckbox = selection.trim()
        ? renderIncludeCheckbox(el, `With the selection “${truncateFirstLine(selection, 80)}”`)
        : null;

      return async (input) => {
        const agent = agentDropdown.value;
        const prompt = input.trim() || (agent === LINKER_AGENT ? LINKER_PROMPT : '');
        if (!prompt) {
          new Notice(`Enter a prompt for agent "${agent}".`);
          return false;
        }
        if (subject instanceof TFile) await noteWriter.saveEditors(subject);
        const task = {
          agent,
          prompt,
          subject: subject && subjectCheckbox?.checked ? subject.path + (subject instanceof TFolder ? '/' : '') : null,
          selection: selectionCheckbox?.checked ? selection : '',
        };
        // The same prompt may be submitted twice in one second for different notes, so increment `time` until the path
        // is unused.
        let time = Date.now();
        while (app.vault.getAbstractFileByPath(buildWorkNote(task, time).path)) time += 1000;
        if (!(await noteWriter.createNote(buildWorkNote(task, time)))) return false;
        app.saveLocalStorage(LAST_AGENT_STORAGE_KEY, agent);
        new Notice(`Task created for ${agent}. Its status is shown in the inbox.`);
        return true;
      };
    },
  }).open();
}

function renderIncludeCheckbox(parent: HTMLElement, text: string): HTMLInputElement {
  const label = parent.createEl('label', { cls: 'errand-include' });
  const checkbox = label.createEl('input', { type: 'checkbox' });
  checkbox.checked = true;
  label.createSpan({ text });
  return checkbox;
}
