/** `npm run bench [-- NAME...]` runs each scenario in a process of its own, and prints one table. */
import { fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';

const benchDirectory = import.meta.dirname;
const outdir = join(benchDirectory, '../../.cache/bench');
// `idle` goes first, because it only waits for ten minutes while the others run.
const allNames = [
  ...new Set(['idle', ...readdirSync(join(benchDirectory, 'scenarios')).map((file) => basename(file, '.ts'))]),
];
const names = process.argv.length > 2 ? process.argv.slice(2) : allNames;
if (process.platform !== 'linux') exitWithError('The benchmark reads /proc, so it needs Linux.');
for (const name of names)
  if (!allNames.includes(name)) exitWithError(`Unknown scenario "${name}". Expected one of: ${allNames.join(', ')}.`);

function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

await build({
  entryPoints: names.map((name) => join(benchDirectory, 'scenarios', `${name}.ts`)),
  outdir,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  loader: { '.scm': 'text' },
  plugins: [
    {
      name: 'source-directories',
      setup(bundler) {
        bundler.onLoad({ filter: /\/test\/.*\.ts$/ }, ({ path }) => ({
          contents: readFileSync(path, 'utf8').replaceAll('import.meta.dirname', JSON.stringify(dirname(path))),
          loader: 'ts',
        }));
        bundler.onResolve({ filter: /^vitest$/ }, () => ({ external: true, sideEffects: false }));
      },
    },
  ],
});

const SEED = process.env.SEED ?? String(randomInt(1e6));
const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus().length} x ${cpus()[0].model}, ${memory} GB, Linux ${release()}, Node ${process.version}, SEED=${SEED}\n`,
);
console.log('| Scenario | Measure | Errand | Compared with | Ratio | Target | Result |\n|---|---|---|---|---|---|---|');

const exits = [];
for (const name of names) {
  const scenario = fork(join(outdir, `${name}.js`), { env: { ...process.env, SEED } });
  const exit = once(scenario, 'exit').then(([code]) => {
    if (code === 0) return;
    console.log(`| ${name} | | | | | | failed |`);
    process.exitCode = 1;
  });
  const schedulerReleased = new Promise((resolve) =>
    scenario.on('message', ({ row }) => (row ? console.log(`| ${[name, ...row].join(' | ')} |`) : resolve())),
  );
  exits.push(exit);
  await Promise.race([exit, schedulerReleased]);
}
await Promise.all(exits);
