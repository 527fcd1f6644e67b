import { join } from 'node:path';
import { execa } from 'execa';

/** Runs the vitest project `project`. On Linux it runs in a network namespace that has only loopback. */
export async function runIsolatedProject(project, vitestArguments, env) {
  const vitestCommand = [
    ...[process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '-c', 'test/vitest.config.mjs'],
    ...['--project', project, ...vitestArguments],
  ];
  const networkIsolationCommand = [
    ...['unshare', '--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])],
    ...['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'],
  ];
  const [file, ...args] = [...(process.platform === 'linux' ? networkIsolationCommand : []), ...vitestCommand];
  const cwd = join(import.meta.dirname, '../..');
  const { exitCode, shortMessage } = await execa(file, args, { cwd, env, stdio: 'inherit', reject: false });
  if (exitCode === undefined) console.error(`${shortMessage}\nOn Linux these tests need unshare and ip.`);
  process.exitCode = exitCode ?? 1;
}
