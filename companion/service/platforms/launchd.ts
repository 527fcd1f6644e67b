import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePrivateFile } from '../../config/app-paths';
import { getStderrFilePath } from '../../config/log';
import {
  buildCommandLine,
  escapeXml,
  RESTART_DELAY_SECONDS,
  runManagerCommand,
  type ServiceManager,
  type ServiceSpec,
} from './service-manager';

const STOP_TIMEOUT_SECONDS = 30;

const getDomainTarget = (): string => `gui/${process.getuid?.()}`;
const getServiceTarget = ({ name }: ServiceSpec): string => `${getDomainTarget()}/${name}`;

function isLoaded(service: ServiceSpec): Promise<boolean> {
  return runManagerCommand('launchctl', 'print', getServiceTarget(service)).then(
    () => true,
    () => false,
  );
}

export const launchd: ServiceManager = {
  getDefinitionPath: ({ name }) => join(homedir(), 'Library/LaunchAgents', `${name}.plist`),

  formatDefinition: (service) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${service.name}</string>
  <key>ProgramArguments</key>
  <array>
${buildCommandLine(service)
  .map((argument) => `    <string>${escapeXml(argument)}</string>`)
  .join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(service.env)
  .map(([name, value]) => `    <key>${name}</key><string>${escapeXml(value)}</string>`)
  .join('\n')}
  </dict>
  <key>StandardErrorPath</key><string>${escapeXml(getStderrFilePath(service.appPaths))}</string>
  <key>MaterializeDatalessFiles</key><true/>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_DELAY_SECONDS}</integer>
  <key>ExitTimeOut</key><integer>${STOP_TIMEOUT_SECONDS}</integer>
</dict>
</plist>
`,

  checkAvailability: () => runManagerCommand('launchctl', 'print', getDomainTarget()),

  async install(service) {
    await this.stop(service);
    mkdirSync(dirname(this.getDefinitionPath(service)), { recursive: true });
    writePrivateFile(this.getDefinitionPath(service), this.formatDefinition(service));
    await this.start(service);
  },

  async uninstall(service) {
    await this.stop(service);
    rmSync(this.getDefinitionPath(service));
  },

  async start(service) {
    await ((await isLoaded(service))
      ? runManagerCommand('launchctl', 'kickstart', getServiceTarget(service))
      : runManagerCommand('launchctl', 'bootstrap', getDomainTarget(), this.getDefinitionPath(service)));
  },

  /** Polls until the job is unloaded: `bootout` returns earlier, and the job cannot be loaded again until then. */
  async stop(service) {
    if (await isLoaded(service)) await runManagerCommand('launchctl', 'bootout', getServiceTarget(service));
    for (let attempt = 0; attempt < STOP_TIMEOUT_SECONDS * 10 && (await isLoaded(service)); attempt++) await sleep(100);
  },
};
