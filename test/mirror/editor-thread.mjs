// Simulates an editor: in each iteration, waits `signals[DELAY]` microseconds, then saves "word N" to `file`.
import * as fs from 'node:fs';
import { workerData } from 'node:worker_threads';

const { file, saveMethod, text, signals } = workerData;
const [ITERATION, DELAY, FINISHED, STARTED] = [0, 1, 2, 3];

/** Blocks instead of spinning, because a waking thread preempts the writer even if both share a core. */
function sleepMicroseconds(microseconds) {
  Atomics.wait(signals, DELAY, Atomics.load(signals, DELAY), microseconds / 1000);
}

const SAVE_METHODS = {
  'in place': (word) => fs.writeFileSync(file, text + word),
  'slowly in place'(word) {
    const descriptor = fs.openSync(file, 'w');
    sleepMicroseconds(300);
    fs.writeSync(descriptor, text + word);
    fs.closeSync(descriptor);
  },
  'by appending': (word) => fs.appendFileSync(file, word),
  'by rename'(word) {
    fs.writeFileSync(`${file}.tmp`, text + word);
    fs.renameSync(`${file}.tmp`, file);
  },
};

for (let iteration = 1; ; iteration++) {
  while (Atomics.load(signals, ITERATION) < iteration) Atomics.wait(signals, ITERATION, iteration - 1);
  sleepMicroseconds(Atomics.load(signals, DELAY));
  Atomics.store(signals, STARTED, iteration);
  SAVE_METHODS[saveMethod](`word ${iteration}\n`);
  Atomics.store(signals, FINISHED, iteration);
  Atomics.notify(signals, FINISHED);
}
