import { PluginSettingTab, type Plugin, type SettingDefinitionItem } from 'obsidian';

const TOGGLES = {
  advance: {
    name: 'Go to the next proposal',
    desc: 'After a decision in the review view, show the next pending proposal.',
  },
  noteBar: {
    name: 'Buttons on notes',
    desc: 'Show a toolbar on work, proposal and conflict notes, and on any note that a proposal would change.',
  },
  announceProposals: { name: 'Proposal notifications', desc: 'Show a notice for each new proposal or conflict.' },
  announceFailures: { name: 'Failure notifications', desc: 'Show a notice when work fails.' },
};

export type Settings = Record<keyof typeof TOGGLES, boolean>;

/** Parses the `stored` settings. Each toggle defaults to true. */
export function readSettings(stored: unknown): Settings {
  const values = (stored ?? {}) as Record<string, unknown>;
  return Object.fromEntries(Object.keys(TOGGLES).map((key) => [key, values[key] !== false])) as Settings;
}

export class ErrandSettingTab extends PluginSettingTab {
  constructor(
    plugin: Plugin,
    private readonly onSaved: () => void,
  ) {
    super(plugin.app, plugin);
  }

  override getSettingDefinitions(): SettingDefinitionItem[] {
    return Object.entries(TOGGLES).map(([key, labels]) => ({ ...labels, control: { type: 'toggle', key } }));
  }

  override async setControlValue(key: string, value: unknown): Promise<void> {
    await super.setControlValue(key, value);
    this.onSaved();
  }
}
