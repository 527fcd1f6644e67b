import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { GeneratedNoteWriter } from '../../companion/mirror/storage/generated-note-writer';
import { writeChange } from '../../companion/vault/write-in-place';
import { createTempDirectory } from '../harness/test-ontology';
import { restoreDetachedNotes } from './restore-detached-notes';

// Thread races are nondeterministic. These tests run an editor step between each pair of real file system calls.
const hook = vi.hoisted(() => ({ beforeCall: null }));
vi.mock('node:fs', async (importOriginal) => {
  const calls = Object.entries(await importOriginal()).map(([name, call]) => [
    name,
    name.endsWith('Sync') ? (...args) => (hook.beforeCall?.(name), call(...args)) : call,
  ]);
  return Object.fromEntries(calls);
});
const fs = await vi.importActual('node:fs');

const BEFORE = '---\nstate: pending\n---\nA line of the note.\n';
const AFTER = BEFORE.replace('pending', 'applied at last');
const SHORTER_AFTER = BEFORE.replace('pending', 'done');
const USER_TEXT = 'New words\n';

/** Returns the two steps of each save method. */
const SAVE_METHODS = {
  'in place': (file, descriptor) => [
    () => (descriptor = fs.openSync(file, 'w')),
    () => (fs.writeSync(descriptor, BEFORE + USER_TEXT), fs.closeSync(descriptor)),
  ],
  'by appending': (file, descriptor) => [
    () => (descriptor = fs.openSync(file, 'a')),
    () => (fs.writeSync(descriptor, USER_TEXT), fs.closeSync(descriptor)),
  ],
  'by rename': (file) => [
    () => fs.writeFileSync(`${file}.tmp`, BEFORE + USER_TEXT),
    () => fs.renameSync(`${file}.tmp`, file),
  ],
};

/** Tries every interleaving of the editor's steps and the writer's calls. Returns the calls before which a save is lost. */
function findLostSaveInterleavings(saveMethod, writeNote) {
  const vault = createTempDirectory();
  const file = join(vault, 'Note.md');
  fs.mkdirSync(join(vault, 'Errand'));
  const runInterleaving = (stepIndexes) => {
    fs.writeFileSync(file, BEFORE);
    const steps = SAVE_METHODS[saveMethod](file);
    const calls = [];
    hook.beforeCall = (name) => {
      while (stepIndexes[2 - steps.length] === calls.length) steps.shift()();
      calls.push(name);
    };
    const flushBackups = writeNote(vault);
    hook.beforeCall = null;
    for (const step of steps) step();
    flushBackups?.();
    const text = fs.readFileSync(file, 'utf8');
    return { calls, isPreserved: [BEFORE, AFTER, SHORTER_AFTER].some((prefix) => text === prefix + USER_TEXT) };
  };
  const { length: callCount } = runInterleaving([]).calls;
  expect(callCount).toBeGreaterThan(5);
  const losingCalls = new Set();
  for (let firstIndex = 0; firstIndex <= callCount; firstIndex++) {
    for (let secondIndex = firstIndex; secondIndex <= callCount; secondIndex++) {
      const { calls, isPreserved } = runInterleaving([firstIndex, secondIndex]);
      if (!isPreserved) losingCalls.add(calls[secondIndex] ?? 'end of write');
    }
  }
  return [...losingCalls];
}

test.each(Object.keys(SAVE_METHODS))('a generated note loses a save made %s in no interleaving', (saveMethod) => {
  const writeNote = (vault) => {
    const writer = new GeneratedNoteWriter(vault, (_, error) => expect.unreachable(error));
    writer.replaceNote('Note.md', BEFORE, AFTER);
    return () => writer.close();
  };
  expect(findLostSaveInterleavings(saveMethod, writeNote)).toEqual([]);
});

function createUserNoteWriter(after) {
  return (vault) => {
    writeChange(vault, { path: 'Note.md', before: BEFORE, after });
    return () => restoreDetachedNotes(vault);
  };
}

test.each(Object.keys(SAVE_METHODS))('a user note that grows loses a save made %s in no interleaving', (saveMethod) => {
  expect(findLostSaveInterleavings(saveMethod, createUserNoteWriter(AFTER))).toEqual([]);
});

// The appending program must hold the note open, without writing, for the whole grace period.
test.each([
  ['by rename', []],
  ['in place', []],
  ['by appending', ['writeSync', 'ftruncateSync']],
])('a user note that shrinks can lose a save made %s only directly before these calls: %j', (saveMethod, expected) => {
  expect(findLostSaveInterleavings(saveMethod, createUserNoteWriter(SHORTER_AFTER))).toEqual(expected);
});
