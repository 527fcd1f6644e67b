/** A minimal worker. For each job, it stores and prints new output and reads the job's note, then sleeps. */
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import Sqlite from 'better-sqlite3';

const { store, interval, jobs } = JSON.parse(process.argv[2]);
const db = new Sqlite(store);
db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS messages (job, text)');
const insert = db.prepare('INSERT INTO messages VALUES (?, ?)');
process.setMaxListeners(0);

for (const { name, note, command, change } of jobs) {
  const lines = [];
  const child =
    command &&
    spawn(command[0], command.slice(1), { env: { ...process.env, ERRAND_RUN: name }, stdio: ['ignore', 'pipe', 2] });
  if (child) createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
  process.on('exit', () => child?.kill());
  const timer = setInterval(() => {
    for (const line of lines.splice(0)) {
      insert.run(name, line);
      console.log(line);
    }
    const [, control] = /^(cancel|approve): true/m.exec(readFileSync(note, 'utf8')) ?? [];
    if (control === 'cancel') child.kill();
    if (control === 'approve') appendFileSync(change.file, change.text);
    if (control) clearInterval(timer);
  }, interval);
}
process.on('disconnect', () => process.exit());
process.send('ready');
