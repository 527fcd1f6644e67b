import { join } from 'node:path';

const platform = `${process.platform}-${process.arch}`;

/** The versions that the contract is tested with. docs/agents.md lists the same. */
export const PINS = {
  claude: { spec: '@anthropic-ai/claude-code@2.1.358', program: `@anthropic-ai/claude-code-${platform}/claude` },
  codex: { spec: '@openai/codex@0.177.4', program: '@openai/codex/bin/codex.js' },
  opencode: { spec: 'opencode-ai@1.19.5', program: `opencode-${platform}/bin/opencode`, isSlow: true },
  gemini: { spec: '@google/gemini-cli@0.72.0', program: '.bin/gemini', isSlow: true },
  openclaw: { spec: 'openclaw@2026.9.6', program: 'openclaw/openclaw.mjs', isSlow: true },
};

export function getInstallDirectory(name) {
  return join(import.meta.dirname, '../../.cache/agent-clis', `${name}-${PINS[name].spec.split('@').at(-1)}`);
}

export function getProgramPath(name) {
  return join(getInstallDirectory(name), 'node_modules', PINS[name].program);
}
