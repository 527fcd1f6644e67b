import { Option, type Command } from 'commander';
import { createIntegerParser, formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerServeCommands(program: Command): void {
  program
    .command('serve')
    .description('run the companion, which runs agents, syncs notes, and applies and undoes proposals')
    .option('--concurrency <n>', 'maximum number of concurrent agent runs (default 4)', createIntegerParser(1))
    .option('--until-idle', 'exit when no work is pending')
    .option('--take-over', 'take over the vault lock from another companion, which then stops')
    .addOption(new Option('--service', 'run as an installed service').hideHelp())
    .addOption(new Option('--launch <file>', 'JSON file of environment variables to set at startup').hideHelp())
    .addHelpText('after', formatExamples('errand serve --vault ~/Notes'))
    .action(createCommandAction(() => import('../handlers/serve'), 'runServeCommand'));
  program
    .command('worker')
    .description('run an additional worker process, without the mirror')
    .option('--concurrency <n>', 'maximum number of concurrent agent runs (default 4)', createIntegerParser(1))
    .option('--until-idle', 'exit when no work is pending')
    .action(createCommandAction(() => import('../handlers/serve'), 'runWorkerCommand'));
}
