import { rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { writePrivateFile } from '../../config/app-paths';
import { escapeXml, runManagerCommand, type ServiceManager, type ServiceSpec } from './service-manager';

const runSchtasks = (operation: string, { name }: ServiceSpec, ...extraArgs: string[]): Promise<void> =>
  runManagerCommand('schtasks.exe', operation, '/TN', name, ...extraArgs);
const getLaunchFilePath = ({ appPaths }: ServiceSpec): string => join(appPaths.configDir, 'service.json');

/** No escaping is needed: a Windows path cannot contain a quote, and a file path does not end in a backslash. */
const quotePath = (path: string): string => `"${path}"`;

/**
 * Runs the service as a Task Scheduler logon task. A task cannot set environment variables and expands `%NAME%` in its
 * arguments, so the vault path and the variables are passed in a file. `RestartOnFailure` covers only a failure to
 * start, so the task is also triggered every minute, which has no effect while it is running.
 */
export const windows: ServiceManager = {
  getDefinitionPath: ({ appPaths }) => join(appPaths.configDir, 'task.xml'),

  formatDefinition(service) {
    const user = escapeXml([process.env.USERDOMAIN, userInfo().username].filter(Boolean).join('\\'));
    return `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Errand companion for ${escapeXml(service.appPaths.vault)}</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>${user}</UserId></LogonTrigger>
    <TimeTrigger><Repetition><Interval>PT1M</Interval></Repetition><StartBoundary>2020-01-01T00:00:00</StartBoundary></TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner"><UserId>${user}</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>conhost.exe</Command>
      <Arguments>--headless ${escapeXml([quotePath(service.nodePath), quotePath(service.scriptPath), 'serve --service --launch', quotePath(getLaunchFilePath(service))].join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`;
  },

  checkAvailability: () => runManagerCommand('schtasks.exe', '/Query'),

  async install(service) {
    writePrivateFile(
      getLaunchFilePath(service),
      JSON.stringify({ ...service.env, ERRAND_VAULT: service.appPaths.vault }),
    );
    writeFileSync(this.getDefinitionPath(service), `\ufeff${this.formatDefinition(service)}`, 'utf16le');
    await runSchtasks('/Create', service, '/XML', this.getDefinitionPath(service), '/F');
    await this.stop(service);
    await this.start(service);
  },

  async uninstall(service) {
    await this.stop(service);
    await runSchtasks('/Delete', service, '/F');
    for (const file of [this.getDefinitionPath(service), getLaunchFilePath(service)]) rmSync(file, { force: true });
  },

  async start(service) {
    await runSchtasks('/Change', service, '/ENABLE');
    await runSchtasks('/Run', service);
  },

  async stop(service) {
    await runSchtasks('/Change', service, '/DISABLE');
    // `/End` terminates the process without a shutdown, so it is only for a companion that does not respond.
    await service.requestStop();
    await runSchtasks('/End', service);
  },
};
