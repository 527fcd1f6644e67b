import type { NodeType, Ontology } from '../ontology';

/** Returns true if the type is user-defined and does not extend a built-in type. */
export function isUserType(ontology: Ontology, { ancestors }: NodeType): boolean {
  return ancestors.every((name) => !ontology.getType(name).isBuiltIn);
}
