import { ErrandError } from '../../../shared/error';
import { escapePropertyValue } from '../../../shared/markdown/escape';
import {
  getProperty,
  hasMisplacedFrontmatter,
  parseProperties,
  setProperties,
  splitNote,
} from '../../../shared/markdown/frontmatter';
import { formatProblem, parseBody, replaceBody, setProblemRegion } from '../../../shared/notes/regions';
import { readNote } from '../../vault/files';
import type { GeneratedNoteWriter } from './generated-note-writer';
import type { NoteProblemRegistry } from './note-problems';

/** Shows a problem in the note that it concerns, where a user without a terminal can see it. */
export class ProblemWriter {
  constructor(
    private readonly vault: string,
    private readonly noteWriter: GeneratedNoteWriter,
    private readonly problemRegistry: NoteProblemRegistry,
  ) {}

  /**
   * Records `problem` and writes it into the note, or removes it for null. `isIgnored` tells the plugin to hide the
   * note's controls. Each problem is written once, so a tool that removes it causes no write loop.
   */
  writeProblem(path: string, problem: string | null, { isIgnored = false } = {}): void {
    if (problem !== null && this.problemRegistry.get(path) === problem) return;
    const text = readNote(this.vault, path);
    const updatedText = text === null ? null : setProblemInText(text, problem, isIgnored);
    if (updatedText === null || updatedText === text || this.noteWriter.replaceNote(path, text, updatedText))
      this.problemRegistry.set(path, problem);
  }
}

function setProblemInText(text: string, problem: string | null, isIgnored: boolean): string {
  const parts = splitNote(text);
  const callout = formatProblem(problem);
  const stripNonWordCharacters = (region = ''): string => region.replace(/\W/g, '');
  const isCalloutCurrent =
    stripNonWordCharacters(parseBody(parts.body).regions.problem) === stripNonWordCharacters(callout);
  const updatedText = isCalloutCurrent ? text : replaceBody(parts, setProblemRegion(parts.body, callout));
  const expectedProperty = {
    errand_problem: problem === null ? undefined : escapePropertyValue(problem),
    errand_ignored: isIgnored || undefined,
  };
  try {
    const properties = parseProperties(parts.yaml);
    const isPropertyCurrent =
      !parts.closing ||
      hasMisplacedFrontmatter(parts) ||
      Object.entries(expectedProperty).every(([name, value]) => getProperty(properties, name) === value);
    return isPropertyCurrent ? updatedText : setProperties(updatedText, expectedProperty);
  } catch (error) {
    if (error instanceof ErrandError) return updatedText;
    throw error;
  }
}
