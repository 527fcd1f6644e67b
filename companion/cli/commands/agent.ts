import type { Command } from 'commander';
import { formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerAgentCommands(program: Command): void {
  const agentCommand = program.command('agent').description('list agents and print their messages');
  agentCommand
    .command('list')
    .description('list the agents')
    .action(createCommandAction(() => import('../handlers/agent'), 'listAgents'));
  agentCommand
    .command('messages <key>')
    .description("print a run's messages, or those of a work item's latest run")
    .option('--follow', 'print new messages until the run or work item finishes')
    .addHelpText('after', formatExamples('errand agent messages w-k3m9x2abcd --follow'))
    .action(createCommandAction(() => import('../handlers/agent'), 'printMessages'));
}
