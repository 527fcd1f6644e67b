import { parseJson } from '../../../shared/json';
import { LIMITS } from '../../../shared/limits';
import type { RunContext } from '../../agents/run-context';
import type { ProcessSpec } from '../adapter';
import { createExitFailure, createMalformedResultFailure, parseRunResult, sendRequest } from '../command-protocol';

/** Creates the process specification for a program that prints one JSON document and may keep running afterwards. */
export function createBlobLaunch(runContext: RunContext): ProcessSpec {
  return {
    command: runContext.provider.command,
    start: (channel) => sendRequest(runContext, channel),
    handleLine: (text, channel) => channel.emitMessage({ stream: 'stdout', kind: 'text', text }),
    parseDocument(text) {
      const json = parseJson(text.trim());
      return typeof json === 'object' && json !== null && ('summary' in json || 'commands' in json)
        ? parseRunResult(json)
        : null;
    },
    handleExit: (exit) =>
      exit.code === 0
        ? createMalformedResultFailure(
            `stdout is not one complete JSON document of at most ${LIMITS.lineBytes >> 20} MB`,
          )
        : createExitFailure(exit),
  };
}
