import { parseJson } from '../../../shared/json';
import { LIMITS } from '../../../shared/limits';
import type { RunContext } from '../../agents/run-context';
import { TRUNCATION_MARKER } from '../../process/line-splitter';
import type { ProcessSpec } from '../adapter';
import { createExitFailure, createMalformedResultFailure, parseRunResult, sendRequest } from '../command-protocol';

const MAX_SUMMARY_LENGTH = 100_000;
const RESULT_LINE_PATTERN = /"type"\s*:\s*"result"/;

/** Creates the process specification for a program with line-based output, in which one line may be a JSON result. */
export function createCommandLaunch(runContext: RunContext): ProcessSpec {
  let output = '';
  let parseError: string | null = null;
  return {
    command: runContext.provider.command,
    start: (channel) => sendRequest(runContext, channel),
    handleLine(text, channel) {
      const isResultCandidate = text.trimStart().startsWith('{') && RESULT_LINE_PATTERN.test(text);
      const json = isResultCandidate ? parseJson(text.trim()) : null;
      const isResult = (json as { type?: unknown } | null | undefined)?.type === 'result';
      channel.emitMessage({ stream: 'stdout', kind: isResult ? 'result' : 'text', text });
      if (isResult) channel.reportResult(parseRunResult(json));
      else if (json === undefined)
        parseError = text.endsWith(TRUNCATION_MARKER)
          ? `the result line exceeds ${LIMITS.lineBytes >> 20} MB`
          : 'the result line is not valid JSON';
      else if (output.length <= MAX_SUMMARY_LENGTH) output += `${text.slice(0, MAX_SUMMARY_LENGTH)}\n`;
    },
    handleExit(exit) {
      if (exit.code !== 0) return createExitFailure(exit);
      if (parseError !== null) return createMalformedResultFailure(parseError);
      return {
        summary:
          output.length > MAX_SUMMARY_LENGTH
            ? output.slice(0, MAX_SUMMARY_LENGTH).toWellFormed() + TRUNCATION_MARKER
            : output.trim(),
      };
    },
  };
}
