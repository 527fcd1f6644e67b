import { styleText } from 'node:util';
import { sanitizeTerminalText } from '../../shared/markdown/escape';
import { truncateFirstLine } from '../../shared/paths';
import type { ErrorInfo } from '../ontology/errors';

/**
 * Writes `text` and a newline to `stream`, without any escape sequences that it contains. Use it for all terminal text.
 */
export function printLine(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  showProgress(null);
  const hasColors = stream.isTTY && stream.hasColors();
  const colorizeStatus = (status: string): string => styleText(status === 'FAIL' ? 'red' : 'green', status);
  stream.write(
    `${hasColors ? sanitizeTerminalText(text).replace(/^(ok|FAIL)(?= {2})/gm, colorizeStatus) : sanitizeTerminalText(text)}\n`,
  );
}

export function printError({ message, hint }: ErrorInfo): void {
  showProgress(null);
  const label = process.stderr.isTTY && process.stderr.hasColors() ? styleText('red', 'error:') : 'error:';
  process.stderr.write(`${label} ${sanitizeTerminalText(message)}\n${hint ? `${sanitizeTerminalText(hint)}\n` : ''}`);
}

let lastProgressAt = -Infinity;

/**
 * Replaces the progress line on stderr with `text`, or clears it if `text` is null. Does nothing unless stderr is a
 * TTY.
 */
export function showProgress(text: string | null): void {
  if (!process.stderr.isTTY || (text === null ? lastProgressAt < 0 : performance.now() - lastProgressAt < 100)) return;
  lastProgressAt = text === null ? -Infinity : performance.now();
  process.stderr.write(`\r\u001b[K${text === null ? '' : `${text}…`}`);
}

/** Formats `rows` as aligned columns under `headers` if stdout is a TTY, and otherwise as tab-separated values. */
export function formatTable(
  headers: readonly string[],
  rows: readonly (readonly (string | number | null | undefined)[])[],
  emptyMessage: string,
): string {
  const cells = rows.map((row) => row.map((cell) => truncateFirstLine(String(cell ?? ''), 200)));
  if (!process.stdout.isTTY) return cells.map((row) => row.join('\t')).join('\n');
  if (cells.length === 0) return emptyMessage;
  const widths = headers.map((title, columnIndex) =>
    cells.reduce((maxWidth, row) => Math.max(maxWidth, row[columnIndex]?.length ?? 0), title.length),
  );
  return [headers, ...cells]
    .map((row) =>
      row
        .map((cell, columnIndex) => cell.padEnd(widths[columnIndex] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** Formats `entries` as `name: value` lines, omitting empty values. */
export function formatDetails(entries: Readonly<Record<string, string | number | null | undefined>>): string {
  return Object.entries(entries)
    .flatMap(([name, value]) => (value === null || value === undefined || value === '' ? [] : `${name}: ${value}`))
    .join('\n');
}
