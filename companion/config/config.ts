import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { ErrandError, formatError } from '../../shared/error';
import { writePrivateFile, type AppPaths } from './app-paths';

export const PROVIDER_KINDS = ['claude', 'codex', 'openclaw', 'acp', 'command', 'blob'] as const;
export const ACP_PRESETS = ['opencode', 'gemini'] as const;
export const PROVIDER_NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

const secondsSchema = z.number().positive().max(2_000_000);

const providerSchema = z.strictObject({
  kind: z.enum(PROVIDER_KINDS),
  command: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  preset: z.enum(ACP_PRESETS).optional(),
  gateway: z.boolean().optional(),
  allow_unconfined: z.boolean().optional(),
  allow_private: z.boolean().optional(),
  concurrency: z.int().positive().optional(),
  timeout_seconds: secondsSchema.optional(),
  idle_timeout_seconds: secondsSchema.optional(),
});

const configSchema = z.strictObject({
  providers: z.record(z.string().regex(PROVIDER_NAME_PATTERN), providerSchema).default({}),
  private: z.array(z.string().min(1)).default([]),
  concurrency: z.int().positive().default(4),
  lease_seconds: secondsSchema.default(60),
  timeout_seconds: secondsSchema.default(3600),
  idle_timeout_seconds: secondsSchema.default(1200),
  notifications: z.boolean().default(true),
});

export type ProviderConfig = z.infer<typeof providerSchema>;
export type Config = z.infer<typeof configSchema>;

/** Reads and validates `configFile`. The result is not cached, so that a running companion uses changes immediately. */
export function readConfig({ configFile }: AppPaths): Config {
  const hint = 'Fix the file, or move it elsewhere to reset to the defaults.';
  let json: unknown;
  try {
    json = existsSync(configFile) ? JSON.parse(new TextDecoder().decode(readFileSync(configFile))) : {};
  } catch (error) {
    throw new ErrandError('bad_config', `Failed to read config file ${configFile}: ${formatError(error)}.`, hint);
  }
  const parsed = configSchema.safeParse(json);
  if (!parsed.success)
    throw new ErrandError('bad_config', `Invalid config file ${configFile}: ${formatZodIssues(parsed.error)}.`, hint);
  return parsed.data;
}

export function updateConfig(appPaths: AppPaths, mutateConfig: (config: Config) => void): Config {
  const config = readConfig(appPaths);
  mutateConfig(config);
  writePrivateFile(appPaths.configFile, `${JSON.stringify(configSchema.parse(config), null, 2)}\n`);
  return config;
}

export function formatZodIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
