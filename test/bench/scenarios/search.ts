import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ERRAND } from '../../harness/cli-fixture';
import { pickRandom, generateNotes } from '../harness/inputs';
import { computePercentile, measureDuration } from '../harness/measure';
import { reportSpeedup } from '../harness/report';
import { BenchFixture, TIMEOUT_MS } from '../harness/bench-fixture';

const NOTE_COUNT = 50_000;
const QUERY_COUNT = 60;

const notes = generateNotes(NOTE_COUNT);
const texts = Object.values(notes);

/** Returns a word or a two-word phrase from a random note, sampled uniformly from its distinct words. */
function generateQuery(index) {
  const pairs = [...pickRandom(texts).matchAll(/(?<= )([a-z]{4,}) [a-z]{4,}(?= )/g)];
  const [phrase, word] = pickRandom([...new Map(pairs.map((pair) => [pair[1], pair])).values()]);
  return index % 3 === 0 ? phrase : word;
}

/** Returns the durations of `search_notes` and of ripgrep for the same queries. */
async function measureSearches(fixture, searchNotes, queryCount) {
  const [errandSamples, ripgrepSamples] = [[], []];
  for (const text of Array.from({ length: queryCount }, (_, index) => generateQuery(index))) {
    let resultPaths, ripgrepResult;
    errandSamples.push(await measureDuration(async () => (resultPaths = await searchNotes(`"${text}"`))));
    const args = ['--files-with-matches', '--ignore-case', '--fixed-strings', text, '.'];
    ripgrepSamples.push(
      await measureDuration(() => (ripgrepResult = spawnSync('rg', args, { cwd: fixture.vault, maxBuffer: 1 << 28 }))),
    );
    assert.ifError(ripgrepResult.error);
    assert(
      resultPaths.some((path) => ripgrepResult.stdout.includes(path)),
      `search_notes and ripgrep have no common result for "${text}".`,
    );
  }
  return [errandSamples, ripgrepSamples];
}

function reportPercentile(measure, percent, [errandSamples, ripgrepSamples], target) {
  reportSpeedup(
    `${measure} (p${percent})`,
    computePercentile(errandSamples, percent),
    'ripgrep',
    computePercentile(ripgrepSamples, percent),
    target,
  );
}

await BenchFixture.runWithNotes(notes, async (fixture) => {
  const companion = await fixture.startCompanion();
  await fixture.waitForIndex(NOTE_COUNT);
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ERRAND, 'mcp'], env: fixture.env }),
  );
  const searchNotes = async (query) => {
    const { content } = await client.callTool({ name: 'search_notes', arguments: { query } }, { timeout: TIMEOUT_MS });
    return JSON.parse(content[0].text).results.map(({ path }) => path);
  };
  // The first search builds the full-text index.
  await searchNotes(generateQuery(1));
  const times = await measureSearches(fixture, searchNotes, QUERY_COUNT);
  reportPercentile('`search_notes` on 50,000 notes', 95, times, 10);
  reportPercentile('The same', 50, times);
  await companion.stop();
  reportPercentile('The same, with no companion running', 50, await measureSearches(fixture, searchNotes, 5));
  await client.close();
});
