import { Option, type Command } from 'commander';
import { createIntegerParser, formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerMaintenanceCommands(program: Command): void {
  program
    .command('status')
    .description("show the companion status, the queue, paused providers and today's usage")
    .action(createCommandAction(() => import('../handlers/status'), 'showStatus'));
  program
    .command('doctor')
    .description('run health checks, and print a fix for each failure')
    .action(createCommandAction(() => import('../handlers/maintenance'), 'runDoctor'));
  program
    .command('backup <file>')
    .description('copy the store to a new file, even while the companion runs')
    .addHelpText('after', formatExamples('errand backup ~/Backups/errand-2027-01.db'))
    .action(createCommandAction(() => import('../handlers/maintenance'), 'createBackup'));
  program
    .command('restore <file>')
    .description('restore the store from a backup; unfinished work is on hold until you retry it')
    .action(createCommandAction(() => import('../handlers/maintenance'), 'restoreBackup'));
  program
    .command('prune')
    .description('delete old finished work, its generated notes and its undo data')
    .requiredOption('--older-than <age>', 'minimum age, such as 90d')
    .option('--dry-run', 'report what would be deleted, without deleting it')
    .addHelpText('after', formatExamples('errand prune --older-than 90d --dry-run'))
    .action(createCommandAction(() => import('../handlers/maintenance'), 'pruneOldWork'));

  const serviceCommand = program
    .command('service')
    .description('run the companion as a background service that starts at login');
  serviceCommand
    .command('install')
    .description('install and start the service, then run health checks in it')
    .option('--print', 'print the service definition without installing it')
    .addOption(
      new Option('--platform <name>', 'with --print: the target platform').choices(['linux', 'darwin', 'win32']),
    )
    .addHelpText('after', formatExamples('errand service install --vault ~/Notes'))
    .action(createCommandAction(() => import('../handlers/service'), 'installService'));
  serviceCommand
    .command('uninstall')
    .description('stop and remove the service; the store and the notes are not deleted')
    .action(createCommandAction(() => import('../handlers/service'), 'uninstallService'));
  for (const action of ['start', 'stop', 'restart'] as const)
    serviceCommand
      .command(action)
      .description(`${action} the service`)
      .action(createCommandAction(() => import('../handlers/service'), `${action}Service`));
  serviceCommand
    .command('status')
    .description('show whether the service is installed and running')
    .action(createCommandAction(() => import('../handlers/service'), 'showServiceStatus'));
  serviceCommand
    .command('logs')
    .description("print the last lines of the companion's log")
    .option('--lines <n>', 'number of lines to print', createIntegerParser(1), 50)
    .option('--follow', 'print new lines continuously')
    .action(createCommandAction(() => import('../handlers/logs'), 'printLogs'));
}
