import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { ErrandError } from '../../../shared/error';
import { FOLDERS, isInFolder, isMarkdown } from '../../../shared/paths';
import { extractSchemeBlocks } from '../../extensions/rule-notes';
import type { GraphEvent } from '../../ontology/ontology';
import type { RuleSourceFile } from '../../ontology/rules/rule-loader';
import { resolveNodeReference } from '../../ontology/views/node-view';
import { throwNotFound } from '../../ontology/views/work-views';
import { formatTable } from '../output';
import type { CliSession, CommandResult } from '../session';
import { syncDefinitions } from '../sync-definitions';

function readRuleSource(vault: string, rawPath: string): RuleSourceFile {
  const file = resolve(rawPath);
  if (!existsSync(file)) throw new ErrandError('not_found', `File not found: ${file}.`);
  const text = new TextDecoder().decode(readFileSync(file));
  const vaultRelativePath = relative(vault, file).replaceAll(sep, '/');
  const location =
    isInFolder(vaultRelativePath, FOLDERS.rules) && isMarkdown(file)
      ? ({ file: vaultRelativePath, origin: 'vault' } as const)
      : ({ file, origin: 'local' } as const);
  return { ...location, text: isMarkdown(file) ? extractSchemeBlocks(text) : text };
}

export async function loadRuleFile(session: CliSession, rawPath: string): Promise<CommandResult> {
  const { ontology, appPaths } = session;
  await syncDefinitions(session);
  const source = readRuleSource(appPaths.vault, rawPath);
  ontology.rules.loadSources([source]);
  const names = Object.values(ontology.getManifest()).flatMap((entries: { name: string; file: string }[]) =>
    entries.filter(({ file }) => file === source.file).map(({ name }) => name),
  );
  const { warnings } = ontology.rules.checkSources();
  return {
    data: { file: source.file, definitions: names, warnings },
    text: [`Loaded ${names.join(', ') || 'no definitions'} from ${source.file}.`, ...warnings].join('\n'),
  };
}

export function unloadRuleFile({ ontology }: CliSession, rawPath: string): CommandResult {
  const file = resolve(rawPath);
  if (!ontology.rules.getUserSources().some((source) => source.file === file))
    throwNotFound('loaded file', file, 'errand ontology manifest');
  ontology.rules.loadSources([], [file]);
  return { data: { file }, text: `Unloaded ${file}.` };
}

export async function checkRules(
  session: CliSession,
  file: string | undefined,
  { strict }: { strict?: boolean },
): Promise<CommandResult> {
  const problems = [...(await syncDefinitions(session))].flatMap(([path, problem]) =>
    problem === null ? [] : problem.includes(path) ? problem : `${path}: ${problem}`,
  );
  const diagnostics = session.ontology.rules.checkSources(
    file === undefined ? [] : [readRuleSource(session.appPaths.vault, file)],
  );
  const data = { errors: [...problems, ...diagnostics.errors], warnings: diagnostics.warnings };
  const failures = strict ? [...data.errors, ...data.warnings] : data.errors;
  const error = failures.length > 0 ? new ErrandError('bad_rule', failures.join('\n')) : undefined;
  return {
    data,
    error,
    text:
      strict && error
        ? ''
        : data.warnings.map((warning) => `warning: ${warning}`).join('\n') ||
          (error ? '' : 'No errors or warnings in the rules.'),
  };
}

export async function showManifest(session: CliSession): Promise<CommandResult> {
  await syncDefinitions(session);
  const data = session.ontology.getManifest();
  const rows = (['supertags', 'machines', 'actions'] as const).flatMap((kind) =>
    data[kind].map(({ name, file }) => [kind.slice(0, -1), name, file]),
  );
  return { data, text: formatTable(['KIND', 'NAME', 'FROM'], rows, '') };
}

export async function describeDefinition(session: CliSession, name: string): Promise<CommandResult> {
  await syncDefinitions(session);
  const { supertags, machines, actions } = session.ontology.getManifest();
  const entry =
    [...supertags, ...machines, ...actions].find((candidate) => candidate.name === name) ??
    throwNotFound('supertag, machine or action', name, 'errand ontology manifest');
  const relatedNames = [name, ...machines.filter((machine) => machine.for === name).map((machine) => machine.name)];
  const sources = relatedNames.flatMap((relatedName) =>
    session.ontology.queryNodes('Definition', { where: { name: relatedName } }).map((node) => node.get('source')),
  );
  return { data: { ...entry, source: sources[0] }, text: `; ${entry.file}\n${sources.join('\n\n')}` };
}

export function runAction(session: CliSession, action: string, reference: string): Promise<CommandResult> {
  return runTracedAction(session, action, reference, false);
}

export function traceAction(
  session: CliSession,
  action: string,
  reference: string,
  { commit = false, dryRun = false }: { commit?: boolean; dryRun?: boolean },
): Promise<CommandResult> {
  return runTracedAction(session, action, reference, dryRun || !commit);
}

async function runTracedAction(
  session: CliSession,
  action: string,
  reference: string,
  isDryRun: boolean,
): Promise<CommandResult> {
  await syncDefinitions(session);
  const { ontology } = session;
  const { ran, steps, events } = ontology.rules.traceAction(
    action,
    resolveNodeReference(ontology, reference).id,
    isDryRun,
  );
  const cascade = steps.map(({ eventCount, ...step }, index) => ({
    ...step,
    events: events.slice(eventCount, steps[index + 1]?.eventCount),
  }));
  const lines = cascade.flatMap(({ action: name, node, depth, ran: didRun, events: emittedEvents }) =>
    [
      `${name} on node ${node}${didRun ? '' : ': skipped, guard is false'}`,
      ...emittedEvents.map((event) => `  ${formatEventLine(event)}`),
    ].map((line) => '  '.repeat(depth) + line),
  );
  return {
    data: { ran, dry_run: isDryRun, cascade },
    text: [
      ...lines,
      ...(isDryRun ? ['Dry run: all changes were rolled back. Pass --commit to commit them.'] : []),
    ].join('\n'),
  };
}

function formatEventLine({ type, tag, node, name, value }: GraphEvent): string {
  return `${tag} ${node} ${type}${name === undefined ? '' : ` ${name}`}${value === undefined ? '' : ` = ${JSON.stringify(value)}`}`;
}
