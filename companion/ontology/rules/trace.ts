import { ErrandError } from '../../../shared/error';
import type { TraceStep } from '../../engine/runtime/bus';
import type { Engine } from '../../engine/runtime/engine';
import type { GraphEvent } from '../../store/event-log';
import type { NodeId } from '../../store/node';
import type { TransactionRunner } from './transaction-runner';

export interface Trace {
  readonly ran: boolean;
  readonly steps: readonly TraceStep[];
  readonly events: readonly GraphEvent[];
}

/** Runs the action `name` on node `id` and returns all actions and events of its cascade. Rolls back if `isDryRun`. */
export function traceAction(
  engine: Engine,
  ontology: TransactionRunner,
  name: string,
  id: NodeId,
  isDryRun: boolean,
): Trace {
  const { bus, schema } = engine;
  const action = schema.getAction(name);
  const { tag } = engine.requireNode(id);
  const targets = action.triggers.map(({ type, target }) =>
    type === 'entered' ? schema.getMachine(target).tag : target,
  );
  if (!targets.some((target) => schema.isSubtype(tag, target)))
    throw new ErrandError(
      'invalid',
      `Action "${name}" applies to ${[...new Set(targets)].join(' or ')}; got a ${tag} node.`,
    );
  if (action.isBuiltIn && !isDryRun)
    throw new ErrandError(
      'refused',
      `The built-in action "${name}" cannot be run manually.`,
      'Use errand ontology trace for a dry run.',
    );

  const steps: TraceStep[] = [];
  let trace: Trace = { ran: false, steps, events: [] };
  const runAction = (): void =>
    void (trace = { ran: bus.runBatch(() => bus.runAction(action, id)), steps, events: [...bus.emittedEvents] });
  bus.onAction = (step) => steps.push(step);
  try {
    if (isDryRun) ontology.dryRun(runAction);
    else ontology.runTransaction(runAction);
  } finally {
    bus.onAction = null;
  }
  return trace;
}
