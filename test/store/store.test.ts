import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../companion/store/store';
import { createTempDirectory } from '../harness/test-ontology';

const definePlainField = (name) => ({ name, indexed: false, link: false });
const defineIndexedField = (name) => ({ name, indexed: true, link: false });
const defineLinkField = (name) => ({ name, indexed: false, link: true });

function openStore(file = join(createTempDirectory(), 'store.db')) {
  const store = new Store(file);
  onTestFinished(() => store.close());
  const addNode = (tag, ...fields) =>
    store.runTransaction(() => {
      const node = store.createNode(tag);
      for (const [field, value] of fields) store.setField(node, field, value);
      return node.id;
    });
  return { store, addNode, file };
}

test('setField round-trips any value over any previous value', async () => {
  const { store, addNode } = openStore();
  const id = addNode('Thing');
  const scalar = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ minLength: 700, maxLength: 1200 }),
    fc.double({ noNaN: true }).filter((n) => !Object.is(n, -0)),
    fc.boolean(),
    fc.constantFrom('007', '1'),
  );
  await fc.assert(
    fc.property(
      fc.oneof(scalar, fc.array(scalar, { minLength: 1 }), fc.constant(null)),
      fc.constantFrom(definePlainField('a'), defineIndexedField('b')),
      (value, field) => {
        store.runTransaction(() => store.setField(store.get(id), field, value));
        expect(store.get(id).get(field.name)).toEqual(value);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('queryIds filters by value, list item, range and link', () => {
  const { store, addNode } = openStore();
  const owner = addNode('Person');
  const a = addNode(
    'Thing',
    [defineIndexedField('size'), 3],
    [defineIndexedField('tags'), ['x', 'y']],
    [defineLinkField('owner'), owner],
  );
  const b = addNode(
    'Thing',
    [defineIndexedField('size'), 1],
    [definePlainField('colour'), 'red'],
    [defineLinkField('owner'), owner],
  );
  addNode('Other', [defineIndexedField('size'), 2]);
  const queryIds = (...conditions) => store.queryIds({ tags: ['Thing'], conditions });
  expect(queryIds({ field: defineIndexedField('size'), above: 0 })).toEqual([b, a]);
  expect(queryIds({ field: defineIndexedField('tags'), equals: 'y' })).toEqual([a]);
  expect(
    queryIds({ field: defineLinkField('owner'), equals: owner }, { field: definePlainField('colour'), equals: 'red' }),
  ).toEqual([b]);
  expect(queryIds({ field: definePlainField("'; DROP TABLE nodes; --"), equals: 1 })).toEqual([]);
});

test('getIncomingLinks returns the source and kind of a link', () => {
  const { store, addNode } = openStore();
  const target = addNode('Person');
  const source = addNode('Thing', [defineLinkField('lent_to'), target]);
  expect(store.getIncomingLinks(target)).toEqual([[source, 'lent_to']]);
});

test('mutateNodeIf succeeds for only one of two connections', () => {
  const { store, addNode, file } = openStore();
  const id = addNode('Thing');
  const acquireNode = (connection, name) =>
    connection.runTransaction(() =>
      connection.mutateNodeIf(id, { holder: null }, (node) =>
        connection.setField(node, definePlainField('holder'), name),
      ),
    );
  expect([
    acquireNode(store, 'first'),
    acquireNode(openStore(file).store, 'second'),
    store.get(id).get('holder'),
  ]).toEqual([true, false, 'first']);
});

test('a rolled-back savepoint discards its writes and interned names', () => {
  const { store, addNode } = openStore();
  const id = addNode('Thing');
  store.runTransaction(() => {
    expect(() =>
      store.runTransaction(() => (store.setField(store.get(id), definePlainField('lost'), 1), JSON.parse(''))),
    ).toThrow();
    store.setField(store.get(id), definePlainField('kept'), 2);
  });
  expect([...store.get(id).fields]).toEqual([['kept', 2]]);
});

test('a query sees all buffered writes of its own transaction', () => {
  const { store } = openStore();
  const querySizedIds = () => store.queryIds({ tags: ['Thing'], conditions: [{ field: defineIndexedField('size') }] });
  const remainingId = store.runTransaction(() => {
    const nodes = Array.from({ length: 87 }, () => store.createNode('Thing'));
    for (const node of nodes) store.setField(node, defineIndexedField('size'), node.id);
    expect(querySizedIds()).toEqual(nodes.map(({ id }) => id));
    for (const node of nodes) for (const size of [0, null]) store.setField(node, defineIndexedField('size'), size);
    store.setField(nodes[5], defineIndexedField('size'), nodes[5].id);
    return nodes[5].id;
  });
  expect(querySizedIds()).toEqual([remainingId]);
});

test('a node id is never reused across connections or after a removal', () => {
  const { store, addNode, file } = openStore();
  const ids = [addNode('Thing'), openStore(file).addNode('Thing'), addNode('Thing')];
  store.runTransaction(() => store.removeNode(ids[2]));
  expect(new Set([...ids, addNode('Thing')]).size).toBe(4);
});

test('readEventsAfter resumes from a cursor without gaps or duplicates', () => {
  const { store } = openStore();
  const cursors = [1, 2, 3].map((node) => store.log.appendEvents('test', [{ type: 'created', node, tag: 'Thing' }]));
  expect(store.log.readEventsAfter(cursors[0], 1).map(({ node }) => node)).toEqual([2]);
  expect(store.log.readEventsAfter(cursors[1], 10)).toMatchObject([
    { node: 3, cursor: store.log.getCursor(), actor: 'test' },
  ]);
});
