import { expect, test, vi } from 'vitest';
import { createApplyHandler } from '../../companion/changes/apply/apply';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { APPEND, EDIT, NOTES } from './sample-notes';

vi.mock('../../companion/changes/apply/apply', { spy: true });

test('after a crash between the last write and the commit, no change is applied twice', async () => {
  // The first companion's handler performs its writes but never returns a result.
  const original = await vi.importActual('../../companion/changes/apply/apply');
  vi.mocked(createApplyHandler).mockImplementationOnce((...dependencies) => {
    const applyProposal = original.createApplyHandler(...dependencies);
    return (job) => new Promise(() => applyProposal(job));
  });
  const fixture = await createMirrorFixture(NOTES);
  const commands = [
    APPEND,
    EDIT,
    { op: 'move_note', path: 'A.md', to: 'C.md' },
    { op: 'create_note', path: 'A.md', content: 'New' },
  ];
  const proposalPath = await fixture.createProposal(commands);
  expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('approved');
  expect(fixture.readNote('A.md')).toBe('New');
  await fixture.simulateCrash();
  await fixture.start();
  await fixture.advanceTime();
  expect(fixture.readUserFiles()).toEqual({
    'A.md': 'New',
    'B.md': 'Bee.\nMore.\n',
    'C.md': NOTES['A.md'].replace('two', 'deux'),
  });
  expect(await fixture.triggerControl(proposalPath, 'undo')).toBe('undone');
  expect(fixture.readUserFiles()).toEqual(NOTES);
});
