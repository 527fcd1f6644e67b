import { formatCount } from '../../../shared/pluralize';
import { formatLocalTime } from '../../../shared/time';
import type { Ontology } from '../../ontology/ontology';
import { findRunningCompanion } from '../../ontology/views/companion';
import { getStatus, listStatusWarnings } from '../../ontology/views/status';
import { isAlive, parsePid } from '../../process/process-table';
import { formatDetails } from '../output';
import type { CliSession, CommandResult } from '../session';

export interface CompanionStatusJson {
  running: boolean;
  pid: number | null;
  since: string | null;
}

export async function getCompanionStatus(ontology: Ontology): Promise<CompanionStatusJson> {
  const companion = await findRunningCompanion(ontology, isAlive);
  return companion
    ? { running: true, pid: parsePid(companion.processId), since: formatLocalTime(companion.startedAt) }
    : { running: false, pid: null, since: null };
}

export async function showStatus({ ontology, appPaths }: CliSession): Promise<CommandResult> {
  const companion = await getCompanionStatus(ontology);
  const summary = getStatus(ontology);
  const { queue, waiting, today } = summary;
  const text = formatDetails({
    vault: appPaths.vault,
    companion: companion.running
      ? `running since ${companion.since}, as process ${companion.pid}`
      : 'not running. Start it with errand serve, or errand service install.',
    work: `${queue.running} running, ${queue.queued} queued${queue.held > 0 ? ` (${queue.held} held)` : ''}`,
    'pending review': `${formatCount(waiting.proposals, 'proposal')}, ${formatCount(waiting.conflicts, 'conflict')}`,
    today: `${formatCount(today.runs, 'run')}, ${formatCount(today.tokens, 'token')}, $${today.cost.toFixed(2)}`,
  });
  return {
    data: { vault: appPaths.vault, companion, ...summary },
    text: [text, ...listStatusWarnings(summary)].join('\n'),
  };
}
