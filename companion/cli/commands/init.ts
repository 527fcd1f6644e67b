import type { Command } from 'commander';
import { formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerInitCommand(program: Command): void {
  program
    .command('init')
    .description('set up the vault, install the plugin and detect installed agent CLIs; idempotent')
    .addHelpText('after', formatExamples('errand init --vault ~/Notes'))
    .action(createCommandAction(() => import('../handlers/init'), 'initializeVault'));
}
