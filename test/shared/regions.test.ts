import { describe, expect, test } from 'vitest';
import { extractUserLines, formatProblem, setProblemRegion } from '../../shared/notes/regions';

const PROBLEM = 'approve must be true or false.';
/** The callout for `PROBLEM` in note format 1, whose comment has no fingerprint for the title. */
const FORMAT_1_CALLOUT = `> [!failure] Errand could not do that %%11mchi6%%\n> ${PROBLEM}`;

describe.each([
  ['the current note format', formatProblem(PROBLEM)],
  ['note format 1', FORMAT_1_CALLOUT],
])('a problem callout in %s', (_, callout) => {
  test('contains no user lines', () => {
    expect(extractUserLines(callout)).toEqual([]);
  });

  test('is distinguished from a line that the user adds', () => {
    expect(extractUserLines(`${callout}\n> ask Anna`)).toEqual(['> ask Anna']);
  });

  test('is removed completely with its region', () => {
    expect(setProblemRegion(`Prompt\n\n%% errand:problem %%\n\n${callout}\n\n%% errand:end %%\n`, '')).toBe('Prompt\n');
  });
});
