import type { NodeType } from '../../ontology/ontology';
import type { Codec } from './codec';
import { conflictCodec } from './conflict';
import { proposalCodec } from './proposal';
import { workCodec } from './work';

export const TRANSCRIPT = 'transcript';

/** `TranscriptWriter` appends to transcripts directly, so this codec only supplies the title. */
const transcriptCodec: Codec<'AgentRun'> = {
  activeStates: ['running'],
  getTitle: (run, ontology) => workCodec.getTitle(ontology.requireNode(run.get('work') ?? 0), ontology),
  formatGeneratedRegion: () => '',
};

/** The codec of user-defined types, whose notes contain only frontmatter and user text. */
const userTypeCodec: Codec = {
  activeStates: [],
  getTitle: (node, ontology) => String(node.get(ontology.getType(node.tag).naturalKey ?? '') ?? node.tag),
  formatGeneratedRegion: () => '',
};

const CODECS: Readonly<Record<string, Codec>> = {
  work: workCodec,
  proposal: proposalCodec,
  conflict: conflictCodec,
  [TRANSCRIPT]: transcriptCodec,
};

export function getCodec({ mirror }: NodeType): Codec {
  return CODECS[mirror?.codec ?? ''] ?? userTypeCodec;
}
