import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDuration, parseTime } from '../../../shared/time';
import { MAX_PRIORITY } from '../../ontology/kernels/keys';
import { createIntegerParser, createLimitOption, formatExamples } from '../options';
import { createCommandAction } from '../session';

const WORK_STATES = ['draft', 'queued', 'running', 'done', 'failed', 'cancelled'];

export function registerWorkCommands(program: Command): void {
  const workCommand = program.command('work').description('create, inspect and control work items');
  workCommand
    .command('add')
    .description('queue a task')
    .argument('<prompt...>', 'instructions for the agent')
    .requiredOption('--agent <name>', 'an agent or a provider')
    .option('--subject <path>', 'path of the subject note or folder')
    .option('--key <key>', 'idempotency key: repeating it returns the existing item')
    .option('--priority <n>', 'higher values run first (default 0)', createIntegerParser(-MAX_PRIORITY))
    .option('--at <time>', 'earliest start, as a time (2027-01-31T09:00) or a delay (+10m)', parseStartTime)
    .option('--max-attempts <n>', 'maximum number of attempts (default 3)', createIntegerParser(1, 1000))
    .addHelpText('after', formatExamples('errand work add --agent linker --subject Projects "Link this folder"'))
    .action(createCommandAction(() => import('../handlers/work'), 'addWork'));
  workCommand
    .command('list')
    .description('list work, oldest first')
    .addOption(new Option('--state <state>', 'only work in this state').choices(WORK_STATES))
    .addOption(createLimitOption())
    .action(createCommandAction(() => import('../handlers/work'), 'listWork'));
  workCommand
    .command('show <key>')
    .description('show a work item')
    .action(createCommandAction(() => import('../handlers/work'), 'showWork'));
  workCommand
    .command('wait <key>')
    .description('wait until an item is done, failed or cancelled')
    .action(createCommandAction(() => import('../handlers/work'), 'waitForWork'));
  workCommand
    .command('cancel <key>')
    .description('cancel a work item')
    .action(createCommandAction(() => import('../handlers/work'), 'cancelWork'));
  workCommand
    .command('retry <key>')
    .description('run a failed or cancelled item again')
    .action(createCommandAction(() => import('../handlers/work'), 'retryWork'));
  workCommand
    .command('reply <key> <text...>')
    .description('send a reply to the agent, which continues the task')
    .action(createCommandAction(() => import('../handlers/work'), 'replyToWork'));
}

function parseStartTime(text: string): number {
  const delayMs = /[a-z]$/i.test(text) ? parseDuration(text.replace(/^(\+|in )/, '')) : undefined;
  const time = delayMs === undefined ? parseTime(text) : Date.now() + delayMs;
  if (time === null)
    throw new InvalidArgumentError('Expected a time such as 2027-01-31T09:00, or a delay such as +10m.');
  return time;
}
