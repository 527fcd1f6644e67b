import { VAULT_LANE } from '../ontology/job';
import { getLaneBounds, splitRank } from '../ontology/kernels/keys';
import type { NodeId, Ontology } from '../ontology/ontology';

export interface Capacity {
  /** The number of free slots for agents and other handlers. */
  readonly freeSlots: number;
  /** True if an apply or undo job may start. These jobs have a dedicated slot, so they never wait for agents. */
  readonly isVaultSlotFree: boolean;
}

/**
 * Returns the IDs of the items to claim next. It performs one index seek per lane, so its cost is independent of the
 * backlog size.
 */
export function selectClaimableItems(ontology: Ontology, capacity: Capacity): NodeId<'WorkItem'>[] {
  const vaultItemIds: NodeId<'WorkItem'>[] = [];
  const candidates: { id: NodeId<'WorkItem'>; order: string }[] = [];
  for (let lowerBound = ''; ;) {
    const head = ontology.queryColumns('WorkItem', ['rank'], { where: { rank: { above: lowerBound } }, limit: 1 })[0];
    if (!head) break;
    const { lane } = splitRank(String(head[1]));
    const bounds = getLaneBounds(lane);
    lowerBound = bounds.atMost;
    if (lane === VAULT_LANE) {
      if (capacity.isVaultSlotFree) vaultItemIds.push(head[0]);
      continue;
    }
    const limit = capacity.freeSlots > 0 ? Math.min(capacity.freeSlots, getLaneCapacity(ontology, lane)) : 0;
    if (limit <= 0) continue;
    for (const [id, rank] of ontology.queryColumns('WorkItem', ['rank'], { where: { rank: bounds }, limit }))
      candidates.push({ id, order: splitRank(String(rank)).order });
  }
  candidates.sort((a, b) => (a.order < b.order ? -1 : a.order > b.order ? 1 : a.id - b.id));
  return [...vaultItemIds, ...candidates.slice(0, capacity.freeSlots).map(({ id }) => id)];
}

/** Returns how many more items `lane` may run. A provider's `concurrency` limit applies across all workers. */
function getLaneCapacity(ontology: Ontology, lane: string): number {
  const provider = ontology.findByKey('Provider', lane);
  if (provider?.get('paused')) return 0;
  const limit = provider?.get('concurrency') ?? null;
  return limit === null ? Infinity : limit - ontology.countNodes('WorkItem', { where: { state: 'running', lane } });
}

/** Returns true if any item is running, is claimable now, or is waiting for a retry. */
export function hasPendingWork(ontology: Ontology): boolean {
  if (
    ontology.queryIds('WorkItem', { where: { state: 'running' }, limit: 1 }).length > 0 ||
    selectClaimableItems(ontology, { freeSlots: 1, isVaultSlotFree: true }).length > 0
  )
    return true;
  // A retry is pending during its backoff delay, but not while it is held until the next day's budget.
  return ontology
    .queryColumns('WorkItem', ['held', 'due'], { where: { state: 'queued', due: {}, error: {} } })
    .some(([, held, due]) => !held || Number(due) <= ontology.now());
}
