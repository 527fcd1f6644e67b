import { appendFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pino, { type Logger as PinoLogger } from 'pino';
import type { AppPaths } from './app-paths';

export type Logger = PinoLogger;

const MAX_LOG_BYTES = 5 << 20;
const MAX_ROTATED_FILES = 3;

export function getLogFilePath({ logDir }: AppPaths): string {
  return join(logDir, 'errand.log');
}

/** Returns the file to which launchd writes the service's stderr, including errors from before the logger exists. */
export function getStderrFilePath({ logDir }: AppPaths): string {
  return join(logDir, 'stderr.log');
}

/**
 * Creates a logger that appends JSON lines to the vault's log file. Warnings are also passed to `onWarning`, for
 * terminal output.
 */
export function createLogger(appPaths: AppPaths, onWarning: (message: string) => void): Logger {
  const fileStream = { write: (line: string): void => appendLogLine(getLogFilePath(appPaths), line) };
  const terminalStream = {
    write(line: string): void {
      const { level, msg } = JSON.parse(line) as { level: string; msg: string };
      if (level === 'warn') onWarning(msg);
    },
  };
  const options = {
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, pino.multistream([{ stream: fileStream }, { stream: terminalStream, level: 'warn' }]));
}

/**
 * Appends `line` to `file`, rotating it at `MAX_LOG_BYTES`. The file is reopened for each line, because several
 * processes share it and any of them may rotate it.
 */
function appendLogLine(file: string, line: string): void {
  try {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= MAX_LOG_BYTES) {
      for (let generation = MAX_ROTATED_FILES; generation > 0; generation--) {
        const sourceFile = generation === 1 ? file : `${file}.${generation - 1}`;
        if (existsSync(sourceFile)) renameSync(sourceFile, `${file}.${generation}`);
      }
    }
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // Ignore write errors, such as a full disk, which must not stop the companion. Warnings still reach the terminal.
  }
}
