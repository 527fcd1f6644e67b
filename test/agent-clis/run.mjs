// Usage: run.mjs [--all] [vitest's arguments]
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { runIsolatedProject } from '../harness/run-isolated.mjs';
import { getInstallDirectory, PINS } from './pins.mjs';

const includeSlow = process.argv.includes('--all');

for (const [name, { spec, isSlow }] of Object.entries(PINS)) {
  const cwd = getInstallDirectory(name);
  if ((isSlow && !includeSlow) || existsSync(join(cwd, 'installed'))) continue;
  console.log(`Installing ${spec}`);
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, 'package.json'), '{"private":true}');
  await execa('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--save-exact', spec], { cwd });
  writeFileSync(join(cwd, 'installed'), '');
}

const vitestArguments = process.argv.slice(2).filter((argument) => argument !== '--all');
await runIsolatedProject('agents', vitestArguments, { ERRAND_AGENT_TIER: includeSlow ? 'all' : 'quick' });
