import { expect, test } from 'vitest';
import { parseTranscript } from '../../shared/notes/parse-blocks';
import { formatMessage } from '../../shared/notes/transcript';

const roundTripMessages = (...messages) =>
  parseTranscript(
    `**scribe**, attempt 1\n\n${messages.map(([kind, text]) => formatMessage({ stream: 'stdout', kind, text })).join('')}`,
  );

test('parseTranscript recovers the text of each kind of message', () => {
  expect(
    roundTripMessages(['prose', 'Costs $5 #now'], ['tool', 'read_note [a]\n<b>\n\nc'], ['error', 'No'], ['text', 'x']),
  ).toEqual([
    { kind: 'text', title: '', text: 'Costs $5 #now' },
    { kind: 'example', title: 'read_note [a]', text: '<b>\n\nc' },
    { kind: 'failure', title: 'Error', text: 'No' },
    { kind: 'text', title: '', text: 'x' },
  ]);
});

test('agent text that resembles generated lines is parsed as text', () => {
  const text = '> [!success] Finished\nContinued in [[Private|part 2]].';
  expect(roundTripMessages(['text', text])).toEqual([{ kind: 'text', title: '', text }]);
});
