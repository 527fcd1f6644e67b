import { expect, test } from 'vitest';
import { revertEdit } from '../../companion/text/revert-edit';

test.each([
  [
    'a duplicate already removed',
    '# Shop\n\n- milk\n',
    '# Shop\n\n- milk\n- milk\n',
    '# List\n\n- milk\n',
    '# List\n\n- milk\n',
  ],
  ['the other copy removed', 'milk\neggs\n', 'milk\neggs\nmilk\n', 'eggs\nmilk\n', null],
  ['one of two copies edited', 'milk\n', 'milk\nmilk\n', 'milk\nmilk, oat\n', null],
  ['text before the next paragraph', 'Old one.\n\nSecond.\n', 'Second.\n', 'My Second.\n', 'Old one.\n\nMy Second.\n'],
  ['a line restored next to a new one', 'a\nb\nc\n', 'a\nc\n', 'a\nb\nx\nc\n', null],
  ['a line restored agentIndex another index', 'a\nb\nc\n', 'a\nc\n', 'a\nc\nb\n', null],
  ['text before the added line', 'a\n', 'a\nb\n', 'a\nMy b\n', null],
  ['text after the added line', 'a', 'a\nb', 'a\nb and mine', null],
  ['a line after the added one', '- a\n', '- a\n- b\n', '- a\n- b\n- c\n', '- a\n- c\n'],
  ['a line after the added one, with no final line ending', 'a', 'a\nb', 'a\nb\nc', 'a\nc'],
  ['a line after the added one, with CRLF', 'a', 'a\r\nb', 'a\r\nb\r\nc', 'a\r\nc'],
  ['a paragraph after the added one', 'a\n\nz\n', 'a\n\nb\n\nz\n', 'a\n\nb\n\nc\n\nz\n', 'a\n\nc\n\nz\n'],
  ['a paragraph before the added one', 'a\n', 'a\n\nb\n', 'a\n\nc\n\nb\n', 'a\n\nc\n'],
])('revertEdit handles %s', (_, before, after, current, expected) => {
  expect(revertEdit(before, after, current)).toBe(expected);
});

test("among repeated lines, revertEdit changes only the agent's line", () => {
  let seed = 7;
  const getRandomInteger = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const getRandomLine = () => ['- milk', '- eggs', '- oat milk', ''][getRandomInteger(4)];
  const joinLines = (lines) => lines.map((line) => `${line}\n`).join('');
  const countOccurrences = (lines, target) => lines.filter((line) => line === target).length;
  let mergeCount = 0;
  for (let iteration = 0; iteration < 3000; iteration++) {
    const before = ['# Shop', ...Array.from({ length: 2 + getRandomInteger(6) }, getRandomLine)];
    const agentIndex = 1 + getRandomInteger(before.length - 1);
    const isInsertion = getRandomInteger(2) === 0;
    const agentLine = isInsertion ? getRandomLine() : before[agentIndex];
    const after = isInsertion ? before.toSpliced(agentIndex, 0, agentLine) : before.toSpliced(agentIndex, 1);
    const userIndex = 1 + getRandomInteger(after.length - 1);
    const spliceArguments = [[1], [0, getRandomLine()], [0, 'Mine'], [1, `My ${after[userIndex]}`]][
      getRandomInteger(4)
    ];
    const current = after.toSpliced(userIndex, ...spliceArguments).with(0, getRandomInteger(2) ? '# Shop' : '# List');
    const reverted = revertEdit(joinLines(before), joinLines(after), joinLines(current))?.split('\n').slice(0, -1);
    if (!reverted) continue;
    mergeCount++;
    const failureContext = JSON.stringify({ before, after, current, reverted });
    const listOtherLines = (lines) => lines.filter((line) => line !== agentLine && line !== '');
    expect(listOtherLines(reverted), failureContext).toEqual(listOtherLines(current));
    if (agentLine === '') continue;
    const [countBefore, countCurrent] = [countOccurrences(before, agentLine), countOccurrences(current, agentLine)];
    expect(countOccurrences(reverted, agentLine), failureContext).toBe(
      countCurrent === countBefore ? countBefore : countCurrent + (isInsertion ? -1 : 1),
    );
  }
  expect(mergeCount).toBeGreaterThan(1500);
});
