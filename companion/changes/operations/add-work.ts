import { z } from 'zod';
import { LIMITS } from '../../../shared/limits';
import { escapeMarkdown } from '../../../shared/markdown/escape';
import { readLinkProperty } from '../../../shared/markdown/wikilinks';
import { createDiffBlocks } from '../../../shared/notes/diff';
import { normalizeName } from '../../../shared/paths';
import { ReadFilter } from '../../access/read-filter';
import { getNotePath } from '../../ontology/views/work-views';
import { statPath } from '../../vault/files';
import { createPreconditionError, wellFormedString, type GraphOperation, type ProposalContext } from './operation';

const schema = z.strictObject({
  op: z.literal('add_work'),
  agent: wellFormedString.min(1),
  prompt: wellFormedString.min(1).max(LIMITS.agentPromptLength),
  subject: wellFormedString.nullish(),
});

interface AddWorkStep {
  readonly op: 'add_work';
  readonly agent: string;
  readonly prompt: string;
  readonly subject: number | null;
  /** The ID of the WorkItem that proposed the hand-off. */
  readonly cause: number | null;
}

export const addWorkOperation: GraphOperation<z.infer<typeof schema>, AddWorkStep> = {
  verb: 'Hand off',
  description:
    'Creates a follow-up task for the agent named `agent`, with `prompt` and optionally the note path `subject`.',
  schema,

  expandCommand: ({ op, agent, prompt, subject }, context) => [
    {
      op,
      agent,
      prompt,
      subject: subject ? resolveSubjectId(subject, context) : null,
      cause: context.work?.id ?? null,
    },
  ],

  /**
   * Dry-runs the rules that will queue the work, so that an unknown agent or an excessive chain depth is rejected when
   * proposed.
   */
  formatDiff(step, { ontology }) {
    const subject = getNotePath(ontology.get(step.subject));
    ontology.dryRun(() => ontology.createNode('WorkItem', buildWorkFields(step)));
    const webAccessSuffix = ontology.findByKey('Agent', normalizeName(step.agent))?.get('web')
      ? ', which can use the web'
      : '';
    const lines = [
      `agent: ${step.agent}${webAccessSuffix}`,
      ...(subject === null ? [] : [`subject: ${subject}`]),
      step.prompt,
    ];
    return [{ header: 'new work', blocks: createDiffBlocks('added', lines.join('\n')) }];
  },

  applyEffect(step, ontology, change) {
    ontology.createNode('WorkItem', {
      ...buildWorkFields(step),
      key: `handoff-${change.id}`,
      cause: change.get('proposal'),
    });
  },

  revertEffect(_, ontology, change) {
    const work = ontology.findByKey('WorkItem', `handoff-${change.id}`);
    if (work?.state === 'queued' || work?.state === 'running') ontology.setUserFields(work.id, { cancel: true });
  },
};

/** `prompt` becomes the body of a work note, so it is escaped like all other agent text. */
function buildWorkFields({
  agent,
  prompt,
  subject,
  cause,
}: AddWorkStep): Record<string, string | number | boolean | null> {
  return { agent, subject, cause, prompt: escapeMarkdown(prompt), kind: 'handoff', run: true };
}

function resolveSubjectId(rawSubject: string, { ontology, index, access }: ProposalContext): number {
  const readFilter = new ReadFilter(ontology, index, access);
  const readableIds = index.locateOnDisk(readLinkProperty(rawSubject) ?? '').flatMap((path) => {
    const isReadableFolder = statPath(index.vault, path)?.isDirectory() && access.canRead(path);
    return (isReadableFolder ? index.updatePath(path) : readFilter.getReadableFileNode(path))?.id ?? [];
  });
  if (readableIds[0] === undefined || readableIds.length > 1)
    throw createPreconditionError(
      `"subject" must resolve to exactly one readable note or folder; got ${JSON.stringify(rawSubject)}.`,
    );
  return readableIds[0];
}
