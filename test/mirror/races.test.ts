import * as fs from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { GeneratedNoteWriter } from '../../companion/mirror/storage/generated-note-writer';
import { writeChange } from '../../companion/vault/write-in-place';
import { createTempDirectory } from '../harness/test-ontology';
import { restoreDetachedNotes } from './restore-detached-notes';

const RACE_COUNT = Number(process.env.ERRAND_RACES ?? 100);
/** Indexes into the `signals` array that is shared with editor-thread.mjs. */
const [ITERATION, DELAY, FINISHED, STARTED] = [0, 1, 2, 3];
const BEFORE = `---\nstate: pending\n---\n${'A line of the note.\n'.repeat(100)}`;
/** A longer and a shorter text, because they are written with different system calls. */
const AFTER_TEXTS = ['applied at last', 'done'].map((state) => BEFORE.replace('pending', state));
const TEST_OPTIONS = { timeout: 90_000 + RACE_COUNT * 50 };

/** Starts saves in an editor thread at delays that span the duration of a write. Returns the number of lost saves. */
function countLostSaves(saveMethod, createWriter) {
  const vault = createTempDirectory();
  const file = join(vault, 'Note.md');
  fs.mkdirSync(join(vault, 'Errand'));
  const { writeNote, flushBackups } = createWriter(vault);
  const signals = new Int32Array(new SharedArrayBuffer(16));
  const editor = new Worker(new URL('editor-thread.mjs', import.meta.url), {
    workerData: { file, saveMethod, text: BEFORE, signals },
  });
  onTestFinished(() => editor.terminate());
  const durationsMicroseconds = [];
  let lostCount = 0;
  let raceCount = 0;
  // Only a save that starts during the write counts as a race.
  for (let iteration = 1; raceCount < RACE_COUNT && iteration <= RACE_COUNT * 30; iteration++) {
    fs.writeFileSync(file, BEFORE);
    const medianDuration = durationsMicroseconds.slice(-9).sort((a, b) => a - b)[4] ?? 200;
    Atomics.store(signals, DELAY, ((iteration * 0.618) % 1) * medianDuration);
    Atomics.store(signals, ITERATION, iteration);
    Atomics.notify(signals, ITERATION);
    const after = AFTER_TEXTS[iteration % 2];
    const hasStartedEarly = Atomics.load(signals, STARTED) === iteration;
    const startTime = performance.now();
    if (writeNote(after)) durationsMicroseconds.push((performance.now() - startTime) * 1000);
    if (!hasStartedEarly && Atomics.load(signals, STARTED) === iteration) raceCount++;
    while (Atomics.load(signals, FINISHED) !== iteration) Atomics.wait(signals, FINISHED, iteration - 1);
    flushBackups();
    const text = fs.readFileSync(file, 'utf8');
    if (![BEFORE, after].some((prefix) => text === `${prefix}word ${iteration}\n`)) lostCount++;
  }
  if (process.env.ERRAND_RACES)
    console.log(`${createWriter.name}, ${saveMethod}: ${lostCount} lost in ${raceCount} races`);
  return lostCount;
}

function createGeneratedNoteWriter(vault) {
  const writer = new GeneratedNoteWriter(vault, (_, error) => {
    throw error;
  });
  return { writeNote: (after) => writer.replaceNote('Note.md', BEFORE, after), flushBackups: () => writer.close() };
}

function createUserNoteWriter(vault) {
  return {
    writeNote: (after) => writeChange(vault, { path: 'Note.md', before: BEFORE, after }),
    flushBackups: () => restoreDetachedNotes(vault),
  };
}

describe.each(['in place', 'slowly in place', 'by rename', 'by appending'])(
  'a concurrent save made %s',
  (saveMethod) => {
    test('is not lost from a generated note', TEST_OPTIONS, () => {
      expect(countLostSaves(saveMethod, createGeneratedNoteWriter)).toBe(0);
    });

    test('is not lost from a user note', TEST_OPTIONS, () => {
      expect(countLostSaves(saveMethod, createUserNoteWriter)).toBe(0);
    });
  },
);
