import { describe, expect, test } from 'vitest';
import { formatProposal, parseChanges } from '../../shared/notes/proposal';

/** Formats a proposal whose first change is selected and whose second is skipped. */
function formatTwoChanges(state, path = 'A.md') {
  const change = { verb: 'Create', label: 'Create', path, exists: false, diff: [], warnings: [] };
  const changes = [
    { ...change, number: 1, checked: true },
    { ...change, number: 2, checked: false },
  ];
  return formatProposal({ state, summary: '', outcome: null, changes });
}

const parseCheckedStates = (region) => parseChanges(region).map(({ checked }) => checked);

describe('a skipped change of a decided proposal', () => {
  test.each(['approved', 'applied', 'undone'])('is parsed as unchecked in state %s', (state) => {
    expect(parseCheckedStates(formatTwoChanges(state))).toEqual([true, false]);
  });

  test('is identified by its marker, not by its label', () => {
    const region = formatTwoChanges('applied');
    expect(region).toContain('(excluded) %% errand:skipped %%');
    expect(parseCheckedStates(region.replace('(excluded)', '(omitted)'))).toEqual([true, false]);
  });

  test('has no marker in its parsed heading', () => {
    expect(parseChanges(formatTwoChanges('applied'))[1].heading).toBe('Create A.md (excluded)');
  });

  test.each(['A (excluded)', 'A %% errand:skipped %%.md'])('cannot be forged by the path %j', (path) => {
    expect(parseCheckedStates(formatTwoChanges('applied', path))).toEqual([true, false]);
  });
});
