import Sqlite from 'better-sqlite3';
import { better, defineQueue, defineWorker } from 'plainjob';

/** The only non-default option: the default logger prints several lines for each job. */
const logger = { ...console, debug() {}, info() {} };

export function createPlainjobQueue(file) {
  return defineQueue({ connection: better(new Sqlite(file)), logger });
}

export function createPlainjobWorker(queue, onJob) {
  return defineWorker('no-op', onJob, { queue, logger });
}
