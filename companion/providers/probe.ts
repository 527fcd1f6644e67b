import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { truncateFirstLine } from '../../shared/paths';
import { getProviderCommand } from '../agents/provider-configs';
import { createMessageRedactor } from '../agents/redact';
import type { ProviderConfig } from '../config/config';
import { readClaudeAuthSettings, type Environment } from './auth-config';
import { findExecutable } from './detect-installed';
import { getLoginHint } from './login-hints';

export interface ProbeResult {
  ok: boolean;
  detail: string;
  fix?: string;
}

const PROBE_TIMEOUT_MS = 30_000;

/**
 * Checks that the program of `provider` starts and is signed in. It sends no model request, so a revoked key is not
 * detected.
 */
export async function probeProvider(name: string, provider: ProviderConfig): Promise<ProbeResult> {
  const env = { ...process.env, ...provider.env };
  const [program = '', ...args] = getProviderCommand(provider);
  const file = findExecutable(program, env.PATH);
  const installHint = `Install it, or specify its absolute path with errand provider add ${name}.`;
  if (file === undefined) return { ok: false, detail: `The program "${program}" was not found.`, fix: installHint };
  // Do not start these: no argument is guaranteed to be free of side effects, and an unknown ACP agent may not support
  // --version.
  if (['command', 'blob'].includes(provider.kind) || (provider.kind === 'acp' && !provider.preset))
    return { ok: true, detail: `${file} is executable. It was not started.` };

  const cwd = mkdtempSync(join(tmpdir(), 'errand-probe-'));
  const runProbeCommand = async (...probeArgs: string[]): Promise<{ ok: boolean; output: string }> => {
    const options = { cwd, env, input: '', reject: false, timeout: PROBE_TIMEOUT_MS } as const;
    const { failed, timedOut, stdout, stderr } = await execa(file, [...args, ...probeArgs], options);
    const output = timedOut ? `timed out after ${PROBE_TIMEOUT_MS / 1000} s` : failed ? stderr || stdout : stdout;
    return { ok: !failed, output: truncateFirstLine(createMessageRedactor(env)(output), 200) };
  };
  try {
    const versionResult = await runProbeCommand('--version');
    if (!versionResult.ok)
      return { ok: false, detail: `${file} failed to start: ${versionResult.output}`, fix: installHint };
    const loginCheckArgs = getLoginCheckArgs(provider, env);
    if (!loginCheckArgs)
      return { ok: true, detail: `${versionResult.output} starts. Authentication is not checked until an agent runs.` };
    return (await runProbeCommand(...loginCheckArgs)).ok
      ? { ok: true, detail: `${versionResult.output} starts and is signed in.` }
      : { ok: false, detail: `${versionResult.output} is not signed in.`, fix: getLoginHint(provider) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/**
 * Returns arguments with which the program exits with code 0 only if it is signed in, or null if it has no such check.
 */
function getLoginCheckArgs({ kind, command, gateway }: ProviderConfig, env: Environment): string[] | null {
  if (kind === 'claude') return readClaudeAuthSettings(env).apiKeyHelper ? null : ['auth', 'status'];
  if (kind === 'openclaw') return gateway ? ['gateway', 'health'] : ['models', 'status', '--check'];
  const hasCustomCredentials = env.CODEX_API_KEY || command.some((argument) => argument.includes('model_provider'));
  return kind === 'codex' && !hasCustomCredentials ? ['login', 'status'] : null;
}
