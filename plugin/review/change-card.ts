import { parseLinkTarget } from '../../shared/markdown/wikilinks';
import { parseDiff } from '../../shared/notes/diff';
import { unescapeMarkdown } from '../../shared/notes/parse-blocks';
import type { ParsedChange } from '../../shared/notes/proposal';
import { renderBanner } from '../components/banner';
import { renderCheckbox, renderLink } from '../components/inputs';
import { openNote } from '../components/navigation';
import type { PluginContext } from '../state/plugin-context';
import { findLinkChanges } from './link-changes';
import { buildWordDiff, type DiffSegment } from './word-diff';

const HTML_TAGS = { same: 'span', removed: 'del', added: 'ins' } as const;
const MAX_LISTED_LINKS = 12;

/** Renders `change` as source text; agent output is never rendered as Markdown. Read-only if `onToggle` is null. */
export function renderChange(
  parent: HTMLElement,
  context: PluginContext,
  change: ParsedChange,
  onToggle: ((checked: boolean) => void) | null,
): void {
  const card = parent.createEl('section', { cls: 'errand-change' });
  card.toggleClass('is-left-out', !change.checked);
  const cardHeader = card.createDiv('errand-change-head');
  if (onToggle) renderCheckbox(cardHeader, `Include change ${change.number}`, change.checked, onToggle);
  renderHeading(cardHeader.createDiv('errand-change-title'), context, change.heading);

  const hunks = buildWordDiff(parseDiff(change.diff));
  if (hunks.length === 1) cardHeader.createSpan({ cls: 'errand-hunk-header', text: hunks[0]?.header });
  for (const warning of change.warnings) renderBanner(card, 'warning', '', warning);
  for (const { header, segments } of hunks) {
    if (hunks.length > 1) card.createDiv({ cls: 'errand-hunk-header', text: header });
    const diffEl = card.createDiv({ cls: 'errand-diff', attr: { dir: 'auto' } });
    for (const segment of segments) renderSegment(diffEl, segment);
  }

  const { added, removed } = findLinkChanges(hunks);
  for (const [label, targets] of [
    ['No longer links to', removed],
    ['Links to', added],
  ] as const) {
    if (targets.length === 0) continue;
    const line = card.createDiv({ cls: 'errand-links', text: label });
    for (const text of targets.slice(0, MAX_LISTED_LINKS)) line.createSpan({ cls: 'errand-target', text });
    if (targets.length > MAX_LISTED_LINKS) line.appendText(`and ${targets.length - MAX_LISTED_LINKS} more`);
  }
}

function renderSegment(diffEl: HTMLElement, { kind, text }: DiffSegment): void {
  // A line break has no width to highlight, so it is displayed as ↵.
  const isWhitespaceChange = kind !== 'same' && text.trim() === '';
  diffEl.createEl(HTML_TAGS[kind], { text: isWhitespaceChange ? text.replaceAll('\n', '↵\n') : text });
}

/** Renders `heading` with the full path of each link, because two notes can have the same name. */
function renderHeading(el: HTMLElement, { app, noteCache }: PluginContext, heading: string): void {
  for (const [index, segment] of heading.split(/\[\[(.*?)\]\]/).entries()) {
    const text = index % 2 ? parseLinkTarget(segment) : unescapeMarkdown(segment);
    const file = index % 2 ? noteCache.resolveFile(text, '') : null;
    if (file) renderLink(el, text, () => openNote(app, file.path));
    else el.appendText(text);
  }
}
