import type { CompanionStatus } from '../state/companion-status';

export type BannerSeverity = 'info' | 'success' | 'warning' | 'failure';

export function renderBanner(parent: HTMLElement, severity: BannerSeverity, title: string, text = ''): HTMLElement {
  const el = parent.createDiv({ cls: ['errand-banner', `errand-${severity}`], attr: { role: 'note' } });
  if (title) el.createDiv({ cls: 'errand-banner-title', text: title });
  if (text) el.createDiv({ cls: 'errand-prose', text });
  return el;
}

/** Renders the companion's error status and how to resolve it. Renders nothing if `status` is 'running'. */
export function renderCompanionBanner(parent: HTMLElement, { status, host }: CompanionStatus): void {
  if (status === 'missing') renderSetupBanner(parent);
  if (status === 'newer')
    renderTextWithCode(
      renderBanner(parent, 'failure', 'Update this plugin'),
      `The companion uses a newer note format. Run \`errand init\` on ${host} to install the matching plugin version. Until then, use the checkboxes in the notes.`,
    );
  if (status === 'stopped')
    renderTextWithCode(
      renderBanner(parent, 'warning', 'Companion not running'),
      `Start it with \`errand serve\` on ${host}. Pending decisions are applied when it starts.`,
    );
  if (status === 'unresponsive')
    renderTextWithCode(
      renderBanner(parent, 'warning', 'Companion not responding: no heartbeat for over two hours'),
      `Check that ${host} is running and syncing this vault, and run \`errand status\` there.`,
    );
}

function renderSetupBanner(parent: HTMLElement): void {
  const el = renderBanner(parent, 'info', 'Set up the companion');
  renderTextWithCode(
    el,
    'Agents run in a background process on one computer, so they continue when Obsidian is closed.',
  );
  const steps = el.createEl('ol');
  for (const step of [
    'Install the companion on a computer that has this vault, as Errand’s README describes.',
    'In the vault directory, run `errand init`.',
    'Run `errand serve`, or `errand service install` to keep it running.',
  ])
    renderTextWithCode(steps.createEl('li'), step);
  renderTextWithCode(
    el,
    'If the companion is already set up on another device, this message disappears after the Errand folder syncs.',
  );
}

function renderTextWithCode(parent: HTMLElement, text: string): void {
  const el = parent.createDiv();
  for (const [index, segment] of text.split('`').entries()) el.createEl(index % 2 ? 'code' : 'span', { text: segment });
}
