import { Option, type Command } from 'commander';
import { createLimitOption, formatExamples } from '../options';
import { createCommandAction } from '../session';

const PROPOSAL_STATES = ['pending', 'approved', 'applied', 'rejected', 'conflicted', 'undone', 'superseded'];

export function registerProposalCommands(program: Command): void {
  const proposalCommand = program.command('proposal').description('review, approve, reject and undo proposals');
  proposalCommand
    .command('list')
    .description('list proposals, oldest first')
    .addOption(new Option('--state <state>', 'only proposals in this state').choices(PROPOSAL_STATES))
    .addOption(createLimitOption())
    .action(createCommandAction(() => import('../handlers/proposal'), 'listProposals'));
  proposalCommand
    .command('show <key>')
    .description('show a proposal and its diff')
    .action(createCommandAction(() => import('../handlers/proposal'), 'showProposal'));
  proposalCommand
    .command('approve <key>')
    .description('approve a proposal, which the companion then applies')
    .action(createCommandAction(() => import('../handlers/proposal'), 'approveProposal'));
  proposalCommand
    .command('reject <key>')
    .description('reject a proposal')
    .option('--feedback <text>', 'request a revised proposal with this feedback')
    .addHelpText('after', formatExamples('errand proposal reject p-k3m9x2abcd --feedback "Keep the headings"'))
    .action(createCommandAction(() => import('../handlers/proposal'), 'rejectProposal'));
  proposalCommand
    .command('undo <key>')
    .description('revert an applied proposal')
    .action(createCommandAction(() => import('../handlers/proposal'), 'undoProposal'));
}
