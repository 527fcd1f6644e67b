import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { getStableNodePath } from '../../companion/config/node-path';
import { createCliFixture, ERRAND } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

const SPECIAL_CHARACTER_NAME = 'my "notes" 100%h é $HOME & <more>';
const isInstalled = (program) => !spawnSync(program, ['--version']).error;

async function printDefinition(platform, vaultName = SPECIAL_CHARACTER_NAME) {
  const fixture = createCliFixture({ 'Diary.md': 'About garlic.\n', 'Garlic.md': '' }, { vaultName });
  fixture.env.ANTHROPIC_API_KEY = 'sk-test-secret';
  await fixture.runJson(
    'provider',
    'add',
    'keyed',
    '--kind',
    'command',
    '--env',
    'TOKEN=sk-test-secret',
    '--',
    process.execPath,
  );
  const { file, definition } = await fixture.runJson('service', 'install', '--print', '--platform', platform);
  return { fixture, definition, file: join(fixture.root, basename(file)) };
}

const runPython = (code, file) =>
  JSON.parse(execFileSync('python3', ['-c', `import json, sys\n${code}`, file], { encoding: 'utf8' }));

test.each(['linux', 'darwin', 'win32'])('the %s service definition contains no API key', async (platform) => {
  expect((await printDefinition(platform)).definition).not.toContain('sk-test-secret');
});

describe('the systemd unit', () => {
  test.runIf(isInstalled('systemd-analyze'))('passes systemd-analyze verify', async () => {
    const { definition, file } = await printDefinition('linux');
    writeFileSync(file, definition);
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', file], { encoding: 'utf8' });
    expect([status, stderr.split('\n').filter((line) => line.includes('errand'))]).toEqual([0, []]);
  });

  test('starts a working service with only its own ExecStart and Environment', async () => {
    const { fixture, definition } = await printDefinition('linux');
    const parseDirective = (key) =>
      [...definition.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].flatMap(([, line]) =>
        line.match(/"(?:[^"\\]|\\.)*"/g).map((token) => JSON.parse(token).replace(/([%$])\1/g, '$1')),
      );
    const [program, ...args] = parseDirective('ExecStart');
    const service = spawn(program, args, {
      cwd: '/',
      env: Object.fromEntries(parseDirective('Environment').map((pair) => pair.split(/=(.*)/s, 2))),
      stdio: 'ignore',
    });
    const closed = once(service, 'close');
    onTestFinished(() => (service.kill(), closed));

    const { proposal } = await fixture.runJson('work', 'wait', await fixture.addWork('linker', '--subject', 'Diary'));
    await fixture.runJson('proposal', 'approve', proposal.key);
    await waitUntil(() => fixture.readNote('Diary.md') === 'About [[Garlic|garlic]].\n');
    const store = fixture.openStore();
    expect(JSON.parse((await waitUntil(() => store.findByKey('Checkup', 'service'))).get('findings'))).toContainEqual(
      expect.objectContaining({ name: 'provider keyed', ok: true }),
    );
    expect((await fixture.runCli('service', 'logs')).out).toContain('Ready');
  });
});

test.runIf(isInstalled('python3'))('the launchd definition parses as a plist with the expected values', async () => {
  const { fixture, definition, file } = await printDefinition('darwin');
  writeFileSync(file, definition);
  expect(runPython("import plistlib; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))", file)).toMatchObject({
    ProgramArguments: [process.execPath, ERRAND, 'serve', '--vault', fixture.vault, '--service'],
    EnvironmentVariables: { PATH: fixture.env.PATH },
    KeepAlive: { SuccessfulExit: false },
    MaterializeDatalessFiles: true,
    StandardErrorPath: join(fixture.configDirectory, 'logs/stderr.log'),
  });
});

test.each([
  ['/opt/homebrew/Cellar/node/26.1.0_1/bin/node', '/opt/homebrew/opt/node/bin/node'],
  ['/usr/local/Cellar/node@26/26.1.0/bin/node', '/usr/local/opt/node@26/bin/node'],
  ['/snap/node/10245/bin/node', '/snap/node/current/bin/node'],
  ['/usr/bin/node', '/usr/bin/node'],
])('the service starts Node at %s as %s', (execPath, expectedPath) => {
  expect(getStableNodePath(execPath)).toBe(expectedPath);
});

test.runIf(isInstalled('python3'))('the Windows task definition parses as XML with the expected values', async () => {
  const { fixture, definition, file } = await printDefinition('win32');
  writeFileSync(file, `\ufeff${definition}`, 'utf16le');
  expect(
    runPython(
      "import xml.etree.ElementTree as E; print(json.dumps({e.tag.split('}')[1]: e.text for e in E.parse(sys.argv[1]).iter()}))",
      file,
    ),
  ).toMatchObject({
    Description: `Errand companion for ${fixture.vault}`,
    Arguments: `--headless "${process.execPath}" "${ERRAND}" serve --service --launch "${join(fixture.configDirectory, 'service.json')}"`,
    RunLevel: 'LeastPrivilege',
  });
});

test('service install suggests errand serve if there is no service manager', async () => {
  expect((await createCliFixture().runForEnvelope('service', 'install')).error).toMatchObject({
    code: 'no_service_manager',
    hint: expect.stringContaining('errand serve --vault'),
  });
});

test('package.json, package-lock.json and versions.json match the manifest version', () => {
  const readJson = (name) => JSON.parse(readFileSync(join(ERRAND, '../..', name), 'utf8'));
  const { version, minAppVersion } = readJson('manifest.json');
  expect([
    readJson('package.json').version,
    readJson('package-lock.json').version,
    readJson('versions.json')[version],
  ]).toEqual([version, version, minAppVersion]);
});
