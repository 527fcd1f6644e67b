import { describe, test } from 'vitest';
import { CliFixture } from '../harness/cli-fixture';
import { connectWithSyncthing } from '../harness/syncthing';
import { waitUntil } from '../harness/wait';

const IS_QUICK = process.env.ERRAND_SYNC_MODE === 'quick';
const SYNC_TIMEOUT_MS = 150_000;
const WORK_NOTE = 'Errand/Work/Request.md';

/** The agent waits for the signal named in its prompt, if any, and then proposes to append one line. */
const AGENT_SCRIPT = `const request = readRequest();
writeSignal('runs', JSON.stringify(request));
if (request.prompt.includes('Wait')) await waitForSignal('finish');
printResult('Answer', [{ op: 'append_note', path: 'Diary.md', text: 'added\\n' }]);`;

/** Creates a desktop with a companion and a phone without one, whose vaults are synced. */
async function createDevices(onTestFinished) {
  const [desktop, phone] = [new CliFixture({ 'Diary.md': 'text\n' }), new CliFixture()];
  onTestFinished(() => Promise.all([desktop.close(), phone.close()]));
  await desktop.addScriptProvider('helper', AGENT_SCRIPT);
  await desktop.startCompanion('--concurrency', '1');
  const link = await connectWithSyncthing(desktop, phone);

  const waitForSync = (condition) => {
    let nextScanTime = 0;
    const check = async () => {
      if (IS_QUICK && Date.now() > nextScanTime) await link.scanVaults().then(() => (nextScanTime = Date.now() + 500));
      return condition();
    };
    const listVault = (device) =>
      device.listNotes('Errand').map((path) => `${path}: ${device.readProperties(path).state}`);
    const describeState = () =>
      [condition, 'Desktop', ...listVault(desktop), 'Phone', ...listVault(phone), link.getLogs()].join('\n');
    return waitUntil(check, describeState, SYNC_TIMEOUT_MS);
  };
  // Syncthing's watcher can miss a file in a directory that it is still creating.
  await waitForSync(() => ['Diary.md', 'Errand/Home.md', 'Errand/Work'].every((path) => phone.hasFile(path)));
  const waitForPhoneState = (path, state) =>
    waitForSync(() => phone.hasFile(path) && phone.readProperties(path).state === state);
  const writeRequest = (prompt) => phone.writeNote(WORK_NOTE, `---\nagent: helper\nrun: true\n---\n${prompt}\n`);
  return {
    desktop,
    phone,
    link,
    waitForSync,
    waitForPhoneState,
    writeRequest,
    /** Requests work from the phone, and returns the path of the proposal once the phone has it. */
    async requestProposal() {
      writeRequest('Add a line.');
      await waitForPhoneState(WORK_NOTE, 'done');
      const path = phone.getLinkedPath(WORK_NOTE, 'errand_proposal');
      await waitForPhoneState(path, 'pending');
      return path;
    },
    /** Runs `edit` while the link is paused, and has both devices record their versions before they reconnect. */
    async editOffline(edit) {
      await link.pauseLink();
      await edit();
      await link.scanVaults();
      await link.resumeLink();
    },
    waitForNoConflictCopies: () =>
      waitForSync(
        () => ![desktop, phone].some((device) => device.listNotes('Errand').join().includes('sync-conflict')),
      ),
  };
}

function testWithDevices(title, run) {
  test.concurrent(title, { timeout: 10 * SYNC_TIMEOUT_MS }, async ({ expect, onTestFinished }) =>
    run({ expect, ...(await createDevices(onTestFinished)) }),
  );
}

describe.concurrent('online', () => {
  testWithDevices('an approval and an undo on the phone each apply once', async ({ expect, phone, ...devices }) => {
    const proposal = await devices.requestProposal();
    phone.checkBox(proposal, 'Approve');
    await devices.waitForPhoneState(proposal, 'applied');
    await devices.waitForSync(() => phone.readNote('Diary.md') === 'text\nadded\n');
    phone.checkBox(proposal, 'Undo');
    await devices.waitForPhoneState(proposal, 'undone');
    await devices.waitForSync(() => phone.readNote('Diary.md') === 'text\n');
    expect(devices.desktop.readSignals('runs')).toHaveLength(1);
    const receivedPaths = await devices.link.listReceivedPaths();
    expect(receivedPaths).toContain(proposal);
    expect(receivedPaths.filter((path) => /\.staging\/(?!\.gitignore)/.test(path))).toEqual([]);
  });

  testWithDevices('a cancel on the phone stops running work', async ({ expect, desktop, phone, ...devices }) => {
    devices.writeRequest('Wait.');
    await devices.waitForPhoneState(WORK_NOTE, 'running');
    phone.checkBox(WORK_NOTE, 'Cancel');
    await devices.waitForPhoneState(WORK_NOTE, 'cancelled');
    expect(desktop.readSignals('runs')).toHaveLength(1);
  });

  testWithDevices('a reply on the phone reaches the agent', async ({ expect, desktop, phone, ...devices }) => {
    await devices.requestProposal();
    phone.editNote(WORK_NOTE, (text) => `${text.replace('run: false', 'run: true')}\nShorter, please.\n`);
    await devices.waitForSync(() => phone.readProperties(WORK_NOTE).errand_runs === 2);
    expect((await desktop.waitForSignal('runs', 2))[1]).toContain('Shorter, please.');
  });
});

describe.concurrent('with the link paused', () => {
  testWithDevices('a request that the phone corrects after sending runs once', async ({ expect, ...devices }) => {
    const { desktop, phone } = devices;
    await devices.link.pauseLink();
    // The desktop has the request, and its answer has not reached the phone.
    desktop.writeNote(WORK_NOTE, '---\nagent: helper\nrun: true\n---\nAdd a lien to the diary.\n');
    await desktop.waitForState(WORK_NOTE, 'done');
    await devices.editOffline(() => devices.writeRequest('Add a line to the diary.'));
    await devices.waitForPhoneState(WORK_NOTE, 'done');
    await devices.waitForNoConflictCopies();
    expect(phone.readNote(WORK_NOTE)).toContain('Add a line to the diary.');
    expect(await desktop.runJson('work', 'list')).toHaveLength(1);
    expect(desktop.readSignals('runs')).toHaveLength(1);
  });

  testWithDevices('a cancel of queued work stops it after it has started', async ({ expect, ...devices }) => {
    const { desktop, phone } = devices;
    const blockingKey = (await desktop.runJson('work', 'add', '--agent', 'helper', 'Wait.')).key;
    devices.writeRequest('Wait for me.');
    await devices.waitForPhoneState(WORK_NOTE, 'queued');
    await devices.editOffline(async () => {
      phone.setProperties(WORK_NOTE, { cancel: true });
      await desktop.runJson('work', 'cancel', blockingKey);
      await desktop.waitForState(WORK_NOTE, 'running');
    });
    await devices.waitForPhoneState(WORK_NOTE, 'cancelled');
    await devices.waitForNoConflictCopies();
    expect(desktop.readProperties(WORK_NOTE).state).toBe('cancelled');
  });

  testWithDevices('an approval on both devices applies once', async ({ expect, desktop, phone, ...devices }) => {
    const proposal = await devices.requestProposal();
    await devices.editOffline(async () => {
      desktop.checkBox(proposal, 'Approve');
      await desktop.waitForState(proposal, 'applied');
      phone.checkBox(proposal, 'Approve');
    });
    await devices.waitForPhoneState(proposal, 'applied');
    await devices.waitForNoConflictCopies();
    expect(await desktop.runJson('proposal', 'show', proposal)).toMatchObject({ state: 'applied' });
    expect(desktop.readNote('Diary.md')).toBe('text\nadded\n');
  });

  testWithDevices('an undo that loses a sync conflict takes effect', async ({ expect, desktop, phone, ...devices }) => {
    const proposal = await devices.requestProposal();
    desktop.checkBox(proposal, 'Approve');
    await devices.waitForPhoneState(proposal, 'applied');
    await devices.editOffline(async () => {
      phone.checkBox(proposal, 'Undo');
      await devices.link.scanVaults();
      desktop.editNote(proposal, (text) => `${text}\nA remark.\n`);
    });
    await devices.waitForPhoneState(proposal, 'undone');
    await devices.waitForNoConflictCopies();
    expect([desktop.readNote('Diary.md'), phone.readNote(proposal)]).toEqual([
      'text\n',
      expect.stringContaining('A remark.'),
    ]);
  });

  testWithDevices('a reply that loses a sync conflict is sent once', async ({ expect, desktop, phone, ...devices }) => {
    await devices.requestProposal();
    await devices.editOffline(async () => {
      phone.editNote(WORK_NOTE, (text) => `${text.replace('run: false', 'run: true')}\nShorter, please.\n`);
      await devices.link.scanVaults();
      desktop.setProperties(WORK_NOTE, { rating: 5 });
    });
    await devices.waitForSync(() => phone.readProperties(WORK_NOTE).errand_runs === 2);
    await devices.waitForNoConflictCopies();
    await devices.waitForPhoneState(WORK_NOTE, 'done');
    expect(desktop.readSignals('runs')).toEqual([expect.any(String), expect.stringContaining('Shorter, please.')]);
  });
});
