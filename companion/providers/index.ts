import { ErrandError } from '../../shared/error';
import type { Adapter } from './adapter';

/** Adapters are imported on first use, so that an idle companion loads no protocol library. */
const ADAPTER_LOADERS: Readonly<Record<string, () => Promise<Adapter>>> = {
  claude: async () => (await import('./adapters/claude')).createClaudeLaunch,
  codex: async () => (await import('./adapters/codex')).createCodexLaunch,
  openclaw: async () => (await import('./adapters/openclaw')).createOpenclawLaunch,
  acp: async () => (await import('./adapters/acp')).createAcpLaunch,
  command: async () => (await import('./adapters/command')).createCommandLaunch,
  blob: async () => (await import('./adapters/blob')).createBlobLaunch,
};

export function loadAdapter(kind: string): Promise<Adapter> {
  const importAdapter = ADAPTER_LOADERS[kind];
  if (!importAdapter)
    throw new ErrandError(
      'unknown_kind',
      `Unknown provider kind "${kind}". Expected one of: ${Object.keys(ADAPTER_LOADERS).join(', ')}.`,
    );
  return importAdapter();
}
