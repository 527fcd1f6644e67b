import { setIcon, type Plugin } from 'obsidian';
import { MemoizedElement } from './components/memoized-element';
import { openInbox } from './components/navigation';
import type { PluginContext } from './state/plugin-context';
import { getUndecidedEntries } from './state/sections';

const COMPANION_STATUS_LABELS = {
  missing: 'not set up',
  newer: 'update the plugin',
  stopped: 'companion not running',
  unresponsive: 'companion not responding',
  running: '',
};

export function addStatusItem(plugin: Plugin, { app, noteCache }: PluginContext): void {
  const item = plugin.addStatusBarItem();
  item.addClass('mod-clickable', 'errand-status');
  item.setAttrs({ role: 'button', tabindex: 0, 'data-tooltip-position': 'top' });
  plugin.registerDomEvent(item, 'click', () => void openInbox(app));
  plugin.registerDomEvent(item, 'keydown', ({ key }) => {
    if (key === 'Enter' || key === ' ') void openInbox(app);
  });

  const content = new MemoizedElement(item);
  noteCache.addListener(plugin, () => {
    const { sections, companionStatus } = noteCache;
    const counts = {
      waiting: getUndecidedEntries(sections),
      running: sections.running,
      'to check': sections.attention,
    };
    const text = [
      ...Object.entries(counts).map(([label, { length }]) => length && `${length} ${label}`),
      COMPANION_STATUS_LABELS[companionStatus.status],
    ]
      .filter(Boolean)
      .join(' · ');
    content.renderIfChanged(text, (el) => {
      el.setAttr('aria-label', `Errand: ${text || 'no pending items'}`);
      setIcon(el.createSpan('status-bar-item-icon'), 'inbox');
      el.createSpan({ text });
    });
  });
}
