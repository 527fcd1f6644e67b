import { Modal } from 'obsidian';
import { renderButton } from '../components/inputs';
import type { PluginContext } from '../state/plugin-context';

export interface TextModalOptions {
  readonly title: string;
  /** The key under which unsubmitted text is stored in `PluginContext.drafts`. */
  readonly draftKey: string;
  readonly label: string;
  readonly placeholder: string;
  readonly submitLabel: string;
  readonly allowEmpty?: boolean;
  /**
   * Renders the fields above the text area into `el`. Returns the submit callback, which resolves to true on success.
   */
  renderFields(el: HTMLElement): (text: string) => Promise<boolean>;
}

export function renderField(parent: HTMLElement, name: string): HTMLElement {
  const label = parent.createEl('label', { cls: 'errand-field' });
  label.createSpan({ text: name });
  return label;
}

/** A modal with one text area. On submit, it closes only after the text has been written to a note. */
export class TextInputModal extends Modal {
  constructor(
    private readonly context: PluginContext,
    private readonly options: TextModalOptions,
  ) {
    super(context.app);
  }

  override onOpen(): void {
    const { options, contentEl } = this;
    const { drafts } = this.context;
    this.setTitle(options.title);
    contentEl.addClass('errand', 'errand-dialog');
    const submitText = options.renderFields(contentEl);
    const textArea = renderField(contentEl, options.label).createEl('textarea', {
      attr: { rows: 5, placeholder: options.placeholder },
    });
    textArea.value = drafts.get(options.draftKey) ?? '';

    let isSubmitting = false;
    const updateSubmitButton = (): void =>
      void (submitButton.disabled = isSubmitting || !(options.allowEmpty || textArea.value.trim()));
    const handleSubmit = async (): Promise<void> => {
      if (submitButton.disabled) return;
      isSubmitting = true;
      updateSubmitButton();
      const succeeded = await submitText(textArea.value);
      isSubmitting = false;
      if (!succeeded) return updateSubmitButton();
      drafts.delete(options.draftKey);
      this.close();
    };
    const buttons = contentEl.createDiv('errand-buttons');
    const submitButton = renderButton(buttons, options.submitLabel, handleSubmit, { cls: 'mod-cta' });
    renderButton(buttons, 'Close', () => this.close());
    textArea.addEventListener('input', () => {
      drafts.set(options.draftKey, textArea.value);
      updateSubmitButton();
    });
    this.scope.register(['Mod'], 'Enter', () => {
      void handleSubmit();
      return false;
    });
    updateSubmitButton();
    (contentEl.querySelector<HTMLElement>('input[type=text]') ?? textArea).focus();
  }

  override onClose(): void {
    this.contentEl.empty();
  }
}
