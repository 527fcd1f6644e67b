import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ErrandError } from '../../shared/error';
import { parseProperties, splitNote, type Properties } from '../../shared/markdown/frontmatter';
import { HOME_NOTE } from '../../shared/paths';
import { generateKey } from '../ontology/kernels/keys';
import type { Ontology } from '../ontology/ontology';
import { COMPANION_KEY, findRunningCompanion } from '../ontology/views/companion';
import { isAlive, parsePid } from '../process/process-table';
import { readNote } from '../vault/files';

const TAKEOVER_TIMEOUT_MS = 20_000;

/**
 * Ensures one companion per vault. The lock is recorded in the store for this machine, and in `Home.md` for synced
 * machines.
 */
export class VaultLock {
  isHeld = false;

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly processId: string,
    private readonly onLost: (reason: string) => void,
  ) {}

  async acquireLock(takeOver: boolean): Promise<void> {
    const { ontology } = this;
    const previousNode = ontology.findByKey('Companion', COMPANION_KEY);
    const localProcessId = (await findRunningCompanion(ontology, isAlive))?.processId;
    const lockProperties = this.readLockProperties();
    const isOtherStore =
      lockProperties.errand_store !== undefined && lockProperties.errand_store !== previousNode?.get('store_id');
    const isSameHost = lockProperties.errand_host === hostname();
    const isHeldByOtherStore =
      isOtherStore &&
      lockProperties.errand_companion === 'running' &&
      (!isSameHost || (await isAlive(String(lockProperties.errand_process))));
    if ((localProcessId || isHeldByOtherStore) && !takeOver)
      throw createAlreadyRunningError(
        localProcessId
          ? `on this machine, with PID ${parsePid(localProcessId)}`
          : `on host ${String(lockProperties.errand_host)}`,
      );

    ontology.runTransaction(() => {
      if (ontology.findByKey('Companion', COMPANION_KEY)?.get('process') !== previousNode?.get('process'))
        throw createAlreadyRunningError('on this machine');
      const term =
        Math.max(previousNode?.get('term') ?? 0, Number(lockProperties.errand_term) || 0) +
        (isOtherStore || !previousNode ? 1 : 0);
      ontology.upsertNode('Companion', COMPANION_KEY, {
        store_id: previousNode?.get('store_id') ?? generateKey('s'),
        process: this.processId,
        term,
        started_at: ontology.now(),
      });
    });
    for (
      const deadline = performance.now() + TAKEOVER_TIMEOUT_MS;
      localProcessId && (await isAlive(localProcessId));
      await sleep(50)
    ) {
      if (performance.now() > deadline)
        throw new ErrandError(
          'already_running',
          `The running companion (PID ${parsePid(localProcessId)}) did not exit within ${TAKEOVER_TIMEOUT_MS / 1000} s.`,
          'Terminate that process, then retry.',
        );
    }
    this.isHeld = true;
    ontology.onCommit((commit) => {
      if (!commit && ontology.findByKey('Companion', COMPANION_KEY)?.get('process') !== this.processId)
        this.handleLockLost('Another companion on this machine took over the vault lock.');
    });
  }

  /** Returns the `Home.md` properties that identify this companion as the lock holder. */
  getLockProperties(): Properties {
    const node = this.ontology.findByKey('Companion', COMPANION_KEY);
    return {
      errand_host: hostname(),
      errand_store: node?.get('store_id'),
      errand_term: node?.get('term'),
      errand_process: this.processId,
    };
  }

  /**
   * Releases the lock if `Home.md` has a higher `errand_term`, or an equal one and a greater `errand_store`. A lower
   * term is a stale sync.
   */
  checkForTakeover(): void {
    const [noteProperties, localProperties] = [this.readLockProperties(), this.getLockProperties()];
    if (noteProperties.errand_store === undefined || noteProperties.errand_store === localProperties.errand_store)
      return;
    const termDifference = Number(noteProperties.errand_term) - Number(localProperties.errand_term);
    if (
      termDifference > 0 ||
      (termDifference === 0 && String(noteProperties.errand_store) > String(localProperties.errand_store))
    )
      this.handleLockLost(`A companion on host ${String(noteProperties.errand_host)} took over the vault lock.`);
  }

  releaseLock(): void {
    const node = this.ontology.findByKey('Companion', COMPANION_KEY);
    if (node)
      this.ontology.runTransactionIf(node.id, { process: this.processId }, () =>
        this.ontology.setFields(node.id, { process: null }),
      );
  }

  private handleLockLost(reason: string): void {
    if (this.isHeld) this.onLost(reason);
    this.isHeld = false;
  }

  private readLockProperties(): Record<string, string | number | undefined> {
    try {
      return parseProperties(splitNote(readNote(this.vault, HOME_NOTE) ?? '').yaml) as Record<
        string,
        string | number | undefined
      >;
    } catch (error) {
      if (error instanceof ErrandError) return {};
      throw error;
    }
  }
}

function createAlreadyRunningError(location: string): ErrandError {
  return new ErrandError(
    'already_running',
    `A companion is already running for this vault, ${location}.`,
    'Stop it first, or run errand serve --take-over.',
  );
}
