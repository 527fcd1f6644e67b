import { expect, test } from 'vitest';
import { parseProperties, splitNote } from '../../shared/markdown/frontmatter';
import { detectActiveContent } from '../../shared/markdown/escape';
import { buildAgentNote, buildWorkNote } from '../../shared/notes/new-note';
import { readLinkProperty } from '../../shared/markdown/wikilinks';

const NOW = new Date(2027, 0, 2, 9, 5, 7).getTime();
const buildTaskNote = (overrides) =>
  buildWorkNote({ agent: 'scribe', prompt: 'Tidy', subject: null, selection: '', ...overrides }, NOW);

const FRONTMATTER_PROMPT = '---\nagent: other\n---\nGo';

test('a prompt that resembles frontmatter stays in the body', () => {
  const { yaml, body } = splitNote(buildTaskNote({ prompt: FRONTMATTER_PROMPT }).text);
  expect(parseProperties(yaml)).toEqual({ agent: 'scribe', run: true });
  expect(body).toBe(`${FRONTMATTER_PROMPT}\n`);
});

test('the file name is the sanitized prompt and the time', () => {
  expect(buildTaskNote({ prompt: 'a/b: why?' }).path).toBe('Errand/Work/2027-01/a b why 090507.md');
  expect(buildTaskNote({ prompt: FRONTMATTER_PROMPT }).path).toMatch(/^Errand\/Work\/2027-01\/[^/]+$/);
});

test.each([
  ['Plants/Garlic.md', 'Plants/Garlic'],
  ['C# [draft].md', 'C# [draft].md'],
  ['Plants/', 'Plants/'],
  ['Scan.pdf', 'Scan.pdf'],
])('the subject %s is parsed back as %s', (subject, target) => {
  expect(readLinkProperty(parseProperties(splitNote(buildTaskNote({ subject }).text).yaml).subject)).toBe(target);
});

test('a template in the selection is escaped', () => {
  expect(detectActiveContent(buildTaskNote({ selection: '<%* wipe() %>' }).text)).toEqual([]);
});

test.each(['', '.hidden', 'a/b', 'what?', 'NUL'])('an agent cannot be named %j', (name) => {
  expect(() => buildAgentNote({ name, provider: 'linker', instructions: '' })).toThrow('file name');
});

test('an agent can be named in a non-Latin script', () => {
  expect(buildAgentNote({ name: '司書 2', provider: 'linker', instructions: 'Be brief. ' })).toEqual({
    path: 'Errand/Agents/司書 2.md',
    text: '---\nprovider: linker\n---\nBe brief.\n',
  });
});
