import { isConflictCopy } from '../../companion/vault/copy-names';
import { setProperties } from '../../shared/markdown/frontmatter';

/** Performs the user's edits and records them independently of the store. */
export class UserModel {
  /** Maps the first token of each task's prompt to all the tokens typed into that prompt. */
  tokensByTask = new Map();
  diaryTokens = ['first'];
  /** Maps the node ID of each proposal to the token that it appends. */
  tokensByProposal = new Map();
  /** The tokens typed at the end of a note. */
  remarks = new Set();
  checkedControls = [];
  /** Every note version that a device has held, and may save again. */
  versions = [];
  diaryPath = 'Diary.md';
  tokenCount = 0;

  constructor(readonly fixture) {}

  createToken(prefix) {
    return `${prefix}${++this.tokenCount}x`;
  }

  /** Returns the path of a note in `Errand/${folder}` that is not a sync conflict copy. */
  selectNote(folder, choice) {
    const paths = this.fixture.listNotes(`Errand/${folder}`).filter((path) => !isConflictCopy(path));
    return paths[choice % paths.length];
  }

  /** Advances time after the save, because the mirror cannot preserve a save that is overwritten before it is read. */
  async saveNote(path, text, byRename = false, time = Date.now()) {
    // The store has no copy of a remark, so a save that overwrites one deletes it.
    const previousText = this.fixture.hasFile(path) ? this.fixture.readNote(path) : '';
    for (const token of this.remarks)
      if (previousText.includes(token) && !text.includes(token)) this.remarks.delete(token);
    this.fixture.writeNote(byRename ? '.saving' : path, text, Date.now() - time);
    if (byRename) this.fixture.moveFile('.saving', path);
    this.versions.push({ path, text, time });
    await this.fixture.advanceTime(50);
  }

  insertPromptToken(text) {
    const [task] = /task\d+x/.exec(text);
    const token = this.createToken('word');
    this.tokensByTask.get(task).push(token);
    return text.replace(`\n${task}`, `\n${task} ${token}`);
  }

  appendRemark(text) {
    const token = this.createToken('remark');
    this.remarks.add(token);
    return `${text}\n${token}\n`;
  }

  /** Stops expecting the prompt tokens of `texts` that a merge did not leave intact in `mergedPrompt`. */
  forgetDiscardedTokens(texts, mergedPrompt) {
    const isDiscarded = (token) => texts.some((text) => text.includes(token)) && !mergedPrompt.includes(token);
    for (const [task, tokens] of this.tokensByTask)
      this.tokensByTask.set(
        task,
        tokens.filter((token) => !isDiscarded(token)),
      );
  }

  /** Returns an earlier version of a note that has since been imported. */
  selectVersion(choice) {
    const versions = this.versions.filter(
      ({ path, text }) =>
        this.fixture.hasFile(path) &&
        this.fixture.readNote(path).includes('errand_id') &&
        /errand_id|run: true/.test(text),
    );
    return versions[choice % versions.length] ?? {};
  }

  checkControl(text, control, inBody) {
    const label = control[0].toUpperCase() + control.slice(1);
    this.checkedControls.push({ control, id: /^errand_id: (.*)/m.exec(text)?.[1], task: /task\d+x/.exec(text)?.[0] });
    const line = `- [ ] ${label}`;
    return inBody && text.includes(line)
      ? text.replace(line, `- [x] ${label}`)
      : setProperties(text, { [control]: true });
  }

  countChecks(control, key, value) {
    return this.checkedControls.filter((check) => check.control === control && check[key] === value).length;
  }

  recordCurrentVersions() {
    const { fixture } = this;
    for (const path of [...fixture.listNotes('Errand/Work'), ...fixture.listNotes('Errand/Proposals')]) {
      const text = fixture.readNote(path);
      if (!isConflictCopy(path) && !this.versions.some((version) => version.text === text))
        this.versions.push({ path, text, time: Date.now() - 5 });
    }
  }
}
