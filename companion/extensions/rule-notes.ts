import { ErrandError, formatError } from '../../shared/error';
import { FOLDERS, isMarkdown } from '../../shared/paths';
import { parseMarkdownStructure } from '../formats/markdown';
import type { Ontology } from '../ontology/ontology';
import type { RuleSourceFile } from '../ontology/rules/rule-loader';
import { isMounted, readNote, walkFiles } from '../vault/files';

/**
 * Returns the `scheme` code blocks of `noteText`. All other lines are blanked, so that error line numbers match the
 * note. A block in a quote or callout is an example, and is ignored.
 */
export function extractSchemeBlocks(noteText: string): string {
  const text = noteText.replace(/\r\n?/g, '\n');
  const getLineStart = (offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
  let source = '';
  let offset = 0;
  for (const { from, language, content } of parseMarkdownStructure(text).code) {
    const [first, last] = [content[0], content.at(-1)];
    if (!first || !last || !/^(scheme|scm)\b/.test(language) || text.slice(getLineStart(from), from).trim()) continue;
    const start = getLineStart(first.from);
    source += text.slice(offset, start).replace(/[^\n]+/g, '') + text.slice(start, last.to);
    offset = last.to;
  }
  return source.trimEnd();
}

/**
 * Loads the rule notes in `Errand/Rules`. An invalid note keeps its last valid version. Returns each note's error
 * message, or null, by path.
 */
export function syncRuleNotes(ontology: Ontology, vault: string): Map<string, string | null> {
  const problems = new Map<string, string | null>();
  const storedSources = new Map(
    ontology.rules.getUserSources().flatMap(({ file, text, origin }) => (origin === 'vault' ? [[file, text]] : [])),
  );
  let isScanComplete = isMounted(vault);
  let pendingChanges: (RuleSourceFile | string)[] = [];
  for (const file of [
    ...walkFiles(
      vault,
      FOLDERS.rules,
      () => true,
      () => (isScanComplete = false),
    ),
  ].filter(isMarkdown)) {
    problems.set(file, null);
    try {
      const text = extractSchemeBlocks(readNote(vault, file) ?? '');
      // Ignore blank lines: writing an error into the note shifts its lines, which must not trigger a reload that
      // clears the error.
      if (text.replace(/^\n+/gm, '') !== (storedSources.get(file) ?? '').replace(/^\n+/gm, ''))
        pendingChanges.push({ file, text, origin: 'vault' });
    } catch (error) {
      problems.set(file, formatError(error));
    }
  }
  if (isScanComplete) pendingChanges.push(...[...storedSources.keys()].filter((file) => !problems.has(file)));

  const tryLoadChanges = (changes: readonly (RuleSourceFile | string)[]): string | null => {
    try {
      ontology.rules.loadSources(
        changes.filter((change) => typeof change !== 'string'),
        changes.filter((change) => typeof change === 'string'),
      );
      return null;
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return formatError(error);
    }
  };
  // Load all changes at once first, because a definition may have moved between notes. If that fails, load each
  // individually.
  if (pendingChanges.length > 1 && tryLoadChanges(pendingChanges) === null) pendingChanges = [];
  for (let previousCount = Infinity; pendingChanges.length < previousCount;) {
    previousCount = pendingChanges.length;
    pendingChanges = pendingChanges.filter((change) => {
      const problem = tryLoadChanges([change]);
      if (typeof change !== 'string')
        problems.set(
          change.file,
          problem && `${problem}${storedSources.has(change.file) ? ' The last valid version remains active.' : ''}`,
        );
      else problems.set(change, problem && `This note was deleted, but its rules remain active. ${problem}`);
      return problem !== null;
    });
  }
  for (const [file, problem] of ontology.rules.getErrorsByFile())
    if (problems.get(file) === null) problems.set(file, problem);
  return problems;
}
