import type { Properties } from '../../shared/markdown/frontmatter';
import { NOTE_FORMAT } from '../../shared/notes/controls';
import { HEARTBEAT_MS } from '../../shared/notes/home';
import { parseTime } from '../../shared/time';
import { toText, toTextList } from './note-summary';

/**
 * The companion status from `Home.md`. `unresponsive` means that it is marked as running but has missed two heartbeats.
 */
export interface CompanionStatus {
  readonly status: 'missing' | 'newer' | 'stopped' | 'unresponsive' | 'running';
  readonly host: string;
  readonly agents: readonly string[];
  readonly providers: readonly string[];
}

export function readCompanionStatus(homeProperties: Properties | null, now: number): CompanionStatus {
  return {
    status: homeProperties ? getStatus(homeProperties, now) : 'missing',
    host: toText(homeProperties?.errand_host) || 'the host computer',
    agents: toTextList(homeProperties?.errand_agents),
    providers: toTextList(homeProperties?.errand_providers),
  };
}

function getStatus(homeProperties: Properties, now: number): CompanionStatus['status'] {
  if (Number(homeProperties.errand_format) > NOTE_FORMAT) return 'newer';
  if (homeProperties.errand_companion !== 'running') return 'stopped';
  return now - (parseTime(toText(homeProperties.errand_seen)) ?? now) > 2 * HEARTBEAT_MS ? 'unresponsive' : 'running';
}
