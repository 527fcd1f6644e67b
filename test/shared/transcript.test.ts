import { expect, test } from 'vitest';
import { formatMessage } from '../../shared/notes/transcript';

test('a read_note call is formatted as an escaped obsidian:// link, which creates no backlink', () => {
  expect(formatMessage({ stream: 'stdout', kind: 'tool', text: 'read_note In/A](b)&x=1.md' })).toBe(
    '\n> [!example]- read_note [In/A\\](b)&x=1](obsidian://open?file=In%2FA%5D%28b%29%26x%3D1.md)\n\n',
  );
});
