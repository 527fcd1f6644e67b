import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

/** For a longer run: KILLS=1000 npm test -- crash */
const KILL_COUNT = Number(process.env.KILLS ?? 16);
const SEED = Number(process.env.SEED ?? 20270102);
const NOTES_PER_ITEM = 6;

/**
 * Records an overlap if an earlier run of its item is alive, then proposes the same edit to several notes. The
 * first run blocks, so that at least one kill interrupts a run.
 */
const AGENT_SCRIPT = `
  read -r request
  key=\${request#*'"key":"'}; key=\${key%%'"'*}
  if [ -f "$SIGNALS/$key" ]; then
    while read -r pid; do [ "/proc/$pid/fd/9" -ef "$SIGNALS/$key" ] && echo "$key" >> "$SIGNALS/overlap"; done < "$SIGNALS/$key"
  fi
  exec 9>> "$SIGNALS/$key"; echo $$ >&9
  [ "$key" = item0 ] && [ ! -e "$SIGNALS/blocked" ] && : > "$SIGNALS/blocked" && /bin/sleep 30 9>&-
  echo working; /bin/sleep 0.0$(( $$ % 9 )) 9>&-
  commands=''
  for note in ${Array.from({ length: NOTES_PER_ITEM }, (_, index) => index).join(' ')}; do
    commands="$commands\${commands:+,}"'{"op":"edit_note","path":"'$key/$note'.md","old":"start, at length","new":"start, done"}'
    commands="$commands"',{"op":"append_note","path":"'$key/$note'.md","text":"+"}'
  done
  echo '{"type":"result","summary":"'$key'","commands":['"$commands"']}'`;

function listOrphans(fixture) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`SIGNALS=${fixture.env.SIGNALS}\0`);
    } catch {
      return false;
    }
  });
}

// Linux only: it reads /proc to find orphan processes and overlapping runs.
test.runIf(process.platform === 'linux')(
  `${KILL_COUNT} SIGKILLs at random times leave each item applied exactly once`,
  { timeout: 120_000 + KILL_COUNT * 4000 },
  async () => {
    const fixture = createCliFixture();
    writeFileSync(join(fixture.root, 'agent.sh'), AGENT_SCRIPT);
    await fixture.runJson(
      'provider',
      'add',
      'sh',
      '--kind',
      'command',
      '--',
      '/bin/sh',
      join(fixture.root, 'agent.sh'),
    );
    const store = fixture.openStore();
    const keys = [];
    const approveAndEnqueue = () => {
      for (const { id } of store.queryNodes('Proposal', { where: { state: 'pending' } }))
        store.setUserFields(id, { approve: true });
      while (keys.length < KILL_COUNT * 4 && store.countNodes('WorkItem', { where: { state: 'queued' } }) < 4) {
        const key = `item${keys.push(`item${keys.length}`) - 1}`;
        for (let index = 0; index < NOTES_PER_ITEM; index++)
          fixture.writeOldNote(`${key}/${index}.md`, 'start, at length\n');
        store.createNode('WorkItem', { key, agent: 'sh', max_attempts: 1000, run: true });
      }
    };

    const delaysMs = await fc.sample(fc.noBias(fc.integer({ min: 0, max: 250 })), { seed: SEED, numRuns: KILL_COUNT });
    // The sleeps are the random kill times, not waits for a condition.
    const killRepeatedly = async (startProcess) => {
      while (delaysMs.length > 0) {
        const delayMs = delaysMs.pop();
        const child = await startProcess();
        approveAndEnqueue();
        await sleep(delayMs / 2);
        approveAndEnqueue();
        await sleep(delayMs / 2);
        await child.stop('SIGKILL');
      }
    };
    await Promise.all([killRepeatedly(() => fixture.startCompanion()), killRepeatedly(() => fixture.startWorker())]);
    const companion = await fixture.startCompanion();
    expect(store.countNodes('AgentRun', { where: { state: 'interrupted' } })).toBeGreaterThan(0);
    await waitUntil(
      () => (
        approveAndEnqueue(),
        keys.length === KILL_COUNT * 4 && store.countNodes('Proposal', { where: { state: 'applied' } }) === keys.length
      ),
      () =>
        `all proposals to be applied: ${JSON.stringify(store.queryColumns('Conflict', ['sides']))} ${companion.err}`,
      60_000 + KILL_COUNT * 1000,
    );
    await companion.stop();

    expect(store.countNodes('WorkItem', { where: { state: 'done' } })).toBe(store.countNodes('WorkItem'));
    expect([
      store.countNodes('Proposal'),
      store.countNodes('Conflict'),
      store.countNodes('AgentRun', { where: { state: 'running' } }),
    ]).toEqual([keys.length, 0, 0]);
    expect(fixture.readSignals('overlap')).toEqual([]);
    const texts = keys.flatMap((key) => fixture.listNotes(key).map((path) => fixture.readNote(path)));
    expect([texts.length, ...new Set(texts)]).toEqual([keys.length * NOTES_PER_ITEM, 'start, done\n+']);
    await waitUntil(() => listOrphans(fixture).length === 0);
    const db = new Sqlite(fixture.storeFile);
    expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
    db.close();
  },
);
