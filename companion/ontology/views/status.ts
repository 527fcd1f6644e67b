import { formatLocalTime } from '../../../shared/time';
import type { Ontology } from '../ontology';

/** The result of one `errand doctor` check. A failed check always includes `fix`. */
export type HealthCheckResult = { name: string; detail: string } & (
  { ok: true; fix?: undefined } | { ok: false; fix: string }
);

export interface StatusSummary {
  queue: { queued: number; running: number; held: number };
  waiting: { proposals: number; conflicts: number };
  paused: { provider: string; until: string; reason: string }[];
  /** The agents that have reached a daily limit. */
  held: { agent: string; items: number; reason: string }[];
  today: { runs: number; tokens: number; cost: number };
  /** Failures from the latest health checks, and errors in extensions and loaded rule files. */
  problems: string[];
}

/**
 * Returns the summary for `errand status` and `Home.md`. Its cost is independent of the number of finished work items.
 */
export function getStatus(ontology: Ontology): StatusSummary {
  const countInState = (tag: string, state: string): number => ontology.countNodes(tag, { where: { state } });
  const usageNodes = ontology.queryNodes('Spend', { where: { day: formatLocalTime(ontology.now()).slice(0, 10) } });
  const sumUsage = (field: 'runs' | 'tokens' | 'cost'): number =>
    usageNodes.reduce((sum, usage) => sum + (usage.get(field) ?? 0), 0);
  const held = ontology.queryNodes('Agent').flatMap((agent) => {
    const query = { where: { over_budget: agent.id, state: 'queued' } } as const;
    const reason = ontology.queryFirst('WorkItem', query)?.get('held');
    return reason ? { agent: agent.get('name') ?? '', items: ontology.countNodes('WorkItem', query), reason } : [];
  });
  const failures = ontology
    .queryNodes('Checkup')
    .flatMap((healthCheck) =>
      parseHealthCheckResults(healthCheck.get('findings')).flatMap(({ ok, name, detail, fix }) =>
        ok ? [] : `${name}: ${detail} ${fix}`,
      ),
    );
  const failedRuleSources = ontology
    .queryNodes('RuleSource', { where: { trusted: false, problem: {} } })
    .filter((source) => !source.get('file')?.startsWith('Errand/'));
  return {
    queue: {
      queued: countInState('WorkItem', 'queued'),
      running: countInState('WorkItem', 'running'),
      held: held.reduce((sum, { items }) => sum + items, 0),
    },
    waiting: { proposals: countInState('Proposal', 'pending'), conflicts: countInState('Conflict', 'open') },
    paused: ontology.queryNodes('Provider', { where: { paused: {} } }).map((node) => ({
      provider: node.get('name') ?? '',
      until: formatLocalTime(node.get('due') ?? 0),
      reason: node.get('paused') ?? '',
    })),
    held,
    today: { runs: sumUsage('runs'), tokens: sumUsage('tokens'), cost: Number(sumUsage('cost').toFixed(6)) },
    problems: [
      ...new Set(failures),
      ...ontology.queryNodes('Extension').flatMap((node) => node.get('problem') ?? []),
      ...failedRuleSources.flatMap((node) => node.get('problem') ?? []),
    ],
  };
}

export function parseHealthCheckResults(json: string | null | undefined): HealthCheckResult[] {
  return JSON.parse(json ?? '[]') as HealthCheckResult[];
}

/** Returns one message for each condition that requires user action. */
export function listStatusWarnings({ paused, held, problems }: StatusSummary): string[] {
  return [
    ...paused.map(
      ({ provider, until, reason }) => `${provider} is paused until ${until.replace('T', ' ').slice(0, 16)}: ${reason}`,
    ),
    ...held.map(({ agent, reason }) => `Work for ${agent} is held: ${reason}`),
    ...problems,
  ];
}
