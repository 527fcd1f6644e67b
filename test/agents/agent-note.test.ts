import { expect, test } from 'vitest';
import { createPathMatcher } from '../../companion/access/path-matcher';
import { parseAgentNote } from '../../companion/agents/agent-note';
import { formatError } from '../../shared/error';

const parseSettings = (settings) => parseAgentNote(`---\nprovider: linker\n${settings}\n---\n`);

function getParseError(settings) {
  try {
    return parseSettings(settings) && 'none';
  } catch (error) {
    return formatError(error);
  }
}

test.each([
  ['max_cost_per_dya: 1', 'Did you mean max_cost_per_day?'],
  ['shedule: daily 9:00', 'Did you mean schedule?'],
  ['auto-approve: Out', 'Did you mean auto_approve?'],
  ['raed: Notes', 'Did you mean read?'],
  ['watch: Inbox, Clips', 'could be one path or several'],
  ['watch:\n  - #todo', 'must be quoted'],
  ['read: Notes #book', 'must be quoted'],
  ['read: !Secret', 'must be quoted'],
  ['read:\n  - Notes\n  - !Notes/Secret', 'must be quoted'],
  ['read: [“#book”]', 'curly quotes'],
  ['model: ‘opus’', 'curly quotes'],
  ['read:\u00a0Notes\nweb: true', 'non-breaking space'],
  ['max_runs_per_day: many', 'must be a number'],
])('the setting %j is reported as an error', (settings, message) => {
  expect(getParseError(settings)).toContain(message);
});

test('a comment after a path list is not a tag', () => {
  expect(parseSettings('read: ["#book", C# notes] # why\n#web: true').read).toEqual(['#book', 'C# notes']);
});

test.each(['\n---\nread: Notes\n---\n', '---\rread: Notes\r---\r'])('the settings in %j are read', (text) => {
  expect(parseAgentNote(text).read).toEqual(['Notes']);
});

test.each(['---\nread: Notes\n', '—-\nread: Notes\n—-\n'])('the delimiters in %j are reported', (text) => {
  expect(() => parseAgentNote(text)).toThrow('between two lines');
});

test('properties that are not agent settings are ignored', () => {
  expect(parseSettings('mode: calm\ntitle: A\ntags: [x]\ncreated: 2027-01-02\nmax_cost_per_day: $1.50')).toMatchObject({
    max_cost_per_day: 1.5,
  });
});

test('a path pattern that starts with ! excludes its matches', () => {
  const paths = ['Notes/A.md', 'Notes/Secret/B.md', 'Other.md'];
  const listReadablePaths = (settings) =>
    paths.filter((path) => createPathMatcher(parseSettings(settings).read)(path, []));
  expect(listReadablePaths('read: [Notes, "!Notes/Secret"]')).toEqual(['Notes/A.md']);
  expect(listReadablePaths('read: "!Notes/Secret/**"')).toEqual(['Notes/A.md', 'Other.md']);
});
