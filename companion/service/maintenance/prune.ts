import { dirname } from 'node:path';
import { hasUserText } from '../../mirror/reconcile/user-text-check';
import type { GraphNode, NodeId, Ontology } from '../../ontology/ontology';
import { getCreationTime, getNotePath } from '../../ontology/views/work-views';
import { assertMounted, readNote, removeFolderIfEmpty } from '../../vault/files';
import { writeChange } from '../../vault/write-in-place';

export interface PruneResult {
  work: number;
  /** The number of applied proposals that can no longer be undone. */
  undo_ended: number;
  removed_notes: string[];
  /** Paths of notes that were not deleted, because they contain user-written text. */
  spared_notes: string[];
}

const TERMINAL_STATES = [
  'done',
  'failed',
  'cancelled',
  'applied',
  'rejected',
  'undone',
  'superseded',
  'resolved',
  'succeeded',
  'interrupted',
];

/**
 * For each supertag, the child nodes that are deleted with it: the child's supertag, and its ref field that points to
 * the parent.
 */
const CHILD_RELATIONS: Readonly<Record<string, readonly (readonly [tag: string, ref: string])[]>> = {
  WorkItem: [
    ['AgentRun', 'work'],
    ['Reply', 'work'],
    ['Proposal', 'work'],
    ['Revision', 'of'],
  ],
  Proposal: [
    ['WorkItem', 'subject'],
    ['Conflict', 'proposal'],
    ['Approval', 'proposal'],
    ['Change', 'proposal'],
    ['Write', 'proposal'],
    ['Revision', 'of'],
  ],
  Conflict: [['Revision', 'of']],
};

/**
 * Deletes work whose nodes all finished before `cutoff`, and its generated notes. If `isDryRun` is true, only reports
 * them.
 */
export function pruneWork(
  ontology: Ontology,
  vault: string,
  cutoff: number,
  isDryRun: boolean,
  onProgress: (completedCount: number, totalCount: number) => void,
): PruneResult {
  assertMounted(vault);
  const result: PruneResult = { work: 0, undo_ended: 0, removed_notes: [], spared_notes: [] };
  const rootIds = [
    ...ontology
      .queryColumns('WorkItem', ['lane'], { where: { finished_at: { atMost: cutoff } } })
      .flatMap(([id, lane]) => (lane === 'vault' ? [] : id)),
    ...ontology
      .queryNodes('Proposal', { where: { created_at: { atMost: cutoff } } })
      .flatMap((proposal) => (proposal.get('work') === null ? proposal.id : [])),
  ];
  for (const [index, rootId] of rootIds.entries()) {
    onProgress(index, rootIds.length);
    const notes = ontology.runTransaction(() => {
      const subtree = collectSubtree(ontology, rootId);
      if (
        subtree.some(
          (node) =>
            (node.state !== '' && !TERMINAL_STATES.includes(node.state)) ||
            ((node.is('WorkItem', 'AgentRun') ? node.get('finished_at') : null) ?? getCreationTime(node) ?? 0) > cutoff,
        )
      )
        return [];
      result.work++;
      result.undo_ended += subtree.filter(({ state }) => state === 'applied').length;
      const subtreeNotes = subtree.flatMap((node) => listGeneratedNotes(ontology, vault, node));
      for (const node of isDryRun ? [] : subtree.reverse()) {
        if (node.is('AgentRun'))
          for (const id of ontology.queryIds('AgentMessage', { where: { run: node.id } })) ontology.removeNode(id);
        ontology.removeNode(node.id);
      }
      return subtreeNotes;
    });
    for (const { path, expectedText } of notes) {
      const isRemoved =
        expectedText !== null && (isDryRun || writeChange(vault, { path, before: expectedText, after: null }));
      (isRemoved ? result.removed_notes : result.spared_notes).push(path);
    }
  }
  if (!isDryRun) {
    ontology.deleteEventsBefore(cutoff);
    for (const monthFolder of new Set(result.removed_notes.map(dirname)))
      if (/^Errand\/\w+\/\d{4}-\d\d$/.test(monthFolder)) removeFolderIfEmpty(vault, monthFolder);
  }
  return result;
}

function collectSubtree(ontology: Ontology, rootId: NodeId): GraphNode[] {
  const subtree = [ontology.requireNode(rootId)];
  for (const { id, tag } of subtree) {
    for (const [childTag, ref] of CHILD_RELATIONS[tag] ?? []) {
      // A WorkItem whose `subject` is a proposal is its child only if it is in the `vault` lane (apply or undo).
      for (const node of ontology.queryNodes(childTag, {
        where: { [ref]: id, lane: ref === 'subject' ? 'vault' : undefined },
      }))
        subtree.push(node);
    }
  }
  return subtree;
}

/**
 * Lists the notes of `node`. `expectedText` is the note's text if it is entirely generated, or null if the note must
 * not be deleted.
 */
function listGeneratedNotes(
  ontology: Ontology,
  vault: string,
  node: GraphNode,
): { path: string; expectedText: string | null }[] {
  return [getNotePath(node) ?? [], node.is('AgentRun') ? node.getList('transcript_parts') : []]
    .flat()
    .flatMap((path) => {
      try {
        const text = readNote(vault, path);
        return text === null ? [] : { path, expectedText: hasUserText(ontology, node, text) ? null : text };
      } catch {
        return { path, expectedText: null };
      }
    });
}
