import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { waitUntil } from '../harness/wait';

const DEMO = join(import.meta.dirname, '../../dist/demo.js');
const SAMPLE_VAULT = join(import.meta.dirname, '../../docs/sample-vault');

/** Maps the path of each note outside Errand/ to its content. Latin-1 decoding preserves every byte. */
function readUserNotes(vault) {
  const paths = globSync('**/*.md', { cwd: vault, exclude: ['Errand/**'] });
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(vault, path), 'latin1')]));
}

const stripWikilinks = (text) => text.replace(/\[\[(?:[^\]|]*\|)?([^\]]*)]]/g, '$1');

describe('the npm start demo', () => {
  const sampleNotes = readUserNotes(SAMPLE_VAULT);
  let fixture, demo, demoClosed, proposal, notesBeforeApproval, notesAfterApproval, notesAfterUndo;

  beforeAll(async () => {
    fixture = new CliFixture();
    demo = spawn(process.execPath, [DEMO], { env: fixture.env, cwd: fixture.root });
    demoClosed = once(demo, 'close');
    let output = '';
    for (const stream of [demo.stdout, demo.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
    const waitForOutput = (pattern) =>
      waitUntil(
        () => pattern.exec(output),
        () => `${pattern} in the demo's output:\n${output}`,
      );

    // The demo copies the sample vault to TMPDIR. Follow the paths that it prints, as a user does.
    const [, vault, proposalFile] = await waitForOutput(/\(open (.+) as a vault\).*\n +(.+\.md)\n/);
    fixture.vault = vault;
    const proposalPath = relative(vault, proposalFile);
    proposal = fixture.readProperties(proposalPath);
    notesBeforeApproval = readUserNotes(vault);

    fixture.checkBox(proposalPath, 'Approve');
    await waitForOutput(/^Applied\./m);
    notesAfterApproval = readUserNotes(vault);

    await fixture.waitForState(proposalPath, 'applied');
    fixture.checkBox(proposalPath, 'Undo');
    await waitForOutput(/^Undone\./m);
    notesAfterUndo = readUserNotes(vault);
  });

  afterAll(async () => {
    demo.kill();
    await demoClosed;
    await fixture.close();
  });

  test('reaches a pending proposal on an unchanged copy of the sample vault', () => {
    expect(relative(fixture.env.TMPDIR, fixture.vault)).toMatch(/^errand-sample-/);
    expect(proposal.state).toBe('pending');
    expect(notesBeforeApproval).toEqual(sampleNotes);
  });

  test('checking Approve adds links to one note', () => {
    const changedPaths = Object.keys(notesAfterApproval).filter(
      (path) => notesAfterApproval[path] !== sampleNotes[path],
    );
    expect(changedPaths).toHaveLength(1);
    const [path] = changedPaths;
    expect(stripWikilinks(notesAfterApproval[path])).toBe(stripWikilinks(sampleNotes[path]));
  });

  test('checking Undo restores the bytes of the note', () => {
    expect(notesAfterUndo).toEqual(sampleNotes);
  });
});
