/** Runs in the page. Attaches dialogs and notices, which the mocks leave outside the document. */
import { Modal, Notice } from 'obsidian-test-mocks/obsidian';

/** Returns the list to which the text of every notice is added. */
export function mountOverlays() {
  Object.assign(Modal.prototype, {
    open() {
      this.containerEl.addClass('modal-container');
      this.titleEl.addClass('modal-title');
      this.modalEl.addClass('modal');
      this.modalEl.setAttr('role', 'dialog');
      this.modalEl.prepend(this.titleEl);
      this.scope.register = (modifiers, key, handler) =>
        this.containerEl.addEventListener('keydown', (event) => {
          if (event.key === key && event.ctrlKey === modifiers.includes('Mod') && handler(event) === false)
            event.preventDefault();
        });
      this.scope.register([], 'Escape', () => this.close());
      this.previousFocus = document.activeElement;
      document.body.append(this.containerEl);
      this.onOpen();
    },
    close() {
      this.containerEl.remove();
      this.onClose();
      this.previousFocus?.focus();
    },
  });

  const noticeContainer = document.body.createDiv('notices');
  const noticeTexts = [];
  Object.assign(Notice.prototype, {
    constructor__(message, duration = 4000) {
      noticeTexts.push(message);
      this.containerEl.addClass('notice');
      noticeContainer.append(this.containerEl);
      setTimeout(() => this.hide(), duration);
    },
    hide() {
      this.containerEl.remove();
    },
  });
  return noticeTexts;
}
