import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { getErrorCode } from '../../shared/error';
import { parseJson } from '../../shared/json';

export type Environment = Readonly<Record<string, string | undefined>>;

const claudeAuthSchema = z
  .object({
    env: z.record(z.string(), z.coerce.string()),
    model: z.string(),
    apiKeyHelper: z.string(),
    awsAuthRefresh: z.string(),
    awsCredentialExport: z.string(),
    gcpAuthRefresh: z.string(),
  })
  .partial();

/**
 * Returns the user's Claude Code settings that authentication can depend on. Restricted mode ignores the user's
 * settings file, including hooks.
 */
export function readClaudeAuthSettings(env: Environment): z.infer<typeof claudeAuthSchema> {
  const configDirectory = env.CLAUDE_CONFIG_DIR ?? join(getHomeDirectory(env), '.claude');
  return claudeAuthSchema.safeParse(parseJson(readFileOrEmpty(join(configDirectory, 'settings.json')))).data ?? {};
}

/**
 * Returns the user's Codex credential store setting as a `-c` override. Codex reads the system keyring only if that
 * setting selects it.
 */
export function readCodexAuthSettings(env: Environment): string[] {
  const config = readFileOrEmpty(join(env.CODEX_HOME ?? join(getHomeDirectory(env), '.codex'), 'config.toml'));
  const credentialStore = /^\s*cli_auth_credentials_store\s*=\s*["'](\w+)["']/m.exec(config)?.[1];
  return credentialStore ? [`cli_auth_credentials_store="${credentialStore}"`] : [];
}

export function getHomeDirectory(env: Environment): string {
  return env.HOME ?? homedir();
}

function readFileOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return '';
    throw error;
  }
}
