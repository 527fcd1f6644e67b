import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { waitUntil } from './wait';

const API_KEY = 'test';

async function reservePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, release: () => once(server.close(), 'close') };
}

async function createDevice(fixture) {
  const home = join(fixture.root, 'syncthing');
  const env = { PATH: process.env.PATH, HOME: fixture.env.HOME, STNOUPGRADE: '1', STNORESTART: '1', STMONITORED: '1' };
  const runSyncthing = (...args) => execFileSync('syncthing', [...args, `--home=${home}`], { env, stdio: 'pipe' });
  runSyncthing('generate', '--no-default-folder', '--skip-port-probing');
  const id = String(runSyncthing('serve', '--device-id')).trim();
  return { fixture, home, env, id, log: '', sync: await reservePort(), api: await reservePort() };
}

/** The folder has Syncthing's default delays. Everything that could leave loopback is disabled. */
function formatConfig(device, devices) {
  const disabledOptions = ['globalAnnounce', 'localAnnounce', 'relays', 'nat', 'crashReporting'];
  return `<configuration version="36">
  <folder id="vault" path="${device.fixture.vault}" type="sendreceive" rescanIntervalS="3600" fsWatcherEnabled="true" fsWatcherDelayS="10">
    ${devices.map(({ id }) => `<device id="${id}"></device>`).join('')}
    <maxConflicts>10</maxConflicts><minDiskFree unit="%">0</minDiskFree>
  </folder>
  ${devices.map(({ id, sync }) => `<device id="${id}"><address>tcp://127.0.0.1:${sync.port}</address></device>`).join('')}
  <gui enabled="true" tls="false"><address>127.0.0.1:${device.api.port}</address><apikey>${API_KEY}</apikey></gui>
  <options>
    <listenAddress>tcp://127.0.0.1:${device.sync.port}</listenAddress>
    ${disabledOptions.map((name) => `<${name}Enabled>false</${name}Enabled>`).join('')}
    <urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH><stunKeepaliveStartS>0</stunKeepaliveStartS>
    <startBrowser>false</startBrowser><reconnectionIntervalS>5</reconnectionIntervalS><setLowPriority>false</setLowPriority>
    <minHomeDiskFree unit="%">0</minHomeDiskFree>
  </options>
</configuration>`;
}

async function callApi({ api }, method, path) {
  const response = await fetch(`http://127.0.0.1:${api.port}/rest/${path}`, {
    method,
    headers: { 'x-api-key': API_KEY },
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`Syncthing answered ${method} ${path} with ${response.status}: ${text}`);
  return text && JSON.parse(text);
}

/** Syncs the vaults of two `CliFixture`s with a Syncthing instance each. Closing a fixture stops its instance. */
export async function connectWithSyncthing(...fixtures) {
  const devices = await Promise.all(fixtures.map(createDevice));
  for (const device of devices) {
    writeFileSync(join(device.home, 'config.xml'), formatConfig(device, devices));
    await Promise.all([device.sync.release(), device.api.release()]);
    const child = spawn('syncthing', ['serve', `--home=${device.home}`], {
      env: device.env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    child.stdout.on('data', (chunk) => (device.log += chunk));
    const closed = once(child, 'close');
    device.fixture.children.add(Object.assign(child, { stop: () => (child.kill(), closed) }));
  }
  const [first, second] = devices;
  const isConnected = async () => (await callApi(first, 'GET', 'system/connections')).connections[second.id].connected;
  const callBoth = (method, path) => Promise.all(devices.map((device) => callApi(device, method, path)));
  await waitUntil(() => isConnected().catch(() => false), 'Syncthing to connect');
  return {
    getLogs: () => devices.map(({ log }) => log).join('\n'),
    scanVaults: () => callBoth('POST', 'db/scan?folder=vault'),
    /** Returns the paths that the second device has ever been told about. */
    listReceivedPaths: async () => (await callApi(second, 'GET', 'events/disk?timeout=0')).map(({ data }) => data.path),
    async pauseLink() {
      await callApi(first, 'POST', `system/pause?device=${second.id}`);
      await waitUntil(async () => !(await isConnected()), 'Syncthing to disconnect');
    },
    resumeLink: () => callApi(first, 'POST', `system/resume?device=${second.id}`),
  };
}
