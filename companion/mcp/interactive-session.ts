import { AccessPolicy } from '../access/access-policy';
import { createDefaultAccessPolicy } from '../access/private-list';
import { prepareChanges } from '../changes/propose/prepare-changes';
import { createProposal } from '../changes/propose/proposal-store';
import type { AppPaths } from '../config/app-paths';
import { readConfig } from '../config/config';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { getKey } from '../ontology/views/work-views';
import type { ToolSession } from '../tools/tool';
import { NoteIndex } from '../vault/note-index';

const AGENT_NAME = 'mcp';

/**
 * Creates the tool session for the user's own MCP client. There is no run whose completion could submit staged
 * commands, so each `propose` call creates a proposal.
 */
export function createInteractiveSession(ontology: Ontology, appPaths: AppPaths): ToolSession {
  const index = new NoteIndex(ontology, appPaths.vault);
  const getAccessPolicy = (): AccessPolicy => createDefaultAccessPolicy(index, readConfig(appPaths).private);
  let lastProposal: TypedNode<'Proposal'> | null = null;
  return {
    getAccessPolicy,
    getOwnNodes: () => [],
    proposeChanges({ commands, replace, summary = '' }) {
      const changes = prepareChanges(commands, getAccessPolicy(), index);
      const proposal = ontology.runTransaction(() => {
        if (replace && lastProposal) ontology.runAction('withdraw-proposal', lastProposal.id);
        return changes.length > 0 ? createProposal(ontology, index, changes, { agent: AGENT_NAME, summary }) : null;
      });
      lastProposal = proposal ?? lastProposal;
      return {
        changes,
        confirmation: proposal
          ? `Proposal ${getKey(proposal)} is pending user review. Change count: ${changes.length}.`
          : 'No proposal was created, because the commands produce no changes.',
      };
    },
  };
}
