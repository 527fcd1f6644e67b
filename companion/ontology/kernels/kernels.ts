import { userInfo } from 'node:os';
import { normalizeName } from '../../../shared/paths';
import { formatLocalTime } from '../../../shared/time';
import type { Kernel } from '../../engine/model/definitions';
import type { Value } from '../../store/node';
import { toTypedNode } from '../typed-node';
import { listEnabledAgents } from './enabled-agents';
import { computeRank, generateKey } from './keys';
import { parseSchedule } from './schedule';

/** Native functions for the operations that bundled rules cannot express in the rule language. */
export const KERNELS: ReadonlyMap<string, Kernel> = new Map(
  Object.entries<Kernel>({
    'generate-key': { run: ([prefix]) => generateKey(String(prefix)) },

    today: { run: (_, __, { now }) => formatLocalTime(now()).slice(0, 10) },
    midnight: { run: (_, __, { now }) => new Date(now()).setHours(24, 0, 0, 0) },
    'next-run': { run: ([schedule], _, { now }) => parseSchedule(String(schedule))(now()) },
    'to-json': { run: ([value]) => JSON.stringify(value) },
    'from-json': { run: ([text]) => JSON.parse(String(text)) as Value },
    'get-username': { run: () => userInfo().username },
    fold: { run: ([text]) => normalizeName(String(text ?? '')) },
    'apply-jitter': { run: ([delay]) => Math.round(Number(delay) * (0.5 + Math.random() / 2)) },
    'compute-rank': { run: ([lane, priority, time]) => computeRank(String(lane), Number(priority ?? 0), Number(time)) },
    'list-agent-names': { run: (_, __, runtime) => listEnabledAgents(runtime).join(', ') },
    'get-ready-batch': {
      run([batchSize, windowMs], agent, { store, schema, now }) {
        const readyIds = store.queryIds(
          schema.buildNodeQuery('Sighting', { where: { ready_for: agent.id }, limit: Number(batchSize) }),
        );
        const dueSoonQuery = { where: { due: { atMost: now() + Number(windowMs) }, agent: agent.id }, limit: 1 };
        return readyIds.length < Number(batchSize) &&
          store.queryIds(schema.buildNodeQuery('Sighting', dueSoonQuery)).length > 0
          ? []
          : readyIds;
      },
    },
    'list-selected-changes': {
      run(_, proposal, { store, schema }) {
        const skipped = new Set(toTypedNode<'Proposal'>(proposal).getList('skipped'));
        const changes = store.queryColumns(schema.buildNodeQuery('Change', { where: { proposal: proposal.id } }), [
          'number',
        ]);
        return changes.filter(([, number]) => !skipped.has(Number(number))).map(([id]) => id);
      },
    },
  }),
);

/** The kernels that user rules may call. The other kernels do not validate their arguments. */
const PUBLIC_KERNELS = ['today', 'midnight', 'next-run', 'fold'];

export function getPublicKernel(name: string): Kernel | undefined {
  return PUBLIC_KERNELS.includes(name) ? KERNELS.get(name) : undefined;
}
