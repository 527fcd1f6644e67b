/** Builds notes in the companion's formats without running any work. Each function returns texts by path. */
import { NOTE_FORMAT } from '../../../shared/notes/controls';
import { setProperties } from '../../../shared/markdown/frontmatter';
import { parseDiff } from '../../../shared/notes/diff';
import { formatProposal } from '../../../shared/notes/proposal';
import { formatWork } from '../../../shared/notes/work';
import { formatBody } from '../../../shared/notes/regions';
import { formatLocalTime } from '../../../shared/time';

const formatNote = (properties, generated, before = '') =>
  setProperties(formatBody({ before, after: '', regions: { generated } }), properties);

export function createHomeNote(properties = {}) {
  const running = { errand_companion: 'running', errand_seen: new Date().toISOString(), errand_host: 'study-pc' };
  return {
    'Errand/Home.md': formatNote({ errand_kind: 'home', errand_format: NOTE_FORMAT, ...running, ...properties }, ''),
  };
}

export function createWorkNote(
  title,
  { state = 'done', agent = 'librarian', time = Date.now(), text = 'Nothing to change.', ...extraProperties } = {},
) {
  const isFailed = state === 'failed';
  const workData = { state, held: null, error: isFailed ? text : null, proposal: null, transcripts: [] };
  const times = {
    errand_created: formatLocalTime(time),
    errand_started: formatLocalTime(time),
    errand_finished: formatLocalTime(time),
  };
  return {
    [`Errand/Work/${title}.md`]: formatNote(
      { errand_kind: 'work', errand_id: `w-${title}`, state, agent, errand_runs: 1, ...times, ...extraProperties },
      formatWork({ ...workData, conversation: isFailed ? [] : [{ from: 'agent', text }] }),
      `${title}\n`,
    ),
  };
}

export function createProposalNote(
  title,
  { agent = 'librarian', time = Date.now(), diff = '@@ line 1\n- old\n+ new', ...extraProperties } = {},
) {
  const changes = [
    {
      number: 1,
      verb: 'Edit',
      label: 'Edit',
      path: 'Diary.md',
      exists: true,
      diff: parseDiff(diff),
      warnings: [],
      checked: true,
    },
  ];
  const identity = { errand_kind: 'proposal', errand_id: `p-${title}`, errand_title: title, errand_agent: agent };
  return {
    [getProposalPath(title)]: formatNote(
      {
        state: 'pending',
        approve: false,
        reject: false,
        ...identity,
        errand_created: formatLocalTime(time),
        errand_changes: 1,
        ...extraProperties,
      },
      formatProposal({ state: 'pending', summary: title, outcome: null, changes }),
    ),
  };
}

export function getProposalPath(title) {
  return `Errand/Proposals/${title}.md`;
}

/** Returns Home.md and proposals P1, P2, ..., in order of creation, one for each element of `propertySets`. */
export function createPendingProposalNotes(...propertySets) {
  return Object.assign(
    createHomeNote(),
    ...propertySets.map((properties, index) =>
      createProposalNote(`P${index + 1}`, { time: 1e12 + index * 1000, ...properties }),
    ),
  );
}

/** Returns `count` finished work notes of three agents, at one-hour intervals before now. */
export function createWorkHistory(count) {
  const agents = ['librarian', 'editor', 'scout'];
  const notes = Array.from({ length: count }, (_, index) =>
    createWorkNote(`Task ${index + 1}`, {
      agent: agents[index % 3],
      time: Date.now() - index * 3_600_000,
      errand_cost: 0.02,
    }),
  );
  return Object.fromEntries(notes.flatMap(Object.entries));
}
