import type { AppPaths } from '../config/app-paths';
import { updateConfig, type Config } from '../config/config';
import type { Ontology } from '../ontology/ontology';

/**
 * Applies `mutateConfig` under the store's write lock, so that concurrent commands do not overwrite each other's
 * changes.
 */
export function updateConfigWithLock(
  ontology: Ontology,
  appPaths: AppPaths,
  mutateConfig: (config: Config) => void,
): Config {
  return ontology.runTransaction(() => updateConfig(appPaths, mutateConfig));
}
