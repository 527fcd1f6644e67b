/** Input that exceeds one of these limits is rejected. Each limit is well above normal usage. */
export const LIMITS = {
  noteBytes: 32 * 1024 * 1024,
  /** The largest file that Obsidian Sync's Standard plan transfers. Agent text in a generated note is truncated to fit. */
  generatedNoteBytes: 5_000_000,
  /** Length of a prompt that an agent writes. It is not truncated in the work note, because the user can edit it. */
  agentPromptLength: 500_000,
  frontmatterLength: 256 * 1024,
  yamlNesting: 64,
  yamlAliases: 100,
  commandsPerProposal: 10_000,
  /** Total diff length of one proposal, in characters. Bounds the time to render its note. */
  proposalLength: 8_000_000,
  /** Size of one line of agent output, or of the entire output document of a `blob` provider. */
  lineBytes: 16 * 1024 * 1024,
} as const;
