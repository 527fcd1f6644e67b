export interface ButtonOptions {
  readonly cls?: string;
  /** The `aria-label` and tooltip, for a button whose text does not identify its target. */
  readonly label?: string;
}

export function renderButton(
  parent: HTMLElement,
  text: string,
  onClick: () => unknown,
  options: ButtonOptions = {},
): HTMLButtonElement {
  const el = parent.createEl('button', { text, cls: options.cls, attr: { type: 'button', 'data-name': text } });
  if (options.label) el.setAttr('aria-label', options.label);
  el.addEventListener('click', (event) => {
    event.stopPropagation();
    // Ignore the second click of a double click: it would hit the button that replaced the clicked one.
    if (event.detail < 2) void onClick();
  });
  return el;
}

export function renderLink(parent: HTMLElement, text: string, onClick: () => unknown): HTMLButtonElement {
  return renderButton(parent, text, onClick, { cls: 'errand-link' });
}

/** Renders a checkbox inside a label, which enlarges the touch target. */
export function renderCheckbox(
  parent: HTMLElement,
  name: string,
  checked: boolean,
  onChange: (checked: boolean) => unknown,
): HTMLInputElement {
  const label = parent.createEl('label', { cls: 'errand-checkbox' });
  const el = label.createEl('input', { type: 'checkbox', attr: { 'aria-label': name, 'data-name': name } });
  el.checked = checked;
  label.addEventListener('click', (event) => event.stopPropagation());
  el.addEventListener('change', () => void onChange(el.checked));
  return el;
}

export function renderDropdown(
  parent: HTMLElement,
  options: readonly string[],
  selectedValue: string,
): HTMLSelectElement {
  const el = parent.createEl('select', { cls: 'dropdown' });
  for (const text of options) el.createEl('option', { text, attr: { value: text } });
  if (options.includes(selectedValue)) el.value = selectedValue;
  return el;
}
