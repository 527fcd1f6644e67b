import { watch } from 'node:fs';
import debounce from 'debounce';
import PQueue from 'p-queue';
import { formatError } from '../../shared/error';
import type { AppPaths } from '../config/app-paths';
import type { Logger } from '../config/log';
import { ensureExtensionsDirectory } from '../extensions/discover';

const DEBOUNCE_MS = 40;

/**
 * Calls `reload` after the config or an extension changes. Calls are debounced and serialized. Returns a function that
 * stops watching.
 */
export function watchConfig(appPaths: AppPaths, logger: Logger, reload: () => Promise<void>): () => Promise<void> {
  const reloadQueue = new PQueue({ concurrency: 1 });
  const handleChange = debounce(
    () => void reloadQueue.add(reload).catch((error: unknown) => logger.warn(formatError(error))),
    DEBOUNCE_MS,
  );
  // Watch the directories instead of the files, because an editor may replace a file when saving.
  const watchers = [appPaths.configDir, ensureExtensionsDirectory(appPaths)].map((directory) =>
    watch(directory, handleChange).on('error', (error) => logger.warn(formatError(error))),
  );
  return () => {
    for (const watcher of watchers) watcher.close();
    handleChange.clear();
    return reloadQueue.onIdle();
  };
}
