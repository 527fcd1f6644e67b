import { escapeMarkers, trimBlankLines, type NoteBody } from '../../../shared/notes/regions';
import { formatWithinLimit, truncateWork } from '../../../shared/notes/size-limit';
import { formatWork } from '../../../shared/notes/work';
import type { TypedNode } from '../../ontology/typed-node';
import { getConversation, listRuns } from '../../ontology/views/work-views';
import type { Codec } from './codec';

/** In a draft, all user text is the prompt. In any other state, the text after the generated region is a reply. */
function extractPrompt({ before, after }: NoteBody, node: TypedNode<'WorkItem'>): string {
  return trimBlankLines(node.state === 'draft' && after ? `${before.trimEnd()}\n\n${after}` : before);
}

function renderPrompt(node: TypedNode<'WorkItem'>): string {
  return trimBlankLines(escapeMarkers((node.get('prompt') ?? '').replaceAll('\r\n', '\n')));
}

function joinUserText(regionUserText: string, after: string): string {
  return [regionUserText, after].filter(Boolean).join('\n\n');
}

export const workCodec: Codec<'WorkItem'> = {
  kind: 'work',
  activeStates: ['queued', 'running'],
  getTitle: (node) => node.get('prompt')?.trim() || (node.get('agent') ?? ''),
  getPlaceholderProperties: (node) => (node.state === 'draft' ? ['agent'] : []),
  parseBodyFields: (body, node) => ({ prompt: extractPrompt(body, node) || null }),
  renderBodyFields: (node) => ({ prompt: renderPrompt(node) || null }),
  getControlFields(control, { after }, node, context) {
    const reply =
      control === 'run' && node.state !== 'draft' ? joinUserText(context.getRegionUserText(), after).trim() : '';
    return reply ? { reply } : {};
  },

  formatGeneratedRegion(node, context, maxBytes) {
    const data = {
      state: node.state,
      held: node.get('held'),
      error: node.get('error'),
      conversation: getConversation(context.ontology, node.id),
      proposal: context.resolveNotePath(context.ontology.get(node.get('proposal'))),
      transcripts: listRuns(context.ontology, node.id).flatMap((run) => context.resolveNotePath(run) ?? []),
    };
    return formatWithinLimit(maxBytes, (maxLength) => formatWork(truncateWork(data, maxLength)));
  },

  getProperties(node, context) {
    const runs = listRuns(context.ontology, node.id);
    const sumRunField = (field: 'tokens' | 'cost'): number | undefined =>
      runs.some((run) => run.get(field) !== null)
        ? runs.reduce((sum, run) => sum + (run.get(field) ?? 0), 0)
        : undefined;
    const transcript = context.resolveNotePath(runs.at(-1) ?? null);
    const cost = sumRunField('cost');
    return {
      errand_transcript: transcript === null ? undefined : `[[${transcript.replace(/\.md$/, '')}]]`,
      errand_runs: runs.length || undefined,
      errand_tokens: sumRunField('tokens'),
      errand_cost: cost && Number(cost.toFixed(6)),
    };
  },

  renderUserText({ before, after }, node, { ontology }, checkedControls, regionUserText) {
    const prompt = renderPrompt(node);
    const isTrailingTextInPrompt = after !== '' && prompt === trimBlankLines(`${before.trimEnd()}\n\n${after}`);
    const isReplySent =
      checkedControls.includes('run') &&
      ontology
        .queryNodes('Reply', { where: { work: node.id } })
        .some((reply) => reply.get('text') === joinUserText(regionUserText, after).trim());
    return {
      before: trimBlankLines(before) === prompt ? before : `${prompt}\n`,
      after: isReplySent ? '' : joinUserText(regionUserText, isTrailingTextInPrompt ? '' : after),
    };
  },
};
