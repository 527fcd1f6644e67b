import { ErrandError, formatError } from '../../../shared/error';
import { parseDefinitions } from '../../engine/compiler/parse-definitions';
import { findDefinitionErrors, findSchemaWarnings } from '../../engine/compiler/static-checks';
import type { AnyDefinition, KernelResolver, RuleSourceFile } from '../../engine/model/definitions';
import { RuleError } from '../../engine/model/rule-error';
import { Schema } from '../../engine/model/schema';
import type { Engine } from '../../engine/runtime/engine';
import type { NodeId } from '../../store/node';
import { BUNDLED_SOURCES } from '../bundled';
import { findExtensionKernel } from '../kernels/extension-kernels';
import { getPublicKernel, KERNELS } from '../kernels/kernels';
import { toTypedNode } from '../typed-node';
import {
  getUserSourceIds,
  getUserSources,
  isSourceStored,
  listStoredBuiltInFiles,
  removeSource,
  storeSource,
} from './definition-nodes';
import { checkSchemaCompatibility } from './schema-compatibility';
import { traceAction, type Trace } from './trace';
import type { TransactionRunner } from './transaction-runner';

export type { RuleSourceFile } from '../../engine/model/definitions';

export const MAX_SOURCE_LENGTH = 1_000_000;

let cachedBundledDefinitions: readonly AnyDefinition[] | undefined;

function getBundledDefinitions(): readonly AnyDefinition[] {
  return (cachedBundledDefinitions ??= BUNDLED_SOURCES.flatMap((source) =>
    parseDefinitions(source, (name) => KERNELS.get(name)),
  ));
}

export function createBundledSchema(): Schema {
  return new Schema(getBundledDefinitions());
}

/**
 * Loads and validates rule sources. User sources are stored as nodes, so that every process compiles the same schema.
 */
export class RuleLoader {
  private storeVersion = -1;
  private sourceIds = '';
  /** Errors of stored sources that no longer compile, for example because an extension was removed. */
  private skippedSourceErrors: RuleError[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly ontology: TransactionRunner,
  ) {
    engine.bus.onFailure = ({ action, error }) => {
      const source = engine.findByKey('RuleSource', action.position.file);
      if (source)
        engine.setFields(source.id, {
          problem: `Action "${action.name}" failed and its changes were rolled back. ${formatError(error)}`,
        });
    };
  }

  initializeRules(): void {
    this.refreshSchema();
    const { engine } = this;
    const outdatedSources = BUNDLED_SOURCES.filter((source) => !isSourceStored(engine, source));
    if (outdatedSources.length === 0) return;
    this.runBatch(() => {
      for (const file of listStoredBuiltInFiles(engine))
        if (!BUNDLED_SOURCES.some((source) => source.file === file)) removeSource(engine, file);
      for (const source of outdatedSources) storeSource(engine, source, getBundledDefinitions());
    });
  }

  /** Recompiles the schema if another process has changed the stored sources. */
  refreshSchema(): void {
    const { engine } = this;
    if (this.storeVersion === (this.storeVersion = engine.store.getDataVersion())) return;
    if (this.sourceIds === (this.sourceIds = getUserSourceIds(engine).join())) return;
    this.skippedSourceErrors = [];
    for (let sources = getUserSources(engine); ;) {
      try {
        engine.schema = this.compileSchema(
          sources,
          (name) => getPublicKernel(name) ?? createLateBoundKernel(engine, name),
        );
        return;
      } catch (error) {
        if (!(error instanceof RuleError) || !sources.some(({ file }) => file === error.position.file)) throw error;
        this.skippedSourceErrors.push(error);
        sources = sources.filter(({ file }) => file !== error.position.file);
      }
    }
  }

  /** Returns the stored user rule sources. */
  getUserSources(): RuleSourceFile[] {
    return getUserSources(this.engine);
  }

  /** Atomically adds or replaces `sources` and removes `removedFiles`. */
  loadSources(sources: readonly RuleSourceFile[], removedFiles: readonly string[] = []): void {
    const { engine } = this;
    try {
      this.runBatch(() => {
        const oldSchema = engine.schema;
        const newSchema = this.validateSources(sources, removedFiles);
        engine.schema = newSchema;
        for (const file of removedFiles) removeSource(engine, file);
        for (const source of sources) storeSource(engine, source, newSchema.definitions);
        for (const type of oldSchema.types.values()) {
          if (
            type.isBuiltIn ||
            !newSchema.types.has(type.name) ||
            getTypeSignature(oldSchema, type.name) === getTypeSignature(newSchema, type.name)
          )
            continue;
          for (const id of engine.store.queryIds({ tags: [type.name], conditions: [] })) engine.migrateNode(id, type);
        }
      });
    } finally {
      // After either commit or rollback, force a recompile from the stored sources.
      this.storeVersion = -1;
      this.sourceIds = 'unknown';
      this.refreshSchema();
    }
  }

  /**
   * Returns the errors and warnings of the schema that would result from loading `sources` (by default, the current
   * schema).
   */
  checkSources(sources: readonly RuleSourceFile[] = []): { errors: string[]; warnings: string[] } {
    try {
      const schema = this.validateSources(sources, []);
      const errors = getBundledDefinitions().flatMap((definition) => findDefinitionErrors(definition, schema));
      return { errors: errors.map(formatError), warnings: findSchemaWarnings(schema).map(formatError) };
    } catch (error) {
      if (!(error instanceof ErrandError)) throw error;
      return { errors: [formatError(error)], warnings: [] };
    }
  }

  /** Maps each rule file that failed to compile or run to its error message. */
  getErrorsByFile(): Map<string, string> {
    const sourceNodes = getUserSourceIds(this.engine).map((id) =>
      toTypedNode<'RuleSource'>(this.engine.requireNode(id)),
    );
    return new Map([
      ...sourceNodes.flatMap((node) =>
        node.get('problem') === null ? [] : [[node.get('file') ?? '', node.get('problem') ?? ''] as const],
      ),
      ...this.skippedSourceErrors.map((error) => [error.position.file, error.message] as const),
    ]);
  }

  traceAction(name: string, id: NodeId, isDryRun: boolean): Trace {
    return traceAction(this.engine, this.ontology, name, id, isDryRun);
  }

  private validateSources(sources: readonly RuleSourceFile[], removedFiles: readonly string[]): Schema {
    const oversizedSource = sources.find(({ text }) => text.length > MAX_SOURCE_LENGTH);
    if (oversizedSource)
      throw new ErrandError(
        'too_large',
        `Rule file ${oversizedSource.file} has ${oversizedSource.text.length} characters; the maximum is ${MAX_SOURCE_LENGTH}.`,
        'Split it into smaller files.',
      );
    const replacedFiles = new Set([...removedFiles, ...sources.map(({ file }) => file)]);
    const retainedSources = this.getUserSources().filter(
      ({ file }) =>
        !replacedFiles.has(file) && !this.skippedSourceErrors.some(({ position }) => position.file === file),
    );
    const resolveKernel: KernelResolver = (name) => getPublicKernel(name) ?? findExtensionKernel(this.engine, name);
    // Only the sources being loaded must resolve their kernels now, so that a missing extension does not block other
    // files.
    for (const source of sources.length > 0 || removedFiles.length > 0 ? sources : retainedSources)
      parseDefinitions(source, resolveKernel);
    const schema = this.compileSchema(
      [...retainedSources, ...sources],
      (name) => getPublicKernel(name) ?? createLateBoundKernel(this.engine, name),
    );
    checkSchemaCompatibility(this.engine, schema);
    return schema;
  }

  private compileSchema(sources: readonly RuleSourceFile[], resolveKernel: KernelResolver): Schema {
    const definitions = sources
      .toSorted((a, b) => (a.file < b.file ? -1 : 1))
      .flatMap((source) => parseDefinitions(source, resolveKernel));
    const schema = new Schema([...getBundledDefinitions(), ...definitions]);
    const [error] = definitions.flatMap((definition) => findDefinitionErrors(definition, schema));
    if (error) throw error;
    return schema;
  }

  private runBatch<T>(callback: () => T): T {
    return this.ontology.runTransaction(() => this.engine.bus.runBatch(callback));
  }
}

/**
 * Returns a kernel that resolves its extension on each call, so that rules stay loaded while the extension is
 * unavailable.
 */
function createLateBoundKernel(engine: Engine, name: string): ReturnType<KernelResolver> {
  const initialKernel = findExtensionKernel(engine, name);
  return {
    ...initialKernel,
    run(...args) {
      const kernel = findExtensionKernel(engine, name);
      if (!kernel || (kernel.privileged && !initialKernel?.privileged))
        throw new ErrandError(
          'unknown_name',
          `Kernel "${name}" is unavailable: no loaded extension provides it to these rules.`,
          'Fix the extension, then reload the rules.',
        );
      return kernel.run(...args);
    },
  };
}

function getTypeSignature(schema: Schema, tag: string): string {
  const { fields, mirror } = schema.getType(tag);
  return JSON.stringify([[...fields.values()], mirror?.folder]);
}
