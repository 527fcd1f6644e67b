import { Option, type Command } from 'commander';
import { formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description("serve the vault's tools over stdio, for any MCP client")
    .addOption(new Option('--ticket <file>', 'launch config file of the agent run to serve').hideHelp())
    .addHelpText('after', formatExamples('claude mcp add errand -- errand mcp --vault ~/Notes'))
    .action(createCommandAction(() => import('../handlers/mcp'), 'serveMcp'));
}
