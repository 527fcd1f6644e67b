import { serveClient, serveRun } from '../../mcp/main';
import type { CliSession, CommandResult } from '../session';

export async function serveMcp(session: CliSession, { ticket }: { ticket?: string }): Promise<CommandResult> {
  await (ticket === undefined ? serveClient(session.appPaths) : serveRun(ticket));
  return { data: null };
}
