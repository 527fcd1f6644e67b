import { existsSync, readFileSync, watch } from 'node:fs';
import type { AppPaths } from '../../config/app-paths';
import { getLogFilePath } from '../../config/log';
import { printLine } from '../output';
import type { CliSession, CommandResult } from '../session';

type LogEntry = { time?: string; level?: string; msg: string } & Record<string, unknown>;

export async function printLogs(
  { appPaths, isJson }: CliSession,
  { lines, follow }: { lines: number; follow?: boolean },
): Promise<CommandResult> {
  const file = getLogFilePath(appPaths);
  let previousLines = readLogLines(file);
  const data = previousLines.slice(-lines).map(parseLogLine);
  if (!follow || isJson)
    return { data, text: data.map(formatLogEntry).join('\n') || `The log file ${file} has no entries.` };

  for (const entry of data) printLine(formatLogEntry(entry));
  return new Promise((_, reject) =>
    watch(appPaths.logDir, () => {
      const currentLines = readLogLines(file);
      // If the first line changed, the log was rotated: print from the start.
      for (const line of currentLines.slice(currentLines[0] === previousLines[0] ? previousLines.length : 0))
        printLine(formatLogEntry(parseLogLine(line)));
      previousLines = currentLines;
    }).on('error', reject),
  );
}

/** Describes the error that ended the last companion, if any. The Windows task does not report an exit code. */
export function describeLastFailure(appPaths: AppPaths): string {
  const { time, level, msg } = parseLogLine(readLogLines(getLogFilePath(appPaths)).at(-1) ?? '');
  return level === 'error' || level === 'fatal' ? ` It failed at ${time}: ${msg}` : '';
}

function readLogLines(file: string): string[] {
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
}

function parseLogLine(line: string): LogEntry {
  try {
    return JSON.parse(line) as LogEntry;
  } catch {
    return { msg: line }; // A line can be truncated when the disk is full.
  }
}

function formatLogEntry({ time = '', level = '', msg, ...fields }: LogEntry): string {
  return [time, level, msg, ...Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`)].join(
    ' ',
  );
}
