import type { ProviderConfig } from '../config/config';

const LOGIN_HINTS: Readonly<Record<string, string>> = {
  claude: 'Run "claude auth login"',
  codex: 'Run "codex login"',
  openclaw: 'Run "openclaw models auth login"',
  opencode: 'Run "opencode auth login"',
  gemini: 'Run "gemini" and select an authentication method',
};

export function getLoginHint({ preset, kind }: ProviderConfig): string {
  return `${LOGIN_HINTS[preset ?? kind] ?? 'Sign in to the agent'} on the computer that runs Errand, or correct its API key.`;
}
