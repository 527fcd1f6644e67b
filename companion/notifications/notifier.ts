import { sanitizeTerminalText } from '../../shared/markdown/escape';
import { truncateFirstLine } from '../../shared/paths';
import type { Ontology } from '../ontology/ontology';
import { createThrottle } from '../process/throttle';
import { sendDesktopNotification } from './channels/desktop';

/** Events within this interval are combined into one notification. */
const BATCH_DELAY_MS = 1000;
const QUERY_LIMIT = 100;

/**
 * Sends a desktop notification for each batch of new pending proposals, open conflicts and failed work. Returns a
 * function that stops the notifier.
 */
export function startNotifier(ontology: Ontology, isEnabled: () => boolean): () => void {
  /** Returns the text of each notification, by a key that changes when retried work fails again. */
  const queryNotifications = (): Map<string, string> => {
    const newestFirst = { descending: true, limit: QUERY_LIMIT };
    return new Map([
      ...ontology
        .queryNodes('Proposal', { where: { state: 'pending' }, ...newestFirst })
        .map((node) => [`${node.id}`, `Proposal to review: ${node.get('title')}`] as const),
      ...ontology
        .queryNodes('Conflict', { where: { state: 'open' }, ...newestFirst })
        .map((node) => [`${node.id}`, `Conflict to resolve: ${node.get('title')}`] as const),
      ...ontology
        .queryNodes('WorkItem', { where: { state: 'failed' }, ...newestFirst })
        .map((node) => [`${node.id} ${node.get('finished_at')}`, `Failed: ${node.get('error')}`] as const),
    ]);
  };
  let knownNotifications = queryNotifications();
  const notifyNewNodes = (): void => {
    const previousNotifications = knownNotifications;
    knownNotifications = queryNotifications();
    const [firstText, ...otherTexts] = [...knownNotifications].flatMap(([key, text]) =>
      previousNotifications.has(key) ? [] : text,
    );
    if (firstText && isEnabled())
      sendDesktopNotification(
        truncateFirstLine(sanitizeTerminalText(firstText), 160) +
          (otherTexts.length > 0 ? ` (and ${otherTexts.length} more)` : ''),
      );
  };
  const throttledNotify = createThrottle(notifyNewNodes, BATCH_DELAY_MS);
  const unsubscribe = ontology.onCommit((commit) => {
    if (!commit || commit.events.some(({ type }) => type === 'entered')) throttledNotify.schedule();
  });
  return () => {
    unsubscribe();
    throttledNotify.cancel();
  };
}
