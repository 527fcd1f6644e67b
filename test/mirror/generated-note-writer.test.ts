import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { GeneratedNoteWriter } from '../../companion/mirror/storage/generated-note-writer';
import { detachNote } from '../../companion/vault/detached-note';
import { hashText } from '../../companion/vault/files';
import { formatRepairLabel } from '../../companion/vault/overwrite-file';
import { listStagedNames, STAGING } from '../../companion/vault/staging';
import { createTempDirectory } from '../harness/test-ontology';

const BEFORE = '---\nstate: pending\n---\nA line of the note.\n';
const AFTER = BEFORE.replace('pending', 'applied');

function createVault() {
  const vault = createTempDirectory();
  fs.mkdirSync(join(vault, STAGING), { recursive: true });
  return { vault, file: join(vault, 'Note.md') };
}

const listDirectory = (...segments) => fs.readdirSync(join(...segments)).sort();

/** Replaces `Note.md` and leaves its backup in `STAGING`, as a crash does. */
function replaceWithoutCleanup(vault) {
  const writer = new GeneratedNoteWriter(vault, (_, error) => expect.unreachable(error));
  onTestFinished(() => writer.close());
  writer.replaceNote('Note.md', BEFORE, AFTER);
}

/** Runs crash recovery and returns the messages of the errors that it reports. */
function recoverWrites(vault) {
  const messages = [];
  const writer = new GeneratedNoteWriter(vault, (_, error) => messages.push(error.message));
  writer.recoverInterruptedWrites();
  writer.close();
  return messages;
}

describe('a backup', () => {
  test('has a name that Syncthing treats as temporary', () => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, BEFORE);
    replaceWithoutCleanup(vault);
    expect(new Set(listStagedNames(vault).map((name) => name.slice(0, 11)))).toEqual(new Set(['~syncthing~']));
  });

  test('is ignored by git', () => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, BEFORE);
    replaceWithoutCleanup(vault);
    const runGit = (...args) => execFileSync('git', args, { cwd: vault, encoding: 'utf8' });
    runGit('init', '--quiet');
    expect(runGit('status', '--porcelain', '--untracked-files=all')).toBe('?? Note.md\n');
  });
});

describe('crash recovery', () => {
  test.each([
    ['no file', null, BEFORE],
    ['an empty file', '', BEFORE],
    ['appended text', 'Appended\n', `${BEFORE}Appended\n`],
    ['a whole save', `${BEFORE}Typed\n`, `${BEFORE}Typed\n`],
  ])('restores a detached note whose path has %s', (_, createdText, expectedText) => {
    const { vault } = createVault();
    const file = join(vault, 'Folder/Note.md');
    fs.mkdirSync(join(vault, 'Folder'));
    fs.writeFileSync(file, BEFORE);
    detachNote(vault, 'Folder/Note.md');
    if (createdText !== null) fs.writeFileSync(file, createdText);
    expect(recoverWrites(vault)).toEqual([]);
    expect([fs.readFileSync(file, 'utf8'), listStagedNames(vault)]).toEqual([expectedText, []]);
  });

  test.each([
    ['One', 'Three'],
    ['Three', 'One'],
  ])('repairs a detached note whose write from %j to %j was interrupted', (before, after) => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, 'Oneee');
    detachNote(vault, 'Note.md', formatRepairLabel(Buffer.from(before), Buffer.from(after)));
    recoverWrites(vault);
    expect(fs.readFileSync(file, 'utf8')).toBe('One');
  });

  test('does not truncate a detached note whose ending was to be removed', () => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, 'One two');
    detachNote(vault, 'Note.md', formatRepairLabel(Buffer.from('One two'), Buffer.from('One')));
    recoverWrites(vault);
    expect(fs.readFileSync(file, 'utf8')).toBe('One two');
  });

  test('merges a save into the replaced file back into the note', () => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, BEFORE);
    const descriptor = fs.openSync(file, 'a');
    replaceWithoutCleanup(vault);
    fs.writeSync(descriptor, 'Late text\n');
    fs.closeSync(descriptor);
    expect(recoverWrites(vault)).toEqual([]);
    expect(fs.readFileSync(file, 'utf8')).toMatch(/applied[^]*Late text/);
    expect([listDirectory(vault), listStagedNames(vault)]).toEqual([['Errand', 'Note.md'], []]);
  });

  test('does not restore a note that the user moved', () => {
    const { vault, file } = createVault();
    fs.writeFileSync(file, BEFORE);
    replaceWithoutCleanup(vault);
    fs.renameSync(file, join(vault, 'Moved.md'));
    expect(recoverWrites(vault)).toEqual([]);
    expect([listDirectory(vault), listStagedNames(vault)]).toEqual([['Errand', 'Moved.md'], []]);
  });

  describe('with one unrecoverable backup', () => {
    function createBackups() {
      const { vault } = createVault();
      const stagedFiles = {
        'a.aside': 'First',
        'a.aside.json': '',
        'b.aside': 'Second',
        'b.aside.json': JSON.stringify({ path: 'B.md', hash: hashText('Second') }),
      };
      for (const [name, text] of Object.entries(stagedFiles)) fs.writeFileSync(join(vault, STAGING, name), text);
      return vault;
    }

    test('reports that backup without deleting it', () => {
      const vault = createBackups();
      expect(recoverWrites(vault)).toEqual([expect.stringContaining('a.aside')]);
      expect(listStagedNames(vault).sort()).toEqual(['a.aside', 'a.aside.json']);
    });

    test('restores the other backups', () => {
      const vault = createBackups();
      recoverWrites(vault);
      expect(fs.readFileSync(join(vault, 'B.md'), 'utf8')).toBe('Second');
    });
  });
});
