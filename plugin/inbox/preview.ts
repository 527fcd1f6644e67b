import { getRegion } from '../../shared/notes/control-edits';
import { parseBlocks } from '../../shared/notes/parse-blocks';
import { truncateFirstLine } from '../../shared/paths';
import type { NoteSummary } from '../state/note-summary';
import type { PluginContext } from '../state/plugin-context';
import { readTranscript } from '../transcript/read-transcript';

const MAX_PREVIEW_LENGTH = 200;

/** Returns a one-line preview of `work`: the latest output if it is running, otherwise its result or error. */
export async function getPreview(context: PluginContext, work: NoteSummary): Promise<string> {
  if (work.state === 'running') {
    const lastBlock = (await readTranscript(context, work)).at(-1);
    return truncateFirstLine(lastBlock?.title || (lastBlock?.text.split('\n').at(-1) ?? ''), MAX_PREVIEW_LENGTH);
  }
  const blocks = parseBlocks(getRegion((await context.noteWriter.readNote(work)) ?? '', 'generated'));
  const kind = work.state === 'done' ? 'success' : 'failure';
  return truncateFirstLine(blocks.findLast((block) => block.kind === kind)?.text ?? '', MAX_PREVIEW_LENGTH);
}
