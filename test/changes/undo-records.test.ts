import { expect, test } from 'vitest';
import { createMirrorFixture } from '../harness/mirror-fixture';

const RULE_NOTES = {
  'Errand/Rules/Books.md': `\`\`\`scheme
(supertag "Book" (natural-key "title") (mirror "Library")
  (field "title" (type "text") (required #t))
  (field "copies" (type "number") (default 1))
  (field "finished" (type "bool") (owner "human")))
(machine "reading" (for "Book") (initial "unread") (transition "unread" "read"))
\`\`\``,
};
const RECORD_PATH = 'Library/Emma.md';

async function createImportedRecord(content) {
  const fixture = await createMirrorFixture(RULE_NOTES);
  const proposalPath = await fixture.createProposal([{ op: 'create_note', path: RECORD_PATH, content }]);
  await fixture.triggerControl(proposalPath, 'approve');
  await fixture.advanceTime(120_000);
  expect(fixture.readProperties(RECORD_PATH).title).toBe('Emma');
  return { fixture, proposalPath };
}

test.each(['A novel.\n', '---\nby: Austen\n---\n\nA novel.'])(
  'undo removes the record that was imported from %j',
  async (content) => {
    const { fixture, proposalPath } = await createImportedRecord(content);
    await fixture.triggerControl(proposalPath, 'undo');
    await fixture.advanceTime(120_000);
    expect([
      fixture.readUserFiles(),
      fixture.listNotes('Errand/Conflicts'),
      fixture.ontology.countNodes('Book'),
    ]).toEqual([{}, [], 0]);
  },
);

test.each([{ finished: true }, { title: 'Emma II' }, { mine: 1 }])(
  'undo keeps a record that the user edited with %j',
  async (properties) => {
    const { fixture, proposalPath } = await createImportedRecord('A novel.\n');
    fixture.setProperties(RECORD_PATH, properties);
    await fixture.advanceTime();
    await fixture.triggerControl(proposalPath, 'undo');
    expect(fixture.readProperties(RECORD_PATH)).toMatchObject(properties);
    expect([fixture.listNotes('Errand/Conflicts').length, fixture.ontology.countNodes('Book')]).toEqual([1, 1]);
  },
);
