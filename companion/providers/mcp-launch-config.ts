import { readFileSync } from 'node:fs';
import type { RunContext } from '../agents/run-context';
import { writeRunFile } from '../agents/working-directory';
import type { AppPaths } from '../config/app-paths';
import { getDistPath } from '../config/dist-path';
import { getStableNodePath } from '../config/node-path';

/**
 * Identifies the store and run for an MCP server. It is passed as a JSON file, because agent CLIs forward few
 * environment variables.
 */
export interface McpLaunchConfig {
  readonly home: AppPaths;
  readonly run: string;
  /** If true, the server writes tool calls to the transcript. Set for a CLI that does not report them. */
  readonly transcribe: boolean;
}

/** Writes the launch config file, and returns the command with which an agent CLI starts this run's MCP server. */
export function prepareMcpServerCommand(
  runContext: RunContext,
  { transcribe = false } = {},
): { command: string; args: string[] } {
  const launchConfigFile = writeRunFile(runContext, 'ticket.json', {
    home: runContext.appPaths,
    run: runContext.run,
    transcribe,
  } satisfies McpLaunchConfig);
  return { command: getStableNodePath(), args: [getDistPath('errand.js'), 'mcp', '--ticket', launchConfigFile] };
}

export function readMcpLaunchConfig(file: string): McpLaunchConfig {
  return JSON.parse(readFileSync(file, 'utf8')) as McpLaunchConfig;
}
