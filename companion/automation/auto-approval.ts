import { getLinkKey } from '../../shared/markdown/wikilinks';
import { isInFolder, normalizeName } from '../../shared/paths';
import { getFileFacts, type FileFacts } from '../access/file-facts';
import { createPathMatcher } from '../access/path-matcher';
import { queryChanges } from '../changes/propose/proposal-store';
import type { JobHandler } from '../ontology/job';
import type { Ontology } from '../ontology/ontology';
import type { TypedNode } from '../ontology/typed-node';
import { readObsidianSettings } from '../vault/obsidian-settings';

/** Base names of the instruction files that agent CLIs load from their working directory. */
const INSTRUCTION_FILE_NAMES = ['claude', 'claude.local', 'agents', 'agents.override', 'gemini', 'skill'];

/**
 * Wraps `handler` so that the `approve-by-rule` action evaluates each new proposal in the transaction that creates it.
 */
export function wrapWithAutoApproval(ontology: Ontology, vault: string, handler: JobHandler): JobHandler {
  return async (job) => {
    const jobResult = await handler(job);
    const writeResult = (): void => {
      const previousProposalId = ontology.requireNode(job.item.id).get('proposal');
      jobResult.writeResult?.();
      const proposal = ontology.get(ontology.requireNode(job.item.id).get('proposal'));
      if (proposal && proposal.id !== previousProposalId) evaluateAutoApproval(ontology, vault, proposal);
    };
    return { ...jobResult, writeResult };
  };
}

function evaluateAutoApproval(ontology: Ontology, vault: string, proposal: TypedNode<'Proposal'>): void {
  const agent = ontology.findByKey('Agent', normalizeName(proposal.get('agent') ?? ''));
  const rule = agent && ontology.queryFirst('BusinessRule', { where: { agent: agent.id, globs: {} } });
  if (!rule) return;
  const paths = queryChanges(ontology, proposal.id).map((change) => change.get('path'));
  const contextEntries = ontology.queryNodes('Agent').flatMap((agentNode) => agentNode.getList('context'));
  const instructionNames = new Set([...INSTRUCTION_FILE_NAMES, ...contextEntries.map(getLinkKey)]);
  const [matchesGlobs, matchesContext, templateFolderPaths] = [
    createPathMatcher(rule.getList('globs')),
    createPathMatcher(contextEntries),
    readObsidianSettings(vault).templateFolders,
  ];
  const getFacts = (path: string): FileFacts => getFileFacts(ontology.findByKey('Note', path));
  ontology.runAction('approve-by-rule', proposal.id, {
    rule: rule.id,
    inside_globs: paths.every(
      (path) => path !== null && matchesGlobs(path, getFacts(path).tags, getFacts(path).privacyTags),
    ),
    touches_instructions: paths.some(
      (path) =>
        path !== null &&
        (instructionNames.has(getLinkKey(path)) ||
          matchesContext(path, getFacts(path).privacyTags) ||
          templateFolderPaths.some((folder) => isInFolder(path, folder))),
    ),
  });
}
