import type { Action, Field, StateMachine } from '../../engine/model/definitions';
import type { NodeType, Schema } from '../../engine/model/schema';

export interface Manifest {
  supertags: SupertagEntry[];
  machines: MachineEntry[];
  actions: ActionEntry[];
}

interface ManifestEntry {
  name: string;
  doc: string;
  file: string;
  bundled: boolean;
}

export interface SupertagEntry extends ManifestEntry {
  extends: string | null;
  natural_key: string | null;
  mirror: string | null;
  fields: Pick<Field, 'name' | 'type' | 'multi' | 'required' | 'owner' | 'of'>[];
}

export interface MachineEntry extends ManifestEntry {
  for: string;
  initial: string;
  transitions: { from: string; to: string; guarded: boolean }[];
}

export interface ActionEntry extends ManifestEntry {
  on: string[];
}

/** Returns all supertags, state machines and actions of the schema as JSON-serializable data. */
export function buildManifest({ types, machines, actions }: Schema): Manifest {
  return {
    supertags: [...types.values()].map((type) => ({
      ...toManifestEntry(type),
      extends: type.parent,
      natural_key: type.naturalKey,
      mirror: type.mirror?.folder ?? null,
      fields: [...type.fields.values()]
        .filter(({ name }) => !name.startsWith('__'))
        .map(({ name, type: fieldType, multi, required, owner, of }) => ({
          name,
          type: fieldType,
          multi,
          required,
          owner,
          of,
        })),
    })),
    machines: [...machines.values()].map((machine) => ({
      ...toManifestEntry(machine),
      for: machine.tag,
      initial: machine.initial,
      transitions: machine.transitions.map(({ from, to, guard }) => ({ from, to, guarded: guard !== null })),
    })),
    actions: actions.map((action) => ({
      ...toManifestEntry(action),
      on: action.triggers.map(({ type, target, name }) => `${type} ${target} ${name}`.trim()),
    })),
  };
}

function toManifestEntry({ name, doc, position, isBuiltIn }: NodeType | StateMachine | Action): ManifestEntry {
  return { name, doc, file: position.file, bundled: isBuiltIn };
}
