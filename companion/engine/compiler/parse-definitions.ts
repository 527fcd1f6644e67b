import { STATE_PREFIX } from '../../store/node';
import {
  BODY,
  createSystemField,
  FIELD_OWNERS,
  FIELD_TYPES,
  type Action,
  type AnyDefinition,
  type Expression,
  type Field,
  type KernelResolver,
  type MirrorConfig,
  type RuleSourceFile,
  type StateMachine,
  type Supertag,
  type SymbolReference,
  type Trigger,
} from '../model/definitions';
import { RuleError } from '../model/rule-error';
import { Clause, requireString } from './clause';
import { compileExpression, compileSequence, type CompileContext } from './compile';
import { parseSource } from './parser';

type CommonProperties = Pick<AnyDefinition, 'name' | 'position' | 'source' | 'isBuiltIn' | 'references'>;

const TRIGGERS: Record<string, Trigger['type']> = {
  created: 'created',
  'field-changed': 'changed',
  entered: 'entered',
  due: 'due',
  manual: 'manual',
};

export function parseDefinitions(
  { text, file, origin }: RuleSourceFile,
  resolveKernel: KernelResolver,
): AnyDefinition[] {
  return parseSource(text, file).map((form) => {
    const clause = new Clause(form);
    const parseDefinition = PARSERS.get(clause.name);
    if (!parseDefinition)
      throw new RuleError(
        form.position,
        `Unknown definition (${clause.name} ...). Expected supertag, machine or action.`,
      );
    const references: SymbolReference[] = [];
    const source = (form.kind === 'list' && form.source) || '';
    const common = {
      name: clause.getString(),
      position: form.position,
      source,
      isBuiltIn: origin === 'bundled',
      references,
    };
    return parseDefinition(clause, common, {
      resolveKernel,
      origin,
      references,
      isReactive: true,
      allowsWrites: false,
      locals: [],
    });
  });
}

const PARSERS = new Map<string, (clause: Clause, common: CommonProperties, context: CompileContext) => AnyDefinition>([
  ['supertag', parseSupertag],
  ['machine', parseMachine],
  ['action', parseAction],
]);

function parseSupertag(clause: Clause, common: CommonProperties, context: CompileContext): Supertag {
  const clauses = clause.parseSubclauses(1, ['doc', 'extends', 'natural-key', 'mirror', 'field']);
  const fields = new Map<string, Field>();
  for (const field of clauses.getAll('field')) {
    if (fields.has(field.getString()))
      throw new RuleError(field.position, `Duplicate field "${field.getString()}" in supertag "${common.name}".`);
    fields.set(field.getString(), parseField(field, common.isBuiltIn));
  }
  return {
    ...common,
    kind: 'supertag',
    doc: clauses.getOptional('doc')?.getString() ?? '',
    parent: clauses.getOptional('extends')?.getString() ?? null,
    naturalKey: clauses.getOptional('natural-key')?.getString() ?? null,
    mirror: parseMirrorConfig(clauses.getOptional('mirror'), context),
    fields,
  };
}

function parseMirrorConfig(clause: Clause | undefined, context: CompileContext): MirrorConfig | null {
  if (!clause) return null;
  const options = clause.parseSubclauses(1, context.origin === 'bundled' ? ['codec', 'when'] : ['when']);
  return {
    folder: clause.getString(),
    codec: options.getOptional('codec')?.getString() ?? null,
    when: parseGuard(options.getOptional('when'), context),
  };
}

/**
 * By default, built-in fields are read-only for user rules and not mirrored; user-defined fields are writable and
 * mirrored.
 */
function parseField(clause: Clause, isBuiltIn: boolean): Field {
  const name = clause.getString();
  if (!name || name.startsWith('__') || name === 'state')
    throw new RuleError(
      clause.position,
      `Invalid field name "${name}": it must not be empty, equal "state" or start with __.`,
    );
  const clauses = clause.parseSubclauses(1, [
    'type',
    'required',
    'multi',
    'owner',
    'index',
    'default',
    'of',
    'mirror',
    'open',
  ]);
  const type = clauses.getRequired('type').getChoice(FIELD_TYPES);
  const indexed = clauses.getFlag('index');
  const defaultValue = clauses.getOptional('default')?.getLiteral() ?? null;
  if (
    defaultValue !== null &&
    (type === 'ref' ||
      typeof defaultValue !==
        (type === 'bool' ? 'boolean' : type === 'number' || type === 'date' ? 'number' : 'string'))
  )
    throw new RuleError(
      clause.position,
      `Default value ${JSON.stringify(defaultValue)} of field "${name}" is invalid for type ${type}.`,
    );
  if (indexed && (type === 'longtext' || type === 'blob'))
    throw new RuleError(clause.position, `Field "${name}" has type ${type}, which cannot be indexed.`);
  const mirror = clauses.getOptional('mirror')?.getLiteral() ?? !isBuiltIn;
  return createSystemField(name, type, {
    indexed,
    multi: clauses.getFlag('multi'),
    required: clauses.getFlag('required'),
    owner: clauses.getOptional('owner')?.getChoice(FIELD_OWNERS) ?? (isBuiltIn ? 'system' : 'anyone'),
    isRuleWritable: !isBuiltIn || clauses.getFlag('open'),
    defaultValue,
    of: clauses.getOptional('of')?.getString() ?? null,
    mirror: typeof mirror === 'string' ? mirror : mirror ? name : null,
  });
}

function parseMachine(clause: Clause, common: CommonProperties, context: CompileContext): StateMachine {
  const clauses = clause.parseSubclauses(1, ['doc', 'for', 'initial', 'transition']);
  const transitions = clauses.getAll('transition').flatMap((transition) => {
    const from = transition.getArgument(0);
    const guard = parseGuard(transition.parseSubclauses(2, ['guard']).getOptional('guard'), context);
    return (from.kind === 'list' ? from.items : [from]).map((state) => ({
      from: requireString(state, 'transition'),
      to: transition.getString(1),
      guard,
    }));
  });
  return {
    ...common,
    kind: 'machine',
    doc: clauses.getOptional('doc')?.getString() ?? '',
    tag: clauses.getRequired('for').getString(),
    initial: clauses.getRequired('initial').getString(),
    field: createSystemField(STATE_PREFIX + common.name, 'text', { indexed: true, mirror: BODY }),
    transitions,
  };
}

function parseAction(clause: Clause, common: CommonProperties, context: CompileContext): Action {
  const clauses = clause.parseSubclauses(1, ['doc', 'on', 'guard', 'effect']);
  const triggers = clauses.getAll('on').map(parseTrigger);
  if (triggers.length === 0)
    throw new RuleError(clause.position, '(action ...) is missing the required clause (on ...).');
  const isReactive = triggers.some(({ type }) => type !== 'manual');
  let compiledCode: Pick<Action, 'guard' | 'effect'> | undefined;
  const compileOnce = (): NonNullable<typeof compiledCode> =>
    (compiledCode ??= {
      guard: parseGuard(clauses.getOptional('guard'), { ...context, isReactive }),
      effect: compileSequence(clauses.getRequired('effect').args, { ...context, isReactive, allowsWrites: true }),
    });
  // User actions compile eagerly, so that errors are reported at load time. Built-in actions compile on first use,
  // because most commands never run them.
  if (!common.isBuiltIn) compileOnce();
  return {
    ...common,
    kind: 'action',
    doc: clauses.getOptional('doc')?.getString() ?? '',
    triggers,
    get guard() {
      return compileOnce().guard;
    },
    get effect() {
      return compileOnce().effect;
    },
    get references() {
      compileOnce();
      return common.references;
    },
  };
}

function parseTrigger(clause: Clause): Trigger {
  const head = clause.getArgument(0);
  const type = head.kind === 'symbol' && Object.hasOwn(TRIGGERS, head.name) ? TRIGGERS[head.name] : undefined;
  if (!type)
    throw new RuleError(
      head.position,
      `Unknown trigger in (on ...). Expected one of: ${Object.keys(TRIGGERS).join(', ')}.`,
    );
  return {
    type,
    target: clause.getString(1),
    name: type === 'changed' || type === 'entered' ? clause.getString(2) : '',
  };
}

function parseGuard(clause: Clause | undefined, context: CompileContext): Expression | null {
  if (!clause) return null;
  if (clause.args.length > 1)
    throw new RuleError(
      clause.position,
      `(${clause.name} ...) expects 1 argument; got ${clause.args.length}. Combine conditions with (and ...).`,
    );
  return compileExpression(clause.getArgument(0), context);
}
