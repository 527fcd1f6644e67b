import { hostname } from 'node:os';
import { formatError } from '../../shared/error';
import { escapePropertyValue } from '../../shared/markdown/escape';
import { parseProperties, setProperties, splitNote } from '../../shared/markdown/frontmatter';
import { BASE_FILE, formatBase } from '../../shared/notes/base';
import { NOTE_FORMAT } from '../../shared/notes/controls';
import {
  computeHomeFingerprints,
  extractHomeUserLines,
  formatHome,
  HEARTBEAT_MS,
  type HomeEntry,
  type HomeNoteData,
} from '../../shared/notes/home';
import { formatBody, parseBody, replaceBody } from '../../shared/notes/regions';
import { HOME_NOTE } from '../../shared/paths';
import { HANDLER_PREFIX } from '../agents/provider-configs';
import type { Logger } from '../config/log';
import type { Commit, GraphEvent, Ontology } from '../ontology/ontology';
import { getStatus, listStatusWarnings } from '../ontology/views/status';
import { getNotePath } from '../ontology/views/work-views';
import { createThrottle } from '../process/throttle';
import { createFile, isMounted, readNote } from '../vault/files';
import type { GeneratedNoteWriter } from './storage/generated-note-writer';
import type { NoteProblemRegistry } from './storage/note-problems';
import type { VaultLock } from './vault-lock';

const MIN_WRITE_DELAY_MS = 500;
/** The minimum interval between writes of `Home.md`, because each write triggers a vault sync. */
const MIN_WRITE_INTERVAL_MS = 3000;
const MAX_LISTED = 20;
const MAX_WARNINGS = 200;
const DISPLAYED_TAGS = ['Provider', 'Agent', 'Extension', 'RuleSource', 'Checkup'];
const MAX_FAILURE_AGE_MS = 7 * 86_400_000;

/** Writes `Home.md`: the companion's status, the items that await a decision, and errors. */
export class HomeNote {
  private readonly throttledWrite = createThrottle(() => {
    if (Math.abs(Date.now() - this.writtenAt) < MIN_WRITE_INTERVAL_MS) this.scheduleWrite();
    else this.writeNote(true);
  }, MIN_WRITE_DELAY_MS);
  private lastSignature = '';
  private writtenAt = 0;

  constructor(
    private readonly ontology: Ontology,
    private readonly vault: string,
    private readonly noteWriter: GeneratedNoteWriter,
    private readonly problemRegistry: NoteProblemRegistry,
    private readonly vaultLock: VaultLock,
    private readonly log: Logger,
  ) {}

  scheduleWrite(): void {
    this.throttledWrite.schedule();
  }

  /** Schedules a write if `commit` can change what the note shows. Null is a commit by another process. */
  handleCommit(commit: Commit | null): void {
    const isRelevant = ({ type, tag, name }: GraphEvent): boolean =>
      type === 'entered' ||
      name === 'held' ||
      DISPLAYED_TAGS.includes(tag) ||
      (type === 'created' && tag === 'Proposal');
    if (!commit || commit.events.some(isRelevant)) this.scheduleWrite();
  }

  handleEdit(): void {
    this.vaultLock.checkForTakeover();
    const storeId = String(this.vaultLock.getLockProperties().errand_store);
    const text = readNote(this.vault, HOME_NOTE);
    if (text?.includes(storeId) && /^errand_companion: ["']?running/m.test(text)) return;
    this.lastSignature = '';
    this.scheduleWrite();
  }

  writeNote(isRunning: boolean): void {
    this.close();
    if (!isMounted(this.vault)) return;
    try {
      this.vaultLock.checkForTakeover();
      const generated = formatHome(this.buildHomeData(isRunning));
      // The plugin's pickers list these agents and providers.
      const providers = this.ontology.queryColumns('Provider', ['name']).map(([, name]) => String(name));
      const pickerProperties = {
        errand_agents: this.ontology.listEnabledAgents().map(escapePropertyValue),
        errand_providers: providers.filter((name) => !name.startsWith(HANDLER_PREFIX)).sort(),
      };
      const signature = JSON.stringify([generated, pickerProperties]);
      if (
        !this.vaultLock.isHeld ||
        (signature === this.lastSignature && Math.abs(Date.now() - this.writtenAt) < HEARTBEAT_MS)
      )
        return;
      const currentText = readNote(this.vault, HOME_NOTE);
      const parts = splitNote(currentText ?? '');
      const { before, after, regions } = parseBody(parts.body);
      const lineFingerprints = computeHomeFingerprints(generated);
      const knownFingerprints = `${String(parseProperties(parts.yaml).errand_lines)} ${lineFingerprints}`;
      const userText = [extractHomeUserLines(regions.generated ?? '', knownFingerprints), after]
        .filter(Boolean)
        .join('\n\n');
      const text = setProperties(replaceBody(parts, formatBody({ before, after: userText, regions: { generated } })), {
        errand_kind: 'home',
        errand_format: NOTE_FORMAT,
        errand_companion: isRunning ? 'running' : 'stopped',
        errand_seen: new Date().toISOString(),
        errand_lines: lineFingerprints,
        ...pickerProperties,
        ...this.vaultLock.getLockProperties(),
        'disabled rules': ['all'],
      });
      if (!this.noteWriter.replaceNote(HOME_NOTE, currentText, text))
        return isRunning ? this.scheduleWrite() : undefined;
      // The note embeds the Base file, and both are missing if the whole folder was deleted.
      if (currentText === null) createFile(this.vault, BASE_FILE, formatBase());
      this.lastSignature = signature;
      this.writtenAt = Date.now();
    } catch (error) {
      this.log.warn(`Failed to write ${HOME_NOTE}: ${formatError(error)}`);
    }
  }

  close(): void {
    this.throttledWrite.cancel();
  }

  private buildHomeData(running: boolean): HomeNoteData {
    const { ontology } = this;
    const newestFirst = { descending: true, limit: MAX_LISTED };
    const waiting = [
      ...ontology
        .queryNodes('Conflict', { where: { state: 'open' }, ...newestFirst })
        .map((node) => ({ path: getNotePath(node), text: 'a conflict' })),
      ...ontology.queryNodes('Proposal', { where: { state: 'pending' }, ...newestFirst }).map((node) => ({
        path: getNotePath(node),
        text: `from ${node.get('agent')}`,
      })),
    ];
    const status = getStatus(ontology);
    const attention: HomeEntry[] = [
      ...listStatusWarnings(status)
        .slice(0, MAX_WARNINGS)
        .map((text) => ({ path: null, text })),
      ...ontology
        .queryNodes('WorkItem', { where: { state: 'failed' }, ...newestFirst })
        .filter((node) => ontology.now() - (node.get('finished_at') ?? 0) < MAX_FAILURE_AGE_MS)
        .map((node) => ({ path: getNotePath(node), text: `failed: ${node.get('error')}` })),
      ...this.problemRegistry
        .getEntries()
        .slice(0, MAX_LISTED)
        .map(([path, text]) => ({ path, text })),
    ];
    const waitingCount = status.waiting.conflicts + status.waiting.proposals;
    return { running, host: hostname(), waiting, waitingCount, attention };
  }
}
