import type { Command } from 'commander';
import { createIntegerParser, createLimitOption, formatExamples } from '../options';
import { createCommandAction } from '../session';

export function registerGraphCommands(program: Command): void {
  const nodeCommand = program
    .command('node')
    .description('read and write nodes; a NODE is an id, Type:key, a key or the path of a note');
  nodeCommand
    .command('get <node> [key]')
    .description('show a node')
    .action(createCommandAction(() => import('../handlers/node'), 'getNode'));
  nodeCommand
    .command('set <node> [field=value...]')
    .description('set fields, creating Type:key if it is new; an empty value clears a field')
    .addHelpText(
      'after',
      formatExamples(
        'errand node set Book:Emma finished=true',
        'errand node set Book:Emma \'genres=["novel","comedy"]\'',
      ),
    )
    .action(createCommandAction(() => import('../handlers/node'), 'setNodeFields'));
  nodeCommand
    .command('query <type> [field=value...]')
    .description('list the nodes of a type')
    .addOption(createLimitOption())
    .addHelpText('after', formatExamples('errand node query Book state=unread'))
    .action(createCommandAction(() => import('../handlers/node'), 'queryNodes'));
  nodeCommand
    .command('remove <node>')
    .description('remove a node of a user-defined type; its note is not deleted')
    .action(createCommandAction(() => import('../handlers/node'), 'removeNode'));

  program
    .command('events')
    .description('print the event log')
    .option('--since <cursor>', 'print only events after this cursor', createIntegerParser(0, Number.MAX_SAFE_INTEGER))
    .option('--follow', 'print new events continuously; with --json, one envelope per batch')
    .action(createCommandAction(() => import('../handlers/node'), 'printEvents'));

  const ontologyCommand = program.command('ontology').description('load and inspect types and rules');
  ontologyCommand
    .command('load <file>')
    .description('load a .scm file into every running process')
    .action(createCommandAction(() => import('../handlers/ontology'), 'loadRuleFile'));
  ontologyCommand
    .command('unload <file>')
    .description('unload the rules of a file')
    .action(createCommandAction(() => import('../handlers/ontology'), 'unloadRuleFile'));
  ontologyCommand
    .command('check [file]')
    .description('validate the loaded rules, or a file before loading it')
    .option('--strict', 'treat warnings as errors')
    .action(createCommandAction(() => import('../handlers/ontology'), 'checkRules'));
  ontologyCommand
    .command('manifest')
    .description('list all supertags, machines and actions')
    .action(createCommandAction(() => import('../handlers/ontology'), 'showManifest'));
  ontologyCommand
    .command('describe <name>')
    .description('show a supertag, machine or action')
    .action(createCommandAction(() => import('../handlers/ontology'), 'describeDefinition'));
  ontologyCommand
    .command('run <action> <node>')
    .description('run a user-defined action on a node')
    .action(createCommandAction(() => import('../handlers/ontology'), 'runAction'));
  ontologyCommand
    .command('trace <action> <node>')
    .description('show the actions and events that an action triggers')
    .option('--dry-run', 'roll back all changes (default)')
    .option('--commit', 'commit the changes')
    .addHelpText('after', formatExamples('errand ontology trace summarise-finished-book Book:Emma'))
    .action(createCommandAction(() => import('../handlers/ontology'), 'traceAction'));
}
