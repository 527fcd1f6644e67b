import { Notice } from 'obsidian';
import type { ControlName } from '../../shared/notes/controls';
import { formatCount } from '../../shared/pluralize';
import { isControlAvailable, type NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';

/**
 * Checks `control` on each of `entries` where it is available. Never approves active content, which a list does not
 * display.
 */
export async function submitBulkDecision(
  { noteWriter }: PluginContext,
  entries: readonly NoteSummary[],
  control: ControlName,
): Promise<void> {
  const applicable = entries.filter((entry) => isControlAvailable(entry, control));
  const allowed = applicable.filter(({ hasActiveContent }) => !hasActiveContent || control !== 'approve');
  if (allowed.length < applicable.length)
    new Notice(
      `Skipped ${formatCount(applicable.length - allowed.length, 'proposal')} with active content. Approve active content in the review view.`,
    );
  await Promise.all(allowed.map((entry) => noteWriter.submitDecision(entry, control)));
}
