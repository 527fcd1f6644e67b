import type { Component } from 'obsidian';
import { formatElapsedTime } from './format';

export function renderElapsedTimer(parent: HTMLElement, startTime: number): void {
  parent.createSpan({
    cls: 'errand-elapsed-time',
    text: formatElapsedTime(startTime),
    attr: { role: 'timer', 'data-since': startTime },
  });
}

/** Updates the elapsed timers under `root` every second, without re-rendering the surrounding elements. */
export function startElapsedTimers(component: Component, root: HTMLElement): void {
  const updateTimers = (): void =>
    root
      .querySelectorAll<HTMLElement>('.errand-elapsed-time')
      .forEach((el) => el.setText(formatElapsedTime(Number(el.dataset.since))));
  component.registerInterval(window.setInterval(updateTimers, 1000));
}
