import { stringify } from 'yaml';
import { ROOT } from '../paths';

export const BASE_FILE = `${ROOT}/Errand.base`;

const SORT_BY_MTIME_DESCENDING = [{ property: 'file.mtime', direction: 'DESC' }];

/** The initial content of `Errand.base`. The file is written once, and the user may then edit it. */
export const ERRAND_BASE = {
  filters: { or: ['errand_kind == "work"', 'errand_kind == "proposal"', 'errand_kind == "conflict"'] },
  views: [
    {
      type: 'table',
      name: 'Waiting',
      filters: { or: ['state == "pending"', 'state == "open"'] },
      order: ['file.name', 'errand_agent', 'errand_changes', 'approve', 'reject'],
      sort: SORT_BY_MTIME_DESCENDING,
    },
    {
      type: 'table',
      name: 'Running',
      filters: { or: ['state == "running"', 'state == "queued"'] },
      order: ['file.name', 'agent', 'state', 'errand_started', 'cancel'],
      sort: SORT_BY_MTIME_DESCENDING,
    },
    {
      type: 'table',
      name: 'Recent',
      limit: 50,
      order: ['file.name', 'errand_kind', 'state', 'errand_created'],
      sort: SORT_BY_MTIME_DESCENDING,
    },
    {
      type: 'table',
      name: 'Cost by agent',
      filters: { and: ['errand_kind == "work"'] },
      groupBy: { property: 'agent', direction: 'ASC' },
      order: ['file.name', 'errand_tokens', 'errand_cost'],
      summaries: { errand_tokens: 'Sum', errand_cost: 'Sum' },
    },
  ],
};

export function formatBase(): string {
  return stringify(ERRAND_BASE, { aliasDuplicateObjects: false });
}
