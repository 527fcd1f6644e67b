import { formatCount } from '../../../shared/pluralize';
import { toList, type Value } from '../../store/node';
import type { Expression, KernelResolver, RuleOrigin, Scope, SymbolReference } from '../model/definitions';
import { RuleError } from '../model/rule-error';
import { isTruthy } from '../model/values';
import { Clause } from './clause';
import type { SyntaxNode } from './parser';
import { PRIMITIVES, requireCurrentNode } from './primitives';

/** The compile-time environment: what the compiled code may reference and do. */
export interface CompileContext {
  readonly resolveKernel: KernelResolver;
  readonly origin: RuleOrigin;
  /** Accumulates the literal names that the code references. */
  readonly references: SymbolReference[];
  readonly isReactive: boolean;
  /** False while compiling a guard. */
  readonly allowsWrites: boolean;
  readonly locals: readonly string[];
}

export function compileExpression(form: SyntaxNode, context: CompileContext): Expression {
  if (form.kind === 'literal') return () => form.value;
  if (form.kind === 'symbol') {
    const { name } = form;
    if (context.locals.includes(name)) return (scope) => scope.locals[name] ?? null;
    if (name === 'self') return (scope) => scope.self;
    if (name === 'it') return (scope) => scope.it;
    if (name === 'nil') return () => null;
    throw new RuleError(form.position, `Unknown symbol ${name}. String literals require double quotes.`);
  }

  const clause = new Clause(form);
  if (clause.name.endsWith('!') && !context.allowsWrites)
    throw new RuleError(form.position, `A guard is read-only and cannot call (${clause.name} ...).`);
  const [name, value] = clause.args.map((arg) => (arg.kind === 'literal' ? arg.value : undefined));
  if (typeof name === 'string')
    context.references.push({ operator: clause.name, name, value, position: form.position });
  const compileSpecialForm = SPECIAL_FORMS.get(clause.name);
  if (compileSpecialForm) return compileSpecialForm(clause, context);

  const primitive = PRIMITIVES.get(clause.name);
  if (!primitive) throw new RuleError(form.position, `Unknown function ${clause.name}.`);
  const [minArgs, maxArgs] = primitive.arity;
  if (clause.args.length < minArgs || clause.args.length > maxArgs) {
    throw new RuleError(
      form.position,
      `(${clause.name} ...) expects ${minArgs === maxArgs ? '' : 'at least '}${formatCount(minArgs, 'argument')}; got ${clause.args.length}.`,
    );
  }
  const args = clause.args.map((arg) => compileExpression(arg, context));
  const requiresAuthorization = context.origin !== 'bundled' && clause.name.endsWith('!');
  return (scope) => {
    const values = args.map((arg) => arg(scope));
    if (requiresAuthorization) primitive.authorizeCall?.(scope, values, form.position);
    return primitive.run(scope, values, form.position);
  };
}

/** Compiles `forms` as a sequence that evaluates to the value of the last form. */
export function compileSequence(forms: readonly SyntaxNode[], context: CompileContext): Expression {
  const steps = forms.map((form) => compileExpression(form, context));
  return (scope) => {
    let value: Value = null;
    scope.engine.countSteps(steps.length);
    for (const step of steps) value = step(scope);
    return value;
  };
}

/** Compiles `(name value)` pairs, as in `(create! "Book" (title "Emma"))`. */
function compilePairs(forms: readonly SyntaxNode[], context: CompileContext): (scope: Scope) => Record<string, Value> {
  const pairs = forms
    .map((form) => new Clause(form))
    .map((pair) => [pair.name, compileExpression(pair.getArgument(0), context)] as const);
  return (scope) => Object.fromEntries(pairs.map(([name, value]) => [name, value(scope)]));
}

/**
 * Returns a compiler for `(NAME head body...)`. `evaluateForm` determines whether and how often `body` is evaluated.
 */
function createBlockCompiler(evaluateForm: (head: Value, body: Expression, scope: Scope) => Value) {
  return (clause: Clause, context: CompileContext): Expression => {
    const head = compileExpression(clause.getArgument(0), context);
    const body = compileSequence(clause.args.slice(1), context);
    return (scope) => evaluateForm(head(scope), body, scope);
  };
}

function createShortCircuitCompiler(stopOn: boolean) {
  return (clause: Clause, context: CompileContext): Expression => {
    const tests = clause.args.map((arg) => compileExpression(arg, context));
    return (scope) => {
      let value: Value = !stopOn;
      for (const test of tests) if (isTruthy((value = test(scope))) === stopOn) break;
      return value;
    };
  };
}

/** Returns a compiler for `(NAME "Supertag" (name value)...)`. */
function createPairsCompiler(evaluateForm: (name: string, pairs: Record<string, Value>, scope: Scope) => Value) {
  return (clause: Clause, context: CompileContext): Expression => {
    const name = clause.getString();
    const evaluatePairs = compilePairs(clause.args.slice(1), context);
    for (const pair of clause.args.slice(1))
      context.references.push({ operator: 'pair', name: new Clause(pair).name, value: name, position: pair.position });
    return (scope) => evaluateForm(name, evaluatePairs(scope), scope);
  };
}

const ENQUEUE_CLAUSES = ['agent', 'prompt', 'subject', 'key', 'priority', 'available_at', 'max_attempts'];

const SPECIAL_FORMS = new Map<string, (clause: Clause, context: CompileContext) => Expression>(
  Object.entries({
    and: createShortCircuitCompiler(false),
    or: createShortCircuitCompiler(true),
    when: createBlockCompiler((test, body, scope) => (isTruthy(test) ? body(scope) : null)),
    unless: createBlockCompiler((test, body, scope) => (isTruthy(test) ? null : body(scope))),
    with: createBlockCompiler((it, body, scope) => (isTruthy(it) ? body({ ...scope, it }) : null)),
    'for-each': createBlockCompiler((items, body, scope) => {
      for (const it of toList(items)) {
        scope.engine.countSteps();
        body({ ...scope, it });
      }
      return null;
    }),
    map: createBlockCompiler((items, body, scope) =>
      toList(items).flatMap((it) => toList(body({ ...scope, it })).slice(0, 1)),
    ),
    'create!': createPairsCompiler((tag, values, { engine }) => engine.createNode(tag, values).id),
    query: createPairsCompiler((tag, where, { engine }) => {
      const ids = engine.store.queryIds(engine.schema.buildNodeQuery(tag, { where }));
      engine.countSteps(ids.length + 1);
      return ids;
    }),
    count: createPairsCompiler((tag, where, { engine }) => {
      const count = engine.store.countNodes(engine.schema.buildNodeQuery(tag, { where }));
      engine.countSteps(Math.ceil(count / 100) + 1);
      return count;
    }),

    if(clause: Clause, context: CompileContext): Expression {
      const test = compileExpression(clause.getArgument(0), context);
      const then = compileExpression(clause.getArgument(1), context);
      const otherwise = compileSequence(clause.args.slice(2), context);
      return (scope) => (isTruthy(test(scope)) ? then(scope) : otherwise(scope));
    },

    cond(clause: Clause, context: CompileContext): Expression {
      const branches = clause.args.map((branch) => {
        const [test, ...body] = branch.kind === 'list' ? branch.items : [];
        if (!test)
          throw new RuleError(
            branch.position,
            'Invalid (cond ...) branch: expected (test effect...) or (else effect...).',
          );
        return {
          test: test.kind === 'symbol' && test.name === 'else' ? () => true : compileExpression(test, context),
          body: compileSequence(body, context),
        };
      });
      return (scope) => branches.find(({ test }) => isTruthy(test(scope)))?.body(scope) ?? null;
    },

    let(clause: Clause, context: CompileContext): Expression {
      const bindings = clause.getArgument(0);
      if (bindings.kind !== 'list')
        throw new RuleError(
          bindings.position,
          `Argument 1 of (let ...) must be a list of (name value) pairs; got a ${bindings.kind}.`,
        );
      const evaluateBindings = compilePairs(bindings.items, context);
      const locals = [...context.locals, ...bindings.items.map((binding) => new Clause(binding).name)];
      const body = compileSequence(clause.args.slice(1), { ...context, locals });
      return (scope) => body({ ...scope, locals: { ...scope.locals, ...evaluateBindings(scope) } });
    },

    call(clause: Clause, context: CompileContext): Expression {
      const name = clause.getString();
      const kernel = context.resolveKernel(name);
      if (!kernel) throw new RuleError(clause.position, `Unknown kernel "${name}".`);
      if (kernel.privileged && context.origin === 'vault')
        throw new RuleError(clause.position, `Rules from the vault cannot call the privileged kernel "${name}".`);
      if (kernel.slow && context.isReactive)
        throw new RuleError(
          clause.position,
          `Only manual actions can call the slow kernel "${name}", because it would block all writes. Use (enqueue! ...) instead.`,
        );
      const args = clause.args.slice(1).map((arg) => compileExpression(arg, context));
      return (scope) =>
        kernel.run(
          args.map((arg) => arg(scope)),
          requireCurrentNode(scope, clause.position),
          scope.engine,
        );
    },

    'enqueue!'(clause: Clause, context: CompileContext): Expression {
      const isBuiltIn = context.origin === 'bundled';
      if (!isBuiltIn)
        clause.parseSubclauses(0, context.origin === 'vault' ? ENQUEUE_CLAUSES : [...ENQUEUE_CLAUSES, 'handler']);
      const evaluatePairs = compilePairs(clause.args, context);
      context.references.push({ operator: 'enqueue!', name: 'WorkItem', position: clause.position });
      return (scope) => {
        const { engine, self, it } = scope;
        const clauseValues = evaluatePairs(scope);
        const subject = typeof it === 'number' ? it : self;
        const values: Record<string, Value> = {
          subject,
          run: true,
          ...clauseValues,
          ...(!isBuiltIn && { kind: 'rule', cause: self }),
        };
        const existing = typeof values.key === 'string' ? engine.findByKey('WorkItem', values.key) : null;
        return (existing ?? engine.createNode('WorkItem', values)).id;
      };
    },
  }),
);
