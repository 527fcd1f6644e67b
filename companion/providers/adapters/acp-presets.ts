import { z } from 'zod';
import { ErrandError } from '../../../shared/error';
import { parseJson } from '../../../shared/json';
import { getModelName, type RunContext } from '../../agents/run-context';
import { writeRunFile } from '../../agents/working-directory';
import type { ProviderConfig } from '../../config/config';
import { MCP_SERVER_NAME, TOOL_NAMES } from '../../tools/tool-names';
import type { Environment } from '../auth-config';

export interface ToolRestrictions {
  readonly args: readonly string[];
  readonly env?: Environment;
}

/**
 * Tool restrictions by preset. ACP cannot block writes, so each agent's built-in tools are disabled through its own
 * configuration.
 */
export const PRESETS: Readonly<
  Record<NonNullable<ProviderConfig['preset']>, (runContext: RunContext) => ToolRestrictions>
> = {
  opencode(runContext) {
    const rawConfig = { ...process.env, ...runContext.provider.env }.OPENCODE_CONFIG_CONTENT ?? '{}';
    const userConfig = z.looseObject({ agent: z.looseObject({}).optional() }).safeParse(parseJson(rawConfig)).data;
    if (!userConfig)
      throw new ErrandError(
        'bad_provider',
        'The environment variable OPENCODE_CONFIG_CONTENT must contain a JSON object.',
      );
    const webPermissions = runContext.agent.get('web') ? { webfetch: 'allow', websearch: 'allow' } : {};
    // Agent-level permissions are evaluated after the user's global permissions, and the last match wins.
    const errandAgent = {
      mode: 'primary',
      permission: { '*': 'deny', [`${MCP_SERVER_NAME}_*`]: 'allow', ...webPermissions },
    };
    const config = {
      ...userConfig,
      model: getModelName(runContext) ?? userConfig.model,
      share: 'disabled',
      default_agent: 'errand',
      agent: { ...userConfig.agent, errand: errandAgent, title: { disable: true } },
    };
    const disabledFeatures = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'LSP_DOWNLOAD', 'AUTOUPDATE'];
    return {
      args: ['acp'],
      env: {
        ...Object.fromEntries(disabledFeatures.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        // opencode expands {env:NAME} and {file:PATH} in this value. The model name is validated to contain no braces.
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      },
    };
  },

  gemini(runContext) {
    const formatRule = (matchClause: string, decision: string, priority: number): string =>
      `[[rule]]\n${matchClause}\ndecision = "${decision}"\npriority = ${priority}\n`;
    const rules = [
      formatRule('toolName = "*"', 'deny', 998),
      // Match on `toolName`: under ACP, a rule with `mcpName` lists the tools to the model but denies their calls.
      formatRule(
        `toolName = ${JSON.stringify(TOOL_NAMES.map((name) => `mcp_${MCP_SERVER_NAME}_${name}`))}`,
        'allow',
        999,
      ),
      runContext.agent.get('web') ? formatRule('toolName = ["google_web_search", "web_fetch"]', 'allow', 999) : '',
    ];
    const policyFile = writeRunFile(runContext, 'policy.toml', rules.join('\n'));
    const model = getModelName(runContext);
    return {
      // Pass both flags: Gemini CLI ignores --admin-policy on a machine that has a system policy.
      args: [
        ...[
          '--acp',
          '--skip-trust',
          `--policy=${policyFile}`,
          `--admin-policy=${policyFile}`,
          '--approval-mode=default',
        ],
        ...[
          `--allowed-mcp-server-names=${MCP_SERVER_NAME}`,
          '--extensions=none',
          ...(model ? [`--model=${model}`] : []),
        ],
      ],
    };
  },
};
