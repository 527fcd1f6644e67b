import { z } from 'zod';
import { formatPromptWithHistory, type RunContext } from '../agents/run-context';
import { formatZodIssues } from '../config/config';
import type { Envelope } from '../extensions/api';
import { createFailureResult, describeExit, type ExitStatus, type ProcessChannel, type RunResult } from './adapter';
import { formatIsoWithOffset } from './format-time';

/** The JSON object that `command` and `blob` providers read from stdin. */
export type ProviderRequest = Omit<Envelope, 'node'>;

const resultSchema = z.object({ summary: z.string().nullish(), commands: z.array(z.unknown()).nullish() });

export function buildRequest(runContext: RunContext): ProviderRequest {
  const { key, run, attempt, instructions, subject, subjects, appPaths, now, lastSuccess } = runContext;
  const timeFields = {
    now: formatIsoWithOffset(now),
    last_success: lastSuccess === null ? null : formatIsoWithOffset(lastSuccess),
  };
  return {
    key,
    run,
    attempt,
    prompt: formatPromptWithHistory(runContext),
    instructions,
    subject,
    subjects,
    vault: appPaths.vault,
    ...timeFields,
  };
}

export function sendRequest(runContext: RunContext, { stdin }: ProcessChannel): void {
  stdin.end(`${JSON.stringify(buildRequest(runContext))}\n`);
}

export function parseRunResult(result: unknown): RunResult {
  const parsed = resultSchema.safeParse(result);
  if (!parsed.success) return createMalformedResultFailure(formatZodIssues(parsed.error));
  return { summary: parsed.data.summary ?? '', commands: parsed.data.commands ?? [] };
}

export function createMalformedResultFailure(cause: string): RunResult {
  return createFailureResult(
    `The agent's result is malformed: ${cause}. Expected a JSON object with "summary" (string) and "commands" (array).`,
  );
}

/** Exit codes 126 (not executable) and 127 (not found), as used by shells and `env`, are permanent failures. */
export function createExitFailure(exit: ExitStatus): RunResult {
  return createFailureResult(describeExit(exit), exit.code === 126 || exit.code === 127 ? 'permanent' : 'transient');
}
