import { InvalidArgumentError, Option } from 'commander';

/** Row limit for text output when --limit is omitted. With --json there is no default limit. */
export const DEFAULT_ROW_LIMIT = 50;

export function createLimitOption(): Option {
  return new Option(
    '--limit <n>',
    `list only the newest n rows (default ${DEFAULT_ROW_LIMIT}; all with --json)`,
  ).argParser(createIntegerParser(1, 1e9));
}

/** Returns the query options for the --limit value `limit`, newest node first. */
export function createNewestFirstQuery(
  limit: number | undefined,
  isJson: boolean,
): { descending: true; limit: number | undefined } {
  return { descending: true, limit: limit ?? (isJson ? undefined : DEFAULT_ROW_LIMIT) };
}

export function createIntegerParser(min: number, max = 999_999): (text: string) => number {
  return (text) => {
    if (!/^[-+]?\d+$/.test(text) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
    return Number(text);
  };
}

export function collectOptionValues(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, value];
}

export function formatExamples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
