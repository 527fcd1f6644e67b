/** Builds the notes with which the user creates a task or an agent. */
import { ErrandError } from '../error';
import { formatCodeBlock, formatWikilink } from '../markdown/escape';
import { setProperties } from '../markdown/frontmatter';
import { buildNoteFileName, FOLDERS, isMarkdown } from '../paths';
import { formatLocalTime } from '../time';
import { escapeMarkers } from './regions';

export interface NewNote {
  readonly path: string;
  readonly text: string;
}

export interface WorkNoteInput {
  readonly agent: string;
  readonly prompt: string;
  /** A file path, or a folder path with a trailing slash. */
  readonly subject: string | null;
  readonly selection: string;
}

export interface AgentNoteInput {
  readonly name: string;
  readonly provider: string;
  readonly instructions: string;
}

/** The file name ends with the time of day of `now`, to avoid name collisions between devices. */
export function buildWorkNote({ agent, prompt, subject, selection }: WorkNoteInput, now: number): NewNote {
  const time = formatLocalTime(now);
  const link = subject !== null && isMarkdown(subject) ? formatWikilink(subject) : '';
  const properties = { agent, subject: link.startsWith('[[') ? link : (subject ?? undefined), run: true };
  const selectionSection = selection.trim() && `\n\nThe passage that I selected:\n\n${formatCodeBlock(selection)}`;
  return {
    path: `${FOLDERS.work}/${time.slice(0, 7)}/${buildNoteFileName(prompt, time.replaceAll(':', ''))}`,
    text: `${setProperties('', properties)}${escapeMarkers(prompt.trim())}${selectionSection}\n`,
  };
}

export function buildAgentNote({ name, provider, instructions }: AgentNoteInput): NewNote {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]{0,59}$/u.test(name) || /^(con|prn|aux|nul|com\d|lpt\d)$/i.test(name))
    throw new ErrandError(
      'bad_name',
      `Invalid agent name "${name}": it must be a valid file name on every platform.`,
      'Use up to 60 letters, digits, spaces and hyphens.',
    );
  return { path: `${FOLDERS.agents}/${name}.md`, text: `${setProperties('', { provider })}${instructions.trim()}\n` };
}
