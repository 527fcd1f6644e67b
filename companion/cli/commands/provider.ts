import type { Command } from 'commander';
import { collectOptionValues, createIntegerParser, formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerProviderCommands(program: Command): void {
  const providerCommand = program.command('provider').description('configure the programs that run agents');
  providerCommand
    .command('add <name> [command...]')
    .description('add a provider, or replace the one with the same name')
    .requiredOption('--kind <kind>', 'claude, codex, openclaw, acp, command or blob')
    .option('--env <K=V>', 'set an environment variable; repeatable', collectOptionValues)
    .option('--preset <name>', 'with --kind acp: opencode or gemini, whose built-in tools Errand can disable')
    .option('--gateway', 'with --kind openclaw: run in your Gateway, with its configured tools')
    .option('--allow-unconfined', 'allow an agent whose file and shell tools Errand cannot disable')
    .option('--allow-private', 'allow reading private notes, for example with a local model')
    .option('--concurrency <n>', 'maximum number of concurrent runs', createIntegerParser(1))
    .option('--timeout <time>', 'maximum duration of a run (default 1h)')
    .option('--idle-timeout <time>', 'maximum time without output (default 20m)')
    .addHelpText(
      'after',
      formatExamples(
        'errand provider add claude --kind claude',
        'errand provider add gemini --kind acp --preset gemini',
        'errand provider add digest --kind command -- node digest.js',
      ),
    )
    .action(createCommandAction(() => import('../handlers/provider'), 'addProvider'));
  providerCommand
    .command('list')
    .description('list the providers')
    .action(createCommandAction(() => import('../handlers/provider'), 'listProviders'));
  providerCommand
    .command('remove <name>')
    .description('remove a provider')
    .action(createCommandAction(() => import('../handlers/provider'), 'removeProvider'));
  providerCommand
    .command('resume <name>')
    .description('resume a provider that is paused by a usage limit')
    .action(createCommandAction(() => import('../handlers/provider'), 'resumeProvider'));

  const privateCommand = program.command('private').description('manage the list of notes that agents cannot read');
  privateCommand
    .command('add <entry>')
    .description('add a folder, a note, a glob or a #tag to the private list')
    .addHelpText('after', formatExamples('errand private add Journal', "errand private add '#health'"))
    .action(createCommandAction(() => import('../handlers/private'), 'addPrivateEntry'));
  privateCommand
    .command('list')
    .description('list the private entries')
    .action(createCommandAction(() => import('../handlers/private'), 'listPrivateEntries'));
  privateCommand
    .command('remove <entry>')
    .description('remove an entry from the private list')
    .action(createCommandAction(() => import('../handlers/private'), 'removePrivateEntry'));
}
