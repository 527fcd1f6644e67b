import { appendFileSync, chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = process.argv[2] ?? 'dist';

/** Bundled CommonJS packages reach Node's own modules through `require`. */
const BANNER = `#!/usr/bin/env node
import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);`;

/** Returns the licence notice of each package that `metafile` lists as a bundle input. */
function formatLicenseNotices(metafile) {
  const directories = new Set(
    Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []),
  );
  const notices = [...directories].sort().map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    const file = readdirSync(directory).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version}\n\n${file ? readFileSync(`${directory}/${file}`, 'utf8') : license}`;
  });
  return notices.join('\n\n');
}

rmSync(outdir, { recursive: true, force: true });

const [companion, plugin] = await Promise.all([
  build({
    entryPoints: {
      errand: 'companion/cli/main.ts',
      demo: 'companion/cli/demo.ts',
      linker: 'companion/linker/main.ts',
      'extension-host': 'companion/extensions/host.ts',
      'kernel-thread': 'companion/extensions/kernel-thread.ts',
      reaper: 'companion/process/reaper.ts',
    },
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    // Bundling shortens start-up. These packages load their own files at run time, so they stay external.
    external: ['better-sqlite3', 'pino', 'unpdf'],
    metafile: true,
    loader: { '.scm': 'text' },
    banner: { js: BANNER },
  }),
  build({
    entryPoints: ['plugin/main.ts', 'plugin/styles.css'],
    outdir: `${outdir}/plugin`,
    bundle: true,
    format: 'cjs',
    target: 'es2022',
    external: ['obsidian', '@codemirror/*'],
    metafile: true,
  }),
]);

writeFileSync(`${outdir}/LICENSES.txt`, formatLicenseNotices(companion.metafile));
// Obsidian installs only main.js, styles.css and manifest.json, so the plugin's notices go inside main.js.
appendFileSync(`${outdir}/plugin/main.js`, `\n/*! Bundled packages:\n\n${formatLicenseNotices(plugin.metafile)}*/\n`);
copyFileSync('manifest.json', `${outdir}/plugin/manifest.json`);
copyFileSync('companion/extensions/api.d.ts', `${outdir}/extension.d.ts`);
chmodSync(`${outdir}/errand.js`, 0o755);
