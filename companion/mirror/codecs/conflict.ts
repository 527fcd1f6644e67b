import { formatConflict, type ConflictEntry } from '../../../shared/notes/conflict';
import { formatWithinLimit, truncateConflict } from '../../../shared/notes/size-limit';
import type { Codec } from './codec';

export const conflictCodec: Codec<'Conflict'> = {
  kind: 'conflict',
  activeStates: ['open'],
  getTitle: (node) => node.get('title') ?? '',
  formatGeneratedRegion(node, context, maxBytes) {
    const proposal = context.ontology.get(node.get('proposal'));
    const data = {
      kind: node.get('kind') ?? '',
      choice: node.get('choice'),
      proposal: context.resolveNotePath(proposal),
      outcome: proposal?.get('outcome') ?? null,
      sides: JSON.parse(node.get('sides') ?? '[]') as ConflictEntry[],
    };
    return formatWithinLimit(maxBytes, (maxLength) => formatConflict(truncateConflict(data, maxLength)));
  },
};
