import { isAbsolute } from 'node:path';
import type { AnyDefinition, RuleSourceFile } from '../../engine/model/definitions';
import type { Engine } from '../../engine/runtime/engine';
import type { NodeId } from '../../store/node';
import { toTypedNode } from '../typed-node';

const DEFINITION_TAGS = {
  supertag: 'SupertagDefinition',
  machine: 'MachineDefinition',
  action: 'ActionDefinition',
} as const;

export function isSourceStored(engine: Engine, { file, text }: RuleSourceFile): boolean {
  return toTypedNode<'RuleSource'>(engine.findByKey('RuleSource', file))?.get('text') === text;
}

/** Replaces the nodes of a source file. The RuleSource node gets a new id, which makes other processes reload. */
export function storeSource(
  engine: Engine,
  { file, text, origin: sourceOrigin }: RuleSourceFile,
  definitions: readonly AnyDefinition[],
): void {
  removeSource(engine, file);
  const sourceId = engine.createNode('RuleSource', { file, text, trusted: sourceOrigin === 'bundled' }).id;
  for (const { kind, name, source, position } of definitions)
    if (position.file === file) engine.createNode(DEFINITION_TAGS[kind], { name, source, origin: sourceId });
}

export function removeSource(engine: Engine, file: string): void {
  const source = engine.findByKey('RuleSource', file);
  if (!source) return;
  for (const id of engine.store.queryIds(engine.schema.buildNodeQuery('Definition', { where: { origin: source.id } })))
    engine.removeNode(id);
  engine.removeNode(source.id);
}

export function listStoredBuiltInFiles({ store, schema }: Engine): string[] {
  return store
    .queryColumns(schema.buildNodeQuery('RuleSource', { where: { trusted: true } }), ['file'])
    .map(([, file]) => String(file));
}

export function getUserSourceIds(engine: Engine): NodeId[] {
  return engine.store.queryIds(engine.schema.buildNodeQuery('RuleSource', { where: { trusted: false } }));
}

export function getUserSources(engine: Engine): RuleSourceFile[] {
  return getUserSourceIds(engine).map((id) => {
    const node = toTypedNode<'RuleSource'>(engine.requireNode(id));
    const file = node.get('file') ?? '';
    return { file, text: node.get('text') ?? '', origin: isAbsolute(file) ? 'local' : 'vault' };
  });
}
