import { ErrandError } from '../../../shared/error';
import { formatCount } from '../../../shared/pluralize';
import { getStates } from '../../engine/compiler/static-checks';
import type { Query } from '../../engine/model/definitions';
import type { NodeType, Schema } from '../../engine/model/schema';
import type { Engine } from '../../engine/runtime/engine';

/** Throws `migration_refused` if `newSchema` is incompatible with stored nodes. Additive changes always pass. */
export function checkSchemaCompatibility({ store, schema: oldSchema }: Engine, newSchema: Schema): void {
  const breakingChanges: string[] = [];
  for (const type of oldSchema.types.values()) {
    if (type.isBuiltIn) continue;
    const checkChange = (description: string, where: Query['where'] = {}): void => {
      const count = store.countNodes({ ...oldSchema.buildNodeQuery(type.name, { where }), tags: [type.name] });
      if (count > 0) breakingChanges.push(`${description} would invalidate ${formatCount(count, `${type.name} node`)}`);
    };
    const newType = newSchema.types.get(type.name);
    if (newType) compareTypes(type, newType, checkChange);
    else checkChange(`removing supertag "${type.name}"`);
  }
  if (breakingChanges.length > 0) {
    throw new ErrandError(
      'migration_refused',
      `Incompatible schema change rejected: ${breakingChanges.join('; ')}.`,
      'Revert the change, or first clear the values or remove the nodes with errand node.',
    );
  }
}

function compareTypes(
  oldType: NodeType,
  newType: NodeType,
  checkChange: (description: string, where?: Query['where']) => void,
): void {
  if (
    oldType.naturalKey !== newType.naturalKey ||
    (oldType.naturalKey !== null && oldType.keyScope !== newType.keyScope)
  )
    checkChange(`changing the natural key of "${oldType.name}"`);
  for (const field of oldType.fields.values()) {
    if (field.name.startsWith('__')) continue;
    const newField = newType.fields.get(field.name);
    const isSetFilter = { [field.name]: {} };
    if (!newField) checkChange(`removing field "${field.name}"`, isSetFilter);
    else if (
      newField.type !== field.type ||
      newField.multi !== field.multi ||
      (newField.of !== null && newField.of !== field.of)
    )
      checkChange(`changing the type of field "${field.name}"`, isSetFilter);
  }
  for (const machine of oldType.machines) {
    const newMachine = newType.machines.find(({ name }) => name === machine.name);
    for (const state of getStates(machine)) {
      if (!newMachine || !getStates(newMachine).has(state))
        checkChange(`removing state "${state}" of state machine "${machine.name}"`, { [machine.field.name]: state });
    }
  }
}
