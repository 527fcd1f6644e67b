import type { Logger } from 'pino';
import type { Commit, Ontology } from '../ontology/ontology';
import { getKey } from '../ontology/views/work-views';

/**
 * Logs each state transition that this process commits for an agent run, a proposal or a conflict. Returns a function
 * that stops logging.
 */
export function startStateLogger(ontology: Ontology, logger: Logger): () => void {
  const handleCommit = (commit: Commit | null): void => {
    for (const { type, tag, node: id, value } of commit?.events ?? []) {
      const node =
        (type === 'entered' && tag !== 'WorkItem') || (type === 'created' && tag === 'AgentRun')
          ? ontology.get(id)
          : null;
      if (node)
        logger.info(
          {
            key: getKey(node),
            agent: (node.is('AgentRun', 'Proposal') ? node.get('agent') : null) ?? undefined,
            error: (node.is('AgentRun') ? node.get('error') : null) ?? undefined,
          },
          `${tag} ${String(value ?? 'started')}`,
        );
    }
  };
  return ontology.onCommit(handleCommit, { includeExternal: false });
}
