import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { writePrivateFile } from '../../config/app-paths';
import {
  buildCommandLine,
  RESTART_DELAY_SECONDS,
  runManagerCommand,
  type ServiceManager,
  type ServiceSpec,
} from './service-manager';

const runSystemctl = (...args: string[]): Promise<void> => runManagerCommand('systemctl', '--user', ...args);
const getUnitName = ({ name }: ServiceSpec): string => `${name}.service`;

/** Quotes and escapes `text` for a unit file. `%` is doubled, because it starts a specifier in any value. */
function quoteUnitValue(text: string): string {
  const escaped = text
    .replace(/[\\"]/g, '\\$&')
    .replace(/(?=\p{ASCII})\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return `"${escaped.replaceAll('%', '%%')}"`;
}

export const systemd: ServiceManager = {
  getDefinitionPath: (service) =>
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', getUnitName(service)),

  formatDefinition(service) {
    // Escape `$`, which starts a variable in the arguments but not in the executable path (index 0).
    const quotedArguments = buildCommandLine(service).map((argument, index) =>
      quoteUnitValue(index === 0 ? argument : argument.replaceAll('$', () => '$$')),
    );
    return [
      '[Unit]',
      `Description=Errand companion (${service.appPaths.name})`,
      'StartLimitIntervalSec=0',
      '',
      '[Service]',
      `ExecStart=${quotedArguments.join(' ')}`,
      ...Object.entries(service.env).map(([name, value]) => `Environment=${quoteUnitValue(`${name}=${value}`)}`),
      'Restart=on-failure',
      `RestartSec=${RESTART_DELAY_SECONDS}`,
      // Send SIGTERM only to the companion, so that it can requeue its running work without consuming an attempt.
      'KillMode=mixed',
      'TimeoutStopSec=30',
      '',
      '[Install]',
      'WantedBy=default.target',
      '',
    ].join('\n');
  },

  checkAvailability: () => runSystemctl('show', '--property=Version'),

  async install(service) {
    mkdirSync(dirname(this.getDefinitionPath(service)), { recursive: true });
    writePrivateFile(this.getDefinitionPath(service), this.formatDefinition(service));
    await runSystemctl('daemon-reload');
    await runSystemctl('enable', getUnitName(service));
    await runSystemctl('restart', getUnitName(service));
  },

  async uninstall(service) {
    await runSystemctl('disable', '--now', getUnitName(service));
    rmSync(this.getDefinitionPath(service));
    await runSystemctl('daemon-reload');
  },

  start: (service) => runSystemctl('start', getUnitName(service)),
  stop: (service) => runSystemctl('stop', getUnitName(service)),
};
