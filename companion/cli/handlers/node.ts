import { ErrandError } from '../../../shared/error';
import { formatLocalTime } from '../../../shared/time';
import type { GraphNode, LoggedEvent, Ontology, Value } from '../../ontology/ontology';
import { coerceFieldValue, resolveNodeReference, toNodeJson } from '../../ontology/views/node-view';
import { createNewestFirstQuery } from '../options';
import { formatDetails, formatTable, printLine } from '../output';
import type { CliSession, CommandResult } from '../session';
import { syncDefinitions } from '../sync-definitions';

export async function getNode(
  session: CliSession,
  firstArgument: string,
  key: string | undefined,
): Promise<CommandResult> {
  await syncDefinitions(session);
  return createNodeResult(
    session.ontology,
    resolveNodeReference(session.ontology, key === undefined ? firstArgument : `${firstArgument}:${key}`),
  );
}

export async function setNodeFields(
  session: CliSession,
  firstArgument: string,
  otherArguments: string[],
): Promise<CommandResult> {
  const { ontology } = session;
  await syncDefinitions(session);
  const isType = (name: string): boolean => ontology.getTypes().some((type) => type.name === name);
  const [reference, fieldArguments] =
    isType(firstArgument) && otherArguments[0]?.includes('=') === false
      ? [`${firstArgument}:${otherArguments[0]}`, otherArguments.slice(1)]
      : [firstArgument, otherArguments];
  const assignments =
    fieldArguments.length === 2 && !fieldArguments[0]?.includes('=') ? [fieldArguments.join('=')] : fieldArguments;
  const [, tag = reference, key] = /^([^:]+):(.+)$/s.exec(reference) ?? [];

  const node = ontology.runTransaction(() => {
    if (!isType(tag) || (key !== undefined && ontology.findByKey(tag, key))) {
      const { id, tag: type } = resolveNodeReference(ontology, reference);
      return ontology.setUserFields(id, parseAssignments(ontology, type, assignments));
    }
    const { isBuiltIn, naturalKey } = ontology.getType(tag);
    if (isBuiltIn)
      throw new ErrandError(
        'not_found',
        `${tag} "${key ?? ''}" not found. Nodes of built-in types cannot be created with this command.`,
      );
    if (key !== undefined && naturalKey === null)
      throw new ErrandError(
        'invalid',
        `${tag} has no natural key.`,
        `Create one with: errand node set ${tag} field=value`,
      );
    const values = parseAssignments(
      ontology,
      tag,
      key === undefined ? assignments : [`${naturalKey}=${key}`, ...assignments],
    );
    return naturalKey !== null && values[naturalKey]
      ? ontology.upsertNode(tag, String(values[naturalKey]), values)
      : ontology.createNode(tag, values);
  });
  return createNodeResult(ontology, node);
}

export async function queryNodes(
  session: CliSession,
  tag: string,
  filters: string[],
  { limit }: { limit?: number },
): Promise<CommandResult> {
  const { ontology, isJson } = session;
  await syncDefinitions(session);
  const nodes = ontology.queryNodes(tag, {
    where: parseAssignments(ontology, tag, filters),
    ...createNewestFirstQuery(limit, isJson),
  });
  const data = nodes.reverse().map((node) => toNodeJson(ontology, node));
  return {
    data,
    text: formatTable(
      ['ID', 'TYPE', 'KEY', 'STATE'],
      data.map(({ id, type, key, state }) => [id, type, key, state]),
      `No ${tag} nodes match the query.`,
    ),
  };
}

export function removeNode({ ontology }: CliSession, reference: string): CommandResult {
  const node = resolveNodeReference(ontology, reference);
  if (ontology.getType(node.tag).isBuiltIn)
    throw new ErrandError(
      'refused',
      `Cannot remove a node of the built-in type ${node.tag}.`,
      'Use errand prune to remove old work.',
    );
  const data = toNodeJson(ontology, node);
  ontology.removeNode(node.id);
  return { data, text: `Removed ${node.tag} ${data.key ?? node.id}.` };
}

export async function printEvents(
  session: CliSession,
  { since, follow }: { since?: number; follow?: boolean },
): Promise<CommandResult> {
  const { ontology } = session;
  let cursor = since ?? (follow ? ontology.getCursor() : 0);
  const data: LoggedEvent[] = [];
  const printNewEvents = (): undefined => {
    for (let page: LoggedEvent[]; (page = ontology.readEventsAfter(cursor)).length > 0;) {
      cursor = page.at(-1)?.cursor ?? cursor;
      if (!session.isJson) printLine(page.map(formatEventLine).join('\n'));
      else if (follow)
        process.stdout.write(`${JSON.stringify({ ok: true, data: page, error: null, events: [], cursor })}\n`);
      else for (const event of page) data.push(event);
    }
  };
  if (follow) await session.waitUntil(printNewEvents);
  else printNewEvents();
  return { data, cursor };
}

function formatEventLine({ cursor, at, actor, type, tag, node, name, value }: LoggedEvent): string {
  return [
    cursor,
    formatLocalTime(at),
    actor,
    type,
    `${tag} ${node}`,
    name,
    value === undefined ? '' : JSON.stringify(value),
  ]
    .join('\t')
    .trimEnd();
}

function createNodeResult(ontology: Ontology, node: GraphNode): CommandResult {
  const data = toNodeJson(ontology, node);
  const fields = Object.entries(data.fields).map(
    ([name, value]) => [name, value === null || typeof value === 'string' ? value : JSON.stringify(value)] as const,
  );
  return {
    data,
    text: formatDetails({
      node: `${data.type} ${data.id}`,
      ...data.states,
      note: data.note,
      ...Object.fromEntries(fields),
    }),
  };
}

function parseAssignments(ontology: Ontology, tag: string, assignments: readonly string[]): Record<string, Value> {
  const { fields } = ontology.getType(tag);
  const entries = assignments.map((assignment) => {
    const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined) throw new ErrandError('usage', `Expected field=value; got "${assignment}".`);
    const field = fields.get(name);
    const rawValue =
      text === ''
        ? null
        : field?.multi && text.startsWith('[') && !text.startsWith('[[')
          ? parseList(name, text)
          : text;
    const findRef = (reference: string | number): GraphNode =>
      (field?.of ? ontology.findByKey(field.of, String(reference)) : null) ?? resolveNodeReference(ontology, reference);
    return [name, field ? coerceFieldValue(field, rawValue, findRef) : rawValue] as const;
  });
  return Object.fromEntries(entries);
}

function parseList(name: string, text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    throw new ErrandError('usage', `The list for "${name}" is not valid JSON.`, 'Write it as ["a","b"].');
  }
}
