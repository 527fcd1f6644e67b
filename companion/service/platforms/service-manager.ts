import { execa } from 'execa';
import { ErrandError, getErrorCode } from '../../../shared/error';
import type { AppPaths } from '../../config/app-paths';
import { getDistPath } from '../../config/dist-path';
import { getStableNodePath } from '../../config/node-path';
import type { Ontology } from '../../ontology/ontology';
import { requestServiceStop } from '../stop-request';

/** The command and environment of a service. It must not contain secrets, which stay in the config file. */
export interface ServiceSpec {
  /** Contains only letters, digits, `-` and `_`. */
  readonly name: string;
  readonly appPaths: AppPaths;
  readonly nodePath: string;
  readonly scriptPath: string;
  readonly env: Readonly<Record<string, string>>;
  /** Shuts the running service down without a signal. */
  requestStop(): Promise<void>;
}

/** A platform's per-user service manager. No operation requires root privileges. */
export interface ServiceManager {
  getDefinitionPath(service: ServiceSpec): string;
  formatDefinition(service: ServiceSpec): string;
  /** Throws if the service manager is not running on this machine. */
  checkAvailability(): Promise<void>;
  /** Writes the service definition, then starts or restarts the service. */
  install(service: ServiceSpec): Promise<void>;
  uninstall(service: ServiceSpec): Promise<void>;
  start(service: ServiceSpec): Promise<void>;
  stop(service: ServiceSpec): Promise<void>;
}

export const RESTART_DELAY_SECONDS = 10;

/** A service starts with a minimal environment. These variables locate executables, the store and agent credentials. */
const FORWARDED_ENV_VARIABLES = [
  'PATH',
  'LANG',
  'TZ',
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'XDG_STATE_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'NODE_EXTRA_CA_CERTS',
];

export function createServiceSpec(ontology: Ontology, appPaths: AppPaths): ServiceSpec {
  const env = Object.fromEntries(
    FORWARDED_ENV_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  );
  return {
    name: `errand-${appPaths.name}`,
    appPaths,
    nodePath: getStableNodePath(),
    scriptPath: getDistPath('errand.js'),
    env: { ...env, ...(appPaths.override && { ERRAND_HOME: appPaths.override }) },
    requestStop: () => requestServiceStop(ontology),
  };
}

export function buildCommandLine({ nodePath, scriptPath, appPaths }: ServiceSpec): string[] {
  return [nodePath, scriptPath, 'serve', '--vault', appPaths.vault, '--service'];
}

export async function runManagerCommand(program: string, ...args: string[]): Promise<void> {
  const result = await execa(program, args, { reject: false, stdin: 'ignore', timeout: 60_000 });
  const cause =
    getErrorCode(result) === 'ENOENT' ? `${program} is not installed` : result.stderr.trim() || result.stdout.trim();
  if (result.failed) throw new ErrandError('service_failed', `${[program, ...args].join(' ')} failed: ${cause}`);
}

export function escapeXml(text: string): string {
  if (/[^\P{Cc}\t\n\r]/u.test(text))
    throw new ErrandError(
      'service_failed',
      `${JSON.stringify(text)} contains a control character, which is not allowed in a service definition.`,
    );
  return text.replace(
    /[&<>"\t\n\r]/g,
    (character) =>
      ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[character] ?? `&#${character.charCodeAt(0)};`,
  );
}
