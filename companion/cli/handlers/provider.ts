import { statSync } from 'node:fs';
import { parse, resolve } from 'node:path';
import { ErrandError } from '../../../shared/error';
import { normalizeName } from '../../../shared/paths';
import { parseDuration } from '../../../shared/time';
import { findProviderName, getProviderConfigs, isUnconfined, LINKER_PROVIDER } from '../../agents/provider-configs';
import { syncAgents } from '../../agents/sync-agents';
import {
  ACP_PRESETS,
  PROVIDER_KINDS,
  PROVIDER_NAME_PATTERN,
  readConfig,
  type ProviderConfig,
} from '../../config/config';
import { VAULT_LANE } from '../../ontology/job';
import { throwNotFound } from '../../ontology/views/work-views';
import { formatTable } from '../output';
import type { CliSession, CommandResult } from '../session';
import { updateConfigWithLock } from '../update-config';
import { createUsageError } from '../usage-error';

export interface AddProviderOptions {
  kind: string;
  env?: string[];
  preset?: string;
  gateway?: boolean;
  allowUnconfined?: boolean;
  allowPrivate?: boolean;
  concurrency?: number;
  timeout?: string;
  idleTimeout?: string;
}

export function addProvider(
  { ontology, appPaths }: CliSession,
  name: string,
  command: string[],
  options: AddProviderOptions,
): CommandResult {
  const kind = PROVIDER_KINDS.find((candidate) => candidate === options.kind);
  if (!kind)
    throw createUsageError(`Unknown provider kind "${options.kind}".`, `Use one of: ${PROVIDER_KINDS.join(', ')}.`);
  if (!PROVIDER_NAME_PATTERN.test(name))
    throw createUsageError(`Invalid provider name "${name}".`, 'Use letters, digits, dots, dashes and underscores.');
  if ([LINKER_PROVIDER, VAULT_LANE].includes(normalizeName(name)))
    throw createUsageError(`The provider name "${name}" is reserved.`, 'Choose another name.');
  if (options.gateway && kind !== 'openclaw')
    throw createUsageError(`--gateway is not supported for provider kind "${kind}".`, 'Use it with --kind openclaw.');
  const preset = resolvePreset(kind, options.preset, command[0] ?? name);
  if (command.length === 0 && !preset && ['command', 'blob', 'acp'].includes(kind))
    throw createUsageError(
      `A provider of kind ${kind} requires a command.`,
      'Specify it after --, for example: -- node agent.js',
    );

  const provider: ProviderConfig = {
    kind,
    command: command.map(resolvePathArgument),
    env: Object.fromEntries((options.env ?? []).map(parseEnvAssignment)),
    preset,
    gateway: options.gateway,
    allow_unconfined: options.allowUnconfined,
    allow_private: options.allowPrivate,
    concurrency: options.concurrency,
    timeout_seconds: parseSecondsOption('--timeout', options.timeout),
    idle_timeout_seconds: parseSecondsOption('--idle-timeout', options.idleTimeout),
  };
  if (isUnconfined(provider) && !provider.allow_unconfined)
    throw new ErrandError(
      'unconfined',
      `Errand cannot disable the built-in tools of provider "${name}". It could read private notes, and write to the vault without approval.`,
      `Pass --allow-unconfined to accept that${kind === 'acp' ? `, or --preset if it is ${ACP_PRESETS.join(' or ')}` : ''}.`,
    );
  updateConfigWithLock(
    ontology,
    appPaths,
    (config) => void (config.providers[findProviderName(Object.keys(config.providers), name) ?? name] = provider),
  );
  syncAgents(ontology, appPaths);
  return {
    data: { name, kind, command: provider.command },
    text: `Added ${name}. Use it as "agent: ${name}" in a work note, or as "provider: ${name}" in an agent note.`,
  };
}

/** Lists the providers. Includes the names of `env` variables but not their values, which may be secrets. */
export function listProviders({ ontology, appPaths }: CliSession): CommandResult {
  const data = [...getProviderConfigs(readConfig(appPaths), ontology)].map(
    ([name, { kind, command, env, allow_private = false }]) => {
      const node = ontology.findByKey('Provider', name);
      const pausedUntil = node?.get('paused') ? new Date(node.get('due') ?? 0).toISOString() : null;
      return { name, kind, command, env: Object.keys(env), allow_private, paused_until: pausedUntil };
    },
  );
  const rows = data.map(({ name, kind, command, paused_until }) => [
    name,
    kind,
    paused_until ? `paused until ${paused_until}` : 'ready',
    name === LINKER_PROVIDER ? 'built in' : command.join(' '),
  ]);
  return { data, text: formatTable(['NAME', 'KIND', 'STATE', 'COMMAND'], rows, '') };
}

export function removeProvider({ ontology, appPaths }: CliSession, requestedName: string): CommandResult {
  updateConfigWithLock(ontology, appPaths, (config) => {
    const name =
      findProviderName(getProviderConfigs(config, ontology).keys(), requestedName) ??
      throwNotFound('provider', requestedName, 'errand provider list');
    if (!Object.hasOwn(config.providers, name))
      throw createUsageError(
        `Provider "${name}" cannot be removed: it is built in or defined by an extension, not in the config.`,
        'It runs only when a task uses it.',
      );
    delete config.providers[name];
  });
  syncAgents(ontology, appPaths);
  return { data: { name: requestedName }, text: `Removed ${requestedName}.` };
}

export function resumeProvider({ ontology, appPaths }: CliSession, requestedName: string): CommandResult {
  syncAgents(ontology, appPaths);
  const node =
    ontology.findByKey(
      'Provider',
      findProviderName(getProviderConfigs(readConfig(appPaths), ontology).keys(), requestedName) ?? '',
    ) ?? throwNotFound('provider', requestedName, 'errand provider list');
  ontology.runAction('resume-provider', node.id);
  return { data: { name: node.get('name') }, text: `Resumed provider ${requestedName}.` };
}

function resolvePreset(kind: string, requestedPreset: string | undefined, program: string): ProviderConfig['preset'] {
  const preset =
    kind === 'acp'
      ? ACP_PRESETS.find((candidate) => candidate === (requestedPreset ?? parse(program).name))
      : undefined;
  if (requestedPreset !== undefined && !preset)
    throw createUsageError(
      `Unknown preset "${requestedPreset}" for provider kind ${kind}.`,
      `Presets require --kind acp, and must be ${ACP_PRESETS.join(' or ')}.`,
    );
  return preset;
}

/**
 * Returns the absolute path if `argument` is the path of an existing file, because providers run in an empty working
 * directory.
 */
function resolvePathArgument(argument: string, index: number): string {
  const isPathLike =
    index === 0 ? /[\\/]/.test(argument) : /^[^\n\0]{1,200}$/.test(argument) && /[\\/.]/.test(argument);
  try {
    return isPathLike && statSync(argument).isFile() ? resolve(argument) : argument;
  } catch {
    return argument;
  }
}

function parseEnvAssignment(text: string): [string, string] {
  const [, name, value = ''] = /^([A-Za-z_]\w*)=([^]*)$/.exec(text) ?? [];
  if (!name) throw createUsageError('--env expects NAME=VALUE.', 'For example: --env MODEL=small');
  return [name, value];
}

function parseSecondsOption(flag: string, text: string | undefined): number | undefined {
  const durationMs = text === undefined ? undefined : parseDuration(text);
  if (text !== undefined && (!durationMs || durationMs > 2e9))
    throw createUsageError(`Invalid value "${text}" for ${flag}.`, 'Specify a duration such as 90s, 30m or 2h.');
  return durationMs && durationMs / 1000;
}
