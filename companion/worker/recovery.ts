import type { NodeId, Ontology } from '../ontology/ontology';
import { listRuns } from '../ontology/views/work-views';
import { isAlive } from '../process/process-table';
import { killOrphanProcesses } from '../runs/orphan-processes';

/** The lease duration in sweep intervals. The holder renews the lease on every third sweep. */
export const SWEEPS_PER_LEASE = 12;

/** Returns the `owner` value of a lease: `workerId`, then `claimNumber`, which is unique per claim. */
export function formatLeaseOwner(workerId: string, claimNumber: number): string {
  return `${workerId}#${claimNumber}`;
}

/** Reclaims the items of other workers that have exited or stopped responding. */
export class LeaseRecovery {
  /** For each lease of another worker, the number of consecutive sweeps without a renewal. */
  private staleSweepCounts = new Map<string, number>();

  constructor(
    private readonly ontology: Ontology,
    private readonly workerId: string,
  ) {}

  /**
   * Reclaims stale leases. Staleness is counted in sweeps, not in clock time, because the clock jumps after system
   * sleep although every holder is healthy.
   */
  async sweepLeases(): Promise<void> {
    const staleSweepCounts = new Map<string, number>();
    const livenessByHolder = new Map<string, Promise<boolean>>();
    const recoveries = this.ontology
      .queryColumns('WorkItem', ['owner', 'lease_until'], { where: { state: 'running' } })
      .map(async ([id, leaseOwner, leaseUntil]) => {
        const [holderId = ''] = String(leaseOwner).split('#');
        if (holderId === this.workerId) return;
        const leaseKey = `${leaseOwner} ${leaseUntil}`;
        const sweepCount = (this.staleSweepCounts.get(leaseKey) ?? 0) + 1;
        staleSweepCounts.set(leaseKey, sweepCount);
        if (!(await livenessByHolder.getOrInsertComputed(holderId, isAlive)))
          await this.reclaimItem(
            id,
            String(leaseOwner),
            'The companion process exited unexpectedly while this task was running.',
          );
        else if (sweepCount > SWEEPS_PER_LEASE)
          await this.reclaimItem(
            id,
            String(leaseOwner),
            'The worker running this task stopped responding and its lease expired.',
          );
      });
    this.staleSweepCounts = staleSweepCounts;
    await Promise.all(recoveries);
  }

  /** Kills the processes of runs that ended while no worker was running. Called at startup. */
  async killOrphans(): Promise<void> {
    await killOrphanProcesses(
      this.ontology,
      this.ontology.queryNodes('AgentRun', { where: { process: {} } }).filter(({ state }) => state !== 'running'),
    );
  }

  private async reclaimItem(id: NodeId<'WorkItem'>, leaseOwner: string, errorMessage: string): Promise<void> {
    // Revoke the lease first, so that a worker that resumes now cannot report this kill as a failure of its agent.
    let runs: ReturnType<typeof listRuns> = [];
    this.ontology.runTransactionIf(id, { owner: leaseOwner }, () => {
      runs = listRuns(this.ontology, id);
      this.ontology.runAction('fail', id, { class: 'lost', error: errorMessage });
    });
    await killOrphanProcesses(this.ontology, runs);
  }
}
