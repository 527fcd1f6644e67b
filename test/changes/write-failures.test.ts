import * as fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { overwriteFile } from '../../companion/vault/overwrite-file';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { APPEND, EDIT, NOTES } from './sample-notes';

vi.mock('../../companion/vault/overwrite-file', { spy: true });

const UNPRIVILEGED_UID = 65534;

/** Root ignores permission bits, so as root this gives the fixture to another user and runs the test as that user. */
function dropPrivileges({ root }) {
  if (process.geteuid() !== 0) return;
  for (const name of ['', ...fs.readdirSync(root, { recursive: true })])
    fs.chownSync(`${root}/${name}`, UNPRIVILEGED_UID, -1);
  process.seteuid(UNPRIVILEGED_UID);
  onTestFinished(() => process.seteuid(0));
}

describe.skipIf(process.platform === 'win32')('a proposal with a read-only target', () => {
  async function approveProposal() {
    const fixture = await createMirrorFixture(NOTES);
    const proposalPath = await fixture.createProposal([EDIT, APPEND]);
    dropPrivileges(fixture);
    fs.chmodSync(fixture.getFilePath('B.md'), 0o444);
    const siblingSignature = fixture.readFileSignatures().get('A.md');
    fixture.setProperties(proposalPath, { approve: true });
    await fixture.advanceTime(500);
    return { fixture, proposalPath, siblingSignature, conflictPath: fixture.listNotes('Errand/Conflicts')[0] };
  }

  test('names the note and the reason without a retry', async () => {
    const { fixture, proposalPath } = await approveProposal();
    expect(fixture.readNote(proposalPath)).toMatch(/state: conflicted[^]*could not write B.md.*permission denied/);
  });

  test('does not write its other notes', async () => {
    const { fixture, siblingSignature } = await approveProposal();
    expect(fixture.readFileSignatures().get('A.md')).toBe(siblingSignature);
  });

  test('accepts reject, which resolves its Conflict', async () => {
    const { fixture, proposalPath, conflictPath } = await approveProposal();
    expect(await fixture.triggerControl(proposalPath, 'reject')).toBe('rejected');
    expect(fixture.readProperties(conflictPath).state).toBe('resolved');
  });

  test('is applied by take_theirs once the target is writable', async () => {
    const { fixture, proposalPath, conflictPath } = await approveProposal();
    fs.chmodSync(fixture.getFilePath('B.md'), 0o644);
    await fixture.triggerControl(conflictPath, 'take_theirs');
    expect([fixture.readProperties(proposalPath).state, fixture.readNote('B.md')]).toEqual([
      'applied',
      'Bee.\nMore.\n',
    ]);
  });
});

test('a full disk rolls the proposal back once and names the reason', async () => {
  const original = await vi.importActual('../../companion/vault/overwrite-file');
  const fixture = await createMirrorFixture(NOTES);
  const proposalPath = await fixture.createProposal([EDIT, APPEND]);
  vi.mocked(overwriteFile)
    .mockClear()
    .mockImplementationOnce(original.overwriteFile)
    .mockImplementationOnce(() => {
      throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
    });
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('conflicted');
  expect(fixture.readNote(proposalPath)).toMatch(/could not write B.md.*no space left/);
  expect([fixture.readUserFiles(), vi.mocked(overwriteFile).mock.calls.length]).toEqual([NOTES, 3]);
});
