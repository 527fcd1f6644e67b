import type { Component } from 'obsidian';

const NAVIGATION_KEYS = ['j', 'k', 'ArrowDown', 'ArrowUp'];

/**
 * Binds single-key `handlers` while the focus is inside `el`. Only `NAVIGATION_KEYS` auto-repeat, so a held key submits
 * one decision.
 */
export function bindKeys(
  component: Component,
  el: HTMLElement,
  handlers: Readonly<Record<string, () => unknown>>,
): void {
  el.tabIndex = -1;
  component.registerDomEvent(el, 'keydown', (event) => {
    const handler = handlers[event.key];
    const excludedSelector = event.key === 'Enter' ? 'select, button, summary' : 'select';
    if (
      !handler ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (event.target as Element).matches(excludedSelector)
    )
      return;
    event.preventDefault();
    if (!event.repeat || NAVIGATION_KEYS.includes(event.key)) void handler();
  });
}

export function renderKeyHints(parent: HTMLElement, hints: Readonly<Record<string, string>>): void {
  const line = parent.createDiv('errand-keys');
  for (const [keys, description] of Object.entries(hints)) {
    const hint = line.createSpan();
    for (const key of keys.split(' ')) hint.createEl('kbd', { text: key });
    hint.appendText(description);
  }
}

/** Returns true if the view's ephemeral `state` requests keyboard focus. */
export function isFocusRequested(state: unknown): boolean {
  return (state as { focus?: unknown } | null)?.focus === true;
}
