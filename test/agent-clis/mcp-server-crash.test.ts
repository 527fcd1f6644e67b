import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { waitForExit } from '../harness/wait';
import { CLIS, createAgentCliFixture, IS_SLOW_TIER } from './clis';

/** Returns the PID of the MCP server that a run of `fixture` started. */
function findMcpServerPid(fixture) {
  const isServer = (pid) => {
    try {
      const [, , command, flag, launchConfigFile] = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
      return command === 'mcp' && flag === '--ticket' && launchConfigFile.startsWith(fixture.root);
    } catch {
      return false;
    }
  };
  return Number(readdirSync('/proc').find(isServer));
}

test
  .runIf(process.platform === 'linux')
  .each(['claude', 'codex', ...(IS_SLOW_TIER ? ['opencode', 'gemini', 'openclaw'] : [])])(
  '%s does not succeed without tools after its MCP server is killed',
  { timeout: 400_000 },
  async (name) => {
    const cli = CLIS[name];
    const { fixture, model, runWork } = await createAgentCliFixture(cli, { 'A.md': 'quince' });
    const killThenRead = async () => {
      const pid = findMcpServerPid(fixture);
      process.kill(pid, 'SIGKILL');
      await waitForExit(pid);
      return cli.createToolStep('read_note', { path: 'A.md' });
    };
    model.steps = [cli.createToolStep('list_tags', {}), killThenRead, { content: 'Done.' }];
    const work = await runWork('Read A');
    // A CLI may restart the server, in which case the read succeeds.
    if (work.state === 'done') expect(model.requests.at(-1)).toContain('quince');
    else expect(work.error).toContain("Errand's MCP server");
  },
);
