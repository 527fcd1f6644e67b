import * as fc from 'fast-check';
import { parseNote } from '../../companion/mirror/codecs/parsed-note';
import { mergeInBothDirections } from '../harness/merge';

const WORK_CONTROLS = ['cancel', 'retry', 'run'];
const PROPOSAL_CONTROLS = ['approve', 'approve', 'approve', 'reject', 'undo', 'undo'];

const COPY_SUFFIXES = ['.sync-conflict-N', " (Jo's conflicted copy N)", ' (Conflicted copy phone N)'];

/** Returns `text` after an edit on a device that has not synced. */
function editVersion(user, path, text, choice) {
  const [editIndex, inBody] = [choice % 8, choice % 3 > 0];
  if (editIndex === 7) return text.includes('errand_id') ? user.appendRemark(text) : text;
  if (!path.includes('Work')) return user.checkControl(text, PROPOSAL_CONTROLS[editIndex % 6], inBody);
  if (editIndex > 4 || !text.includes('errand_id')) return user.insertPromptToken(text);
  if (editIndex === 4) return user.checkControl(user.appendRemark(text), 'run');
  return user.checkControl(text, WORK_CONTROLS[editIndex % 3], inBody);
}

/** Returns false if a merge damaged the structure of the note, which the user then has to restore. */
function isIntact(mergedText, currentText) {
  const describeStructure = ({ id, properties, body }) =>
    JSON.stringify([id, properties.agent, body.complete, /^task\d+x/.exec(body.before)?.[0]]);
  try {
    const [merged, current] = [parseNote(mergedText), parseNote(currentText)];
    return (
      describeStructure(merged) === describeStructure(current) &&
      merged.revision <= current.revision &&
      merged.properties.state === current.properties.state &&
      [...WORK_CONTROLS, ...PROPOSAL_CONTROLS].every((name) => typeof (merged.properties[name] ?? false) === 'boolean')
    );
  } catch {
    return false;
  }
}

/** Each action takes the user model, a random integer and a random boolean. */
export const ACTIONS = {
  async createTask(user, choice) {
    const task = user.createToken('task');
    user.tokensByTask.set(task, [task]);
    const text = `---\nagent: linker\n---\n${task}\n`;
    await user.saveNote(`Errand/Work/${task}.md`, choice % 4 ? user.checkControl(text, 'run') : text);
  },
  async editPrompt(user, choice, byRename) {
    const path = user.selectNote('Work', choice);
    if (path) await user.saveNote(path, user.insertPromptToken(user.fixture.readNote(path)), byRename);
  },
  async checkWorkControl(user, choice, inBody) {
    const path = user.selectNote('Work', choice >> 3);
    if (!path) return;
    await user.saveNote(path, user.checkControl(user.fixture.readNote(path), WORK_CONTROLS[choice % 3], inBody));
  },
  async checkProposalControl(user, choice, inBody) {
    const path = user.selectNote('Proposals', choice >> 3);
    if (!path) return;
    const text = user.checkControl(user.fixture.readNote(path), PROPOSAL_CONTROLS[choice % 6], inBody);
    await user.saveNote(path, text, !inBody);
  },
  async saveStaleVersion(user, choice, isEdited) {
    const versions = user.versions.filter(({ path }) => user.fixture.hasFile(path));
    const { path, text, time } = versions[choice % versions.length] ?? {};
    // The store has no revision of a note without errand_id, so it cannot recover text that the user overwrites there.
    if (!path || !user.fixture.readNote(path).includes('errand_id')) return;
    if (!text.includes('errand_id') && !text.includes('run: true')) return;
    // The sync tool merges concurrent edits of one revision, so a device edits the latest version of that revision.
    const getRevision = (noteText) => (/^errand_id.*\n^errand_rev.*/m.exec(noteText) ?? /task\d+x/.exec(noteText))[0];
    const latestVersion = user.versions
      .filter((version) => getRevision(version.text) === getRevision(text))
      .sort((a, b) => a.time - b.time)
      .at(-1);
    if (!isEdited) await user.saveNote(path, text, false, time);
    else if (path.includes('Work')) await user.saveNote(path, user.insertPromptToken(latestVersion.text));
    else await user.saveNote(path, user.checkControl(text, 'approve'));
  },
  async mergeStaleVersion(user, choice, isReversed) {
    const { path, text } = user.selectVersion(choice >> 5);
    if (!path) return;
    const [editedText, currentText] = [editVersion(user, path, text, choice), user.fixture.readNote(path)];
    let mergedText = mergeInBothDirections(text, editedText, currentText)[Number(isReversed)];
    if (!isIntact(mergedText, currentText)) {
      user.fixture.writeNote(path, mergedText);
      await user.fixture.advanceTime(50);
      mergedText = currentText;
    }
    user.forgetDiscardedTokens([editedText, currentText], parseNote(mergedText).body.before);
    for (const token of user.remarks)
      if (editedText.includes(token) && !mergedText.includes(token)) user.remarks.delete(token);
    await user.saveNote(path, mergedText);
  },
  async createConflictCopy(user, choice, isCurrentRenamed) {
    const { path, text } = user.selectVersion(choice >> 5);
    if (!path) return;
    const copyPath = path.replace('.md', `${COPY_SUFFIXES[choice % 3].replace('N', ++user.tokenCount)}.md`);
    const editedText = editVersion(user, path, text, choice);
    if (!isCurrentRenamed) return user.fixture.writeNote(copyPath, editedText);
    user.fixture.moveFile(path, copyPath);
    await user.saveNote(path, editedText);
    // The copy is imported before the next save, which could otherwise overwrite its text.
    await user.fixture.advanceTime(200);
  },
  async renameNote(user, choice, isWork) {
    const folder = isWork ? 'Work' : 'Proposals';
    const path = user.selectNote(folder, choice);
    if (!path || !user.fixture.readNote(path).includes('errand_id')) return;
    const newPath = `Errand/${folder}/Moved/${user.createToken('name')}.md`;
    user.fixture.moveFile(path, newPath);
    for (const version of user.versions)
      if (version.path === path && version.text.includes('errand_id')) version.path = newPath;
  },
  async editDiary(user, _, isRename) {
    const { fixture } = user;
    if (isRename) return fixture.moveFile(user.diaryPath, (user.diaryPath = `${user.createToken('Diary')}.md`));
    user.diaryTokens.push(user.createToken('entry'));
    fixture.editNote(user.diaryPath, (text) => `${user.diaryTokens.at(-1)}\n${text}`);
  },
  async finishRun(user, choice) {
    const run = user.fixture.runs.find(({ isRunning }) => isRunning);
    if (choice % 5 === 0) return run?.fail('Simulated failure');
    run?.finish('Done', [{ op: 'append_note', path: user.diaryPath, text: `${user.createToken('agent')}\n` }]);
    await user.fixture.advanceTime(1);
  },
  async restartCompanion({ fixture }, _, isCrash) {
    if (!isCrash) await fixture.advanceTime(3000);
    await (isCrash ? fixture.simulateCrash() : fixture.stop());
    await fixture.start();
  },
  advanceTime: ({ fixture }, choice) => fixture.advanceTime([10, 100, 2500, 6000][choice % 4]),
};

const WEIGHTED_ACTION_NAMES = [
  ...Object.keys(ACTIONS),
  'finishRun',
  'finishRun',
  'checkProposalControl',
  'checkProposalControl',
  'saveStaleVersion',
  'mergeStaleVersion',
  'mergeStaleVersion',
  'createConflictCopy',
];
export const actionArbitrary = fc.tuple(fc.constantFrom(...WEIGHTED_ACTION_NAMES), fc.nat(4095), fc.boolean());
