// Generated from the .scm files in this directory by `npm run generate:types`. Do not edit.
import type { NodeId } from '../../store/node';

export interface BuiltInFields {
  RuleSource: {
    file: string;
    text: string | null;
    trusted: boolean | null;
    problem: string | null;
  };
  Definition: {
    name: string;
    origin: NodeId<'RuleSource'>;
    source: string | null;
  };
  SupertagDefinition: {
    name: string;
    origin: NodeId<'RuleSource'>;
    source: string | null;
  };
  MachineDefinition: {
    name: string;
    origin: NodeId<'RuleSource'>;
    source: string | null;
  };
  ActionDefinition: {
    name: string;
    origin: NodeId<'RuleSource'>;
    source: string | null;
  };
  Note: {
    path: string;
    kind: string;
    errand_id: string | null;
    name: string | null;
    aliases: readonly string[] | null;
    tags: readonly string[] | null;
    privacy_tags: readonly string[] | null;
    former_paths: readonly string[] | null;
    former_referrer_paths: readonly string[] | null;
    former_referrer_tags: readonly string[] | null;
    checkpoint: number | null;
    links: readonly string[] | null;
    link_names: readonly string[] | null;
    embeds: readonly string[] | null;
    embed_names: readonly string[] | null;
    queries: boolean | null;
    modified: number | null;
    stamp: string | null;
    inode: string | null;
    former_inode: string | null;
    hash: string | null;
    line_hashes: readonly string[] | null;
    original: NodeId<'Note'> | null;
    deleted_at: number | null;
    missing: boolean | null;
  };
  MirrorWrite: {
    path_hash: string;
    hash: string | null;
    source_hash: string | null;
  };
  Revision: {
    of: NodeId;
    number: number;
    shown_state: string | null;
    values: string | null;
    texts: string | null;
    edited_at: number | null;
    signature: string | null;
    generated: string | null;
    checkbox_offsets: string | null;
    offered: readonly string[] | null;
    spent: readonly string[] | null;
  };
  Companion: {
    name: string;
    store_id: string | null;
    process: string | null;
    service_process: string | null;
    term: number | null;
    started_at: number | null;
  };
  WorkItem: {
    key: string | null;
    handler: string;
    kind: string | null;
    cause: NodeId | null;
    depth: number | null;
    agent: string | null;
    subject: NodeId | null;
    subjects: readonly NodeId[] | null;
    prompt: string | null;
    prompt_edited: boolean | null;
    run: boolean | null;
    cancel: boolean | null;
    retry: boolean | null;
    reply: string | null;
    origin: string | null;
    priority: number | null;
    available_at: number | null;
    due: number | null;
    lane: string | null;
    rank: string | null;
    attempts: number | null;
    earlier_attempts: number | null;
    max_attempts: number | null;
    owner: string | null;
    lease_until: number | null;
    held: string | null;
    over_budget: NodeId<'Agent'> | null;
    unanswered: boolean | null;
    settled: boolean | null;
    summary: string | null;
    error: string | null;
    proposal: NodeId<'Proposal'> | null;
    created_at: number | null;
    started_at: number | null;
    finished_at: number | null;
  };
  Reply: {
    work: NodeId<'WorkItem'>;
    text: string;
  };
  Provider: {
    name: string;
    kind: string | null;
    concurrency: number | null;
    paused: string | null;
    due: number | null;
  };
  Agent: {
    key: string;
    name: string;
    path: string | null;
    provider: string;
    instructions: string | null;
    model: string | null;
    read: readonly string[] | null;
    write: readonly string[] | null;
    web: boolean | null;
    context: readonly string[] | null;
    timeout: number | null;
    max_attempts: number | null;
    handler: boolean | null;
    enabled: boolean | null;
    schedule: string | null;
    due: number | null;
    watch: readonly string[] | null;
    settle: number | null;
    watching_since: number | null;
    auto_approve: readonly string[] | null;
    max_runs_per_day: number | null;
    max_tokens_per_day: number | null;
    max_cost_per_day: number | null;
    scheduled_work: NodeId<'WorkItem'> | null;
    watch_work: NodeId<'WorkItem'> | null;
    last_success: number | null;
  };
  Extension: {
    file: string;
    stamp: string | null;
    kernels: string | null;
    handlers: readonly string[] | null;
    providers: readonly string[] | null;
    problem: string | null;
  };
  AgentRun: {
    key: string;
    work: NodeId<'WorkItem'>;
    agent: string | null;
    provider: string | null;
    attempt: number | null;
    process: string | null;
    session: string | null;
    grant: string | null;
    private_access: boolean | null;
    connected: boolean | null;
    staged: string | null;
    summary: string | null;
    exact_summary: string | null;
    error: string | null;
    tokens: number | null;
    cost: number | null;
    messages: number | null;
    started_at: number | null;
    finished_at: number | null;
    transcribed: number | null;
    transcript_ended: boolean | null;
    transcript_parts: readonly string[] | null;
  };
  AgentMessage: {
    run: NodeId<'AgentRun'>;
    seq: number | null;
    stream: string;
    kind: string;
    text: string | null;
  };
  Proposal: {
    key: string;
    title: string | null;
    agent: string | null;
    work: NodeId<'WorkItem'> | null;
    run: NodeId<'AgentRun'> | null;
    summary: string | null;
    hash: string;
    approve: boolean | null;
    reject: boolean | null;
    undo: boolean | null;
    feedback: string | null;
    skipped: readonly number[] | null;
    rule: NodeId<'BusinessRule'> | null;
    answered: string | null;
    undoing: boolean | null;
    verifying: boolean | null;
    outcome: string | null;
    renames: number | null;
    settled: boolean | null;
    due: number | null;
    created_at: number | null;
  };
  Change: {
    proposal: NodeId<'Proposal'>;
    number: number;
    op: string;
    path: string | null;
    note: NodeId<'Note'> | null;
    step: string;
    diff: string | null;
    line: number | null;
    active: boolean | null;
    warnings: readonly string[] | null;
  };
  Approval: {
    proposal: NodeId<'Proposal'>;
    hash: string;
    changes: readonly NodeId<'Change'>[] | null;
    by: string | null;
    route: string | null;
    rule: NodeId<'BusinessRule'> | null;
    at: number | null;
  };
  Write: {
    work: NodeId<'WorkItem'>;
    proposal: NodeId<'Proposal'>;
    undo: boolean;
    concluded: boolean | null;
    written_at: number | null;
    unverified: boolean | null;
    overwritten: boolean | null;
    rollback_failed: boolean | null;
    path: string;
    from: string | null;
    note: NodeId<'Note'> | null;
    reverses: NodeId<'Write'> | null;
    before: string | null;
    after: string | null;
    folders: readonly string[] | null;
  };
  Conflict: {
    key: string;
    kind: string;
    title: string | null;
    proposal: NodeId<'Proposal'> | null;
    misfits: readonly number[] | null;
    sides: string | null;
    keep_mine: boolean | null;
    take_theirs: boolean | null;
    choice: string | null;
    created_at: number | null;
  };
  Sighting: {
    key: string;
    agent: NodeId<'Agent'> | null;
    note: NodeId<'Note'> | null;
    hash: string | null;
    handled: readonly string[] | null;
    due: number | null;
    ready_for: NodeId<'Agent'> | null;
  };
  Spend: {
    key: string;
    day: string | null;
    agent: string | null;
    runs: number | null;
    unasked_runs: number | null;
    tokens: number | null;
    cost: number | null;
  };
  BusinessRule: {
    name: string;
    agent: NodeId<'Agent'> | null;
    globs: readonly string[] | null;
  };
  Assertion: {
    node: NodeId | null;
    field: string;
    value: string;
    previous: string | null;
    evidence: string | null;
    run: NodeId<'AgentRun'> | null;
    proposal: NodeId<'Proposal'> | null;
    change: NodeId<'Change'> | null;
    contradicts_owner: boolean | null;
    sides: string | null;
    conflict: NodeId<'Conflict'> | null;
  };
  SetUp: {
    step: string;
  };
  Rewrite: {
    path: string;
    before: string | null;
  };
  Checkup: {
    place: string;
    findings: string | null;
    at: number | null;
  };
}

export interface BuiltInStates {
  WorkItem: 'draft' | 'queued' | 'running' | 'done' | 'failed' | 'cancelled';
  AgentRun: 'running' | 'succeeded' | 'failed' | 'cancelled' | 'interrupted';
  Proposal: 'pending' | 'approved' | 'rejected' | 'applied' | 'conflicted' | 'undone' | 'superseded';
  Conflict: 'open' | 'resolved';
  Assertion: 'made' | 'accepted' | 'disputed' | 'dismissed' | 'retracted';
}

export type BuiltInAction =
  | 'claim-work'
  | 'complete-work'
  | 'release-work'
  | 'fail'
  | 'resume-provider'
  | 'finish-run'
  | 'withdraw-proposal'
  | 'report-applied'
  | 'report-apply-conflict'
  | 'report-undone'
  | 'report-overwritten'
  | 'report-overwrite-resolved'
  | 'record-note-change'
  | 'hold-over-budget'
  | 'recheck-held-work'
  | 'approve-by-rule'
  | 'retract-assertion'
  | 'hold-restored-work'
  | 'restart-watch';
