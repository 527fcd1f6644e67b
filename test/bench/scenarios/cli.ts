import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERRAND } from '../../harness/cli-fixture';
import { generateProse } from '../harness/inputs';
import { measureInterleaved, measureDuration } from '../harness/measure';
import { reportCostRatio } from '../harness/report';
import { BenchFixture } from '../harness/bench-fixture';

await BenchFixture.runWithNotes({}, async (fixture) => {
  fixture.enqueueWork(
    'linker',
    Array.from({ length: 200 }, () => generateProse(200)),
  );
  const emptyScript = join(fixture.root, 'empty.js');
  writeFileSync(emptyScript, '');
  const runNode = (...args) =>
    execFileSync(process.execPath, args, { env: fixture.env, encoding: 'utf8', stdio: 'pipe' });
  const [errand, baseline, libraries] = await measureInterleaved(
    31,
    () => measureDuration(() => assert.match(runNode(ERRAND, 'work', 'list'), /queued\tlinker/)),
    () => measureDuration(() => runNode(emptyScript)),
    () => measureDuration(() => runNode(join(import.meta.dirname, '../baselines/libraries.mjs'))),
  );
  reportCostRatio('`errand work list`, as a whole process', errand, 'ms', 'an empty Node script', baseline);
  reportCostRatio('The same', errand, 'ms', 'a script that only loads commander and SQLite', libraries, 1.7);
});
