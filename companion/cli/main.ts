import { Command, CommanderError } from 'commander';
import manifest from '../../manifest.json';
import { ErrandError, getErrorCode } from '../../shared/error';
import { registerAgentCommands } from './commands/agent';
import { registerGraphCommands } from './commands/graph';
import { registerInitCommand } from './commands/init';
import { registerMaintenanceCommands } from './commands/maintenance';
import { registerMcpCommand } from './commands/mcp';
import { registerProposalCommands } from './commands/proposal';
import { registerProviderCommands } from './commands/provider';
import { registerServeCommands } from './commands/serve';
import { registerWorkCommands } from './commands/work';
import { formatExamples } from './options';
import { CliSession } from './session';

/** Each function only declares commands. Their handlers are imported on demand, to minimize startup time. */
const COMMAND_REGISTRARS = [
  registerInitCommand,
  registerServeCommands,
  registerWorkCommands,
  registerProposalCommands,
  registerAgentCommands,
  registerProviderCommands,
  registerMaintenanceCommands,
  registerGraphCommands,
  registerMcpCommand,
];

const program = new Command('errand')
  .description('Runs AI agents for an Obsidian vault. Every edit requires your approval, and can be undone.')
  .version(manifest.version)
  .option(
    '--vault <dir>',
    'vault directory (default: ERRAND_VAULT, or the nearest ancestor directory that is an Obsidian vault)',
  )
  .option('--json', 'print one JSON envelope')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => undefined })
  .addHelpText(
    'after',
    formatExamples(
      'errand init --vault ~/Notes',
      'errand serve --vault ~/Notes',
      'errand work add --agent linker "Link my notes"',
    ),
  )
  .exitOverride();
for (const registerCommands of COMMAND_REGISTRARS) registerCommands(program);

// EPIPE is not an error: a reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(getErrorCode(error) === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) {
    const message =
      error.code === 'commander.help' ? 'Missing command.' : error.message.replace(/^error: /, '').replace('\n', ' ');
    const group = program.commands.find((command) => command.name() === program.args[0]);
    const commandPath = [group, group?.commands.find((command) => command.name() === group.args[0])].flatMap(
      (command) => command?.name() ?? [],
    );
    const isJson = Boolean(program.opts().json) || process.argv.includes('--json');
    new CliSession({ json: isJson }).finishCommand({
      data: null,
      error: new ErrandError('usage', message, `See ${['errand', ...commandPath].join(' ')} --help.`),
    });
  }
}
