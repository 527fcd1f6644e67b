import type { RuleRuntime } from '../../engine/model/definitions';

/** Returns the sorted names of the agents that work can be assigned to. */
export function listEnabledAgents({ store, schema }: RuleRuntime): string[] {
  return store
    .queryColumns(schema.buildNodeQuery('Agent', {}), ['name', 'handler', 'enabled'])
    .flatMap(([, name, isHandler, enabled]) => (isHandler || enabled === 0 ? [] : String(name)))
    .sort();
}
