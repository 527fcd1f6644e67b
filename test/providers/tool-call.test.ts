import { expect, test } from 'vitest';
import { formatMessage } from '../../shared/notes/transcript';

const formatToolCall = (text) => formatMessage({ stream: 'stdout', kind: 'tool', text });

test('the path in a read_note call is rendered as an obsidian:// link', () => {
  expect(formatToolCall('read_note Plants/Broad beans.md\n3 characters')).toContain(
    'read_note [Plants/Broad beans](obsidian://open?file=Plants%2FBroad%20beans.md)\n',
  );
});

test('wikilink and template syntax in the path of a tool call is escaped', () => {
  expect(formatToolCall('read_note a]] <%tp%> ![[b')).not.toMatch(/(?<!\\)(\[\[|<%)/);
});
