/** Notes and set-up functions that the mirror's tests share. */
import { splitNote, setProperties } from '../../shared/markdown/frontmatter';
import { parseBody } from '../../shared/notes/regions';
import { createMirrorFixture } from '../harness/mirror-fixture';

export const HOME_PATH = 'Errand/Home.md';
export const TASK_PATH = 'Errand/Work/Task.md';
export const TASK_TEXT = '---\nagent: linker\nrun: true\n---\nGo on\n';
export const APPEND_COMMAND = { op: 'append_note', path: 'A.md', text: 'Two\n' };
export const CREATE_COMMAND = { op: 'create_note', path: 'New.md', content: 'b' };

/** Returns an edit function for `editNote` that replaces the first match of `from` with `to`. */
export const createReplacer = (from, to) => (text) => text.replace(from, to);

/** Creates a pending proposal of `commands`. `approvedText` is the text of its note with `approve: true`. */
export async function createPendingProposal({ notes = {}, commands = [APPEND_COMMAND] } = {}) {
  const fixture = await createMirrorFixture({ 'A.md': 'One\n', ...notes });
  const proposalPath = await fixture.createProposal(commands);
  return { fixture, proposalPath, approvedText: setProperties(fixture.readNote(proposalPath), { approve: true }) };
}

/** Creates a pending proposal, and an unrelated running task at `TASK_PATH`. */
export function createProposalAndTask() {
  return createPendingProposal({ notes: { [TASK_PATH]: TASK_TEXT } });
}

/** Runs a task at `TASK_PATH` that finishes with the summary "Done" and proposes `commands`. */
export async function createFinishedWork(commands = []) {
  const fixture = await createMirrorFixture({ [TASK_PATH]: TASK_TEXT });
  fixture.runs[0].finish('Done', commands);
  await fixture.advanceTime();
  return { fixture, proposalPath: fixture.listNotes('Errand/Proposals')[0] };
}

export async function saveAndSync(fixture, path, text) {
  fixture.writeNote(path, text);
  await fixture.advanceTime();
}

export async function editAndSync(fixture, path, editText) {
  await saveAndSync(fixture, path, editText(fixture.readNote(path)));
}

/** Returns the user text that follows the regions of the note at `path`. */
export function readTrailingText(fixture, path) {
  return parseBody(splitNote(fixture.readNote(path)).body).after;
}

export function listReplies(fixture) {
  return fixture.ontology.queryNodes('Reply').map((reply) => reply.get('text'));
}

export function getSubjectPath({ ontology }, run) {
  return ontology.requireNode(ontology.requireNode(run.work).get('subject')).get('path');
}
