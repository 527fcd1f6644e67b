/**
 * An element that re-renders only when its dependencies change, so that rendering does not drop a click or the focus.
 */
export class MemoizedElement {
  private lastSignature: string | null = null;

  constructor(readonly el: HTMLElement) {}

  renderIfChanged(dependencies: unknown, renderContent: (el: HTMLElement) => void): void {
    const signature = JSON.stringify(dependencies ?? null);
    if (signature === this.lastSignature) return;
    this.lastSignature = signature;
    const focused = this.el.doc.activeElement;
    const hadFocus = focused !== this.el && this.el.contains(focused);
    this.el.empty();
    renderContent(this.el);
    if (!hadFocus) return;
    const name = focused?.getAttribute('data-name');
    const replacement = [...this.el.querySelectorAll<HTMLElement>('[data-name]')].find(
      (el) => el.dataset.name === name,
    );
    (replacement ?? this.el.closest<HTMLElement>('[tabindex]'))?.focus({ preventScroll: true });
  }
}
