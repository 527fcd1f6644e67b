import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

const TASK_PATH = 'Errand/Work/Tidy.md';
const TASK_TEXT = '---\nagent: linker\nrun: true\n---\nTidy the garden notes.\n';

function expectGoldenFile(fixture, name, path) {
  const text = fixture
    .readNote(path)
    .replace(/\b([wprcs])-[a-z2-9]{10}\b/g, '$1-id')
    .replace(/ [a-z2-9]{6}(?=\||]])/g, ' id')
    .replace(/^errand_seen: .*/m, 'errand_seen: now')
    .replace(/^errand_lines: .*/m, 'errand_lines: fingerprints')
    .replace(/(?<=errand_host: |running on ).*/g, (name) => (name.includes(hostname()) ? 'host' : name));
  return expect(text).toMatchFileSnapshot(`golden/${name}.md`);
}

test('each kind of generated note matches its golden file', async () => {
  const fixture = await createMirrorFixture({
    'Garlic.md': '---\ntags: [plant]\n---\nPlant it in autumn.\n',
    'Diary.md': 'The [[Garlic]] is up.\n',
    'Scrap.md': 'Nothing here.\n',
    'Errand/Work/Draft.md': '---\nagent: linker\n---\nNot yet.\n',
    [TASK_PATH]: TASK_TEXT,
  });
  await expectGoldenFile(fixture, 'work-draft', 'Errand/Work/Draft.md');
  await expectGoldenFile(fixture, 'work-running', TASK_PATH);
  fixture.runs[0].fail('The provider is not signed in.');
  await fixture.advanceTime();
  await expectGoldenFile(fixture, 'work-failed', TASK_PATH);
  await fixture.triggerControl(TASK_PATH, 'retry');
  fixture.runs[1].emitMessage('Reading 3 notes');
  fixture.runs[1].finish('Tidied **three** notes.', [
    { op: 'edit_note', path: 'Garlic.md', old: 'autumn', new: 'October' },
    { op: 'set_property', path: 'Garlic.md', key: 'hardy', value: true },
    { op: 'rename_tag', from: 'plant', to: 'crop' },
    { op: 'move_note', path: 'Garlic.md', to: 'Crops/Allium.md' },
    { op: 'create_note', path: 'Index.md', content: '```dataview\nLIST\n```\n' },
    { op: 'append_note', path: 'Diary.md', text: 'Tidied.\n' },
    { op: 'trash_note', path: 'Scrap.md' },
  ]);
  await fixture.advanceTime();
  const [proposalPath] = fixture.listNotes('Errand/Proposals');
  await expectGoldenFile(fixture, 'work-done', TASK_PATH);
  await expectGoldenFile(
    fixture,
    'transcript',
    `${fixture.readProperties(TASK_PATH).errand_transcript.slice(2, -2)}.md`,
  );
  await expectGoldenFile(fixture, 'proposal-pending', proposalPath);
  await expectGoldenFile(fixture, 'home', 'Errand/Home.md');

  fixture.writeNote('Scrap.md', 'Something after all.\n');
  await fixture.triggerControl(proposalPath, 'approve');
  const [conflictPath] = fixture.listNotes('Errand/Conflicts');
  await expectGoldenFile(fixture, 'conflict-apply', conflictPath);
  await fixture.triggerControl(conflictPath, 'take_theirs');
  await expectGoldenFile(fixture, 'proposal-applied', proposalPath);
  fixture.editNote('Crops/Allium.md', (text) => text.replace('October', 'November'));
  await fixture.triggerControl(proposalPath, 'undo');
  await expectGoldenFile(
    fixture,
    'conflict-undo',
    fixture.listNotes('Errand/Conflicts').find((path) => path !== conflictPath),
  );
  await expect(fixture.readNote('Errand/Errand.base')).toMatchFileSnapshot('golden/Errand.base');
  for (const path of [TASK_PATH, proposalPath, conflictPath]) expect(fixture.readNote(path)).not.toContain('- [ ]');
});
