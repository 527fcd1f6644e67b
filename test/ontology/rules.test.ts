import { describe, expect, onTestFinished, test } from 'vitest';
import { Ontology } from '../../companion/ontology/ontology';
import { createTestOntology } from '../harness/test-ontology';

const RULE_FILE = 'Errand/Rules/Books.md';
const buildBookSupertag = (fields = '(field "pages" (type "number"))', key = 'title') =>
  `(supertag "Book" (natural-key "${key}") (field "title" (type "text")) (field "isbn" (type "text")) ${fields})`;

function createOntologyWithRules(text = buildBookSupertag()) {
  const fixture = createTestOntology();
  const loadRules = (source, file = RULE_FILE) =>
    fixture.ontology.rules.loadSources([{ file, text: source, origin: 'vault' }]);
  loadRules(text);
  return { ...fixture, loadRules };
}

test('the bundled rules pass the static checks', () => {
  const { ontology } = createTestOntology();
  expect(ontology.rules.checkSources()).toEqual({ errors: [], warnings: [] });
});

test('the bundled definitions are stored as nodes', () => {
  const { ontology } = createTestOntology();
  expect(ontology.queryFirst('MachineDefinition', { where: { name: 'proposal' } }).get('source')).toContain(
    '(transition "applied" "undone")',
  );
});

test('another process uses new rules at its next write', () => {
  const { file, loadRules } = createOntologyWithRules();
  const otherOntology = new Ontology(file, { actor: 'other' });
  onTestFinished(() => otherOntology.close());
  loadRules(`${buildBookSupertag()} (action "count" (on created "Book") (effect (set! "pages" 1)))`);
  expect(otherOntology.createNode('Book', { title: 'Emma' }).get('pages')).toBe(1);
});

describe('the event bus', () => {
  test('handles events first in, first out, after the batch that raised them', () => {
    const { ontology } = createOntologyWithRules(`
      (supertag "Log" (field "a" (type "bool")) (field "b" (type "bool")) (field "text" (type "text")))
      (action "on-b" (on field-changed "Log" "b") (effect (set! "text" (concat (field "text") "b"))))
      (action "on-a" (on field-changed "Log" "a") (effect (set! "text" (concat (field "text") "a" (field "b")))))`);
    expect(ontology.setFields(ontology.createNode('Log', {}).id, { a: true, b: true }).get('text')).toBe('atrueb');
  });

  test('a refusal by a bundled rule rolls back the write with its cascade', () => {
    const { ontology } = createTestOntology();
    const cursor = ontology.getCursor();
    expect(() => ontology.createNode('WorkItem', { agent: 'nobody', run: true })).toThrow('Unknown agent "nobody"');
    expect([ontology.countNodes('WorkItem'), ontology.getCursor()]).toEqual([0, cursor]);
  });

  test('a failing user action is rolled back without the write that triggered it', () => {
    const { ontology } = createOntologyWithRules(
      `${buildBookSupertag()} (action "veto" (on entered "work" "cancelled") (effect (create! "Book" (title "x")) (refuse! "never")))`,
    );
    const { id } = ontology.createNode('WorkItem', { agent: 'helper', run: true });
    expect(ontology.setUserFields(id, { cancel: true }).state).toBe('cancelled');
    expect([ontology.countNodes('Book'), ontology.rules.getErrorsByFile().get(RULE_FILE)]).toEqual([
      0,
      expect.stringMatching(/"veto" failed.*never/),
    ]);
  });

  test('rules that trigger each other stop at the depth limit', () => {
    const { ontology } = createOntologyWithRules(
      `${buildBookSupertag()} (action "more" (on field-changed "Book" "pages") (effect (set! "pages" (+ (field "pages") 1))))`,
    );
    expect(ontology.createNode('Book', { title: 'Emma', pages: 1 }).get('pages')).toBe(1);
    expect(ontology.rules.getErrorsByFile().get(RULE_FILE)).toContain('exceeds the maximum depth of 32');
  });

  test('a timer that sets itself in the past fails with an error', () => {
    const { ontology } = createOntologyWithRules(
      `${buildBookSupertag('(field "due" (type "date") (index #t))')} (action "again" (on due "Book") (effect (set! "due" 5)))`,
    );
    ontology.createNode('Book', { title: 'Emma', due: 1 });
    expect([ontology.fireDueTimers(), ontology.rules.getErrorsByFile().get(RULE_FILE)]).toEqual([
      null,
      expect.stringContaining('"due" must be at least 900 ms in the future'),
    ]);
  });

  test.each([
    ['a number', '(field "due" (type "number") (index #t))', '(action "a" (on due "Book") (effect (set! "due" nil)))'],
    ['a date without a due action', '(field "due" (type "date") (index #t))', ''],
  ])('a due field that is %s keeps its value', (_, field, action) => {
    const { ontology } = createOntologyWithRules(`${buildBookSupertag(field)} ${action}`);
    const { id } = ontology.createNode('Book', { title: 'Emma', due: 120 });
    expect([ontology.fireDueTimers(), ontology.requireNode(id).get('due')]).toEqual([null, 120]);
  });

  test('a chain of follow-up work stops at depth 5', () => {
    const { ontology } = createOntologyWithRules(
      '(action "again" (on entered "work" "cancelled") (effect (enqueue! (agent "helper") (prompt "Again"))))',
    );
    ontology.createNode('WorkItem', { agent: 'helper', run: true });
    for (let next; (next = ontology.queryFirst('WorkItem', { where: { state: 'queued' } }));)
      ontology.setUserFields(next.id, { cancel: true });
    expect(ontology.countNodes('WorkItem')).toBe(6);
  });
});

describe('a schema change', () => {
  test.each([
    ['removing a field in use', buildBookSupertag(''), 'removing field "pages" would invalidate 2 Book nodes'],
    [
      'changing the type of a field in use',
      buildBookSupertag('(field "pages" (type "text"))'),
      'changing the type of field "pages" would invalidate 2 Book nodes',
    ],
    [
      'changing the natural key',
      buildBookSupertag(undefined, 'isbn'),
      'changing the natural key of "Book" would invalidate 3 Book nodes',
    ],
    ['removing the supertag', '', 'removing supertag "Book" would invalidate 3 Book nodes'],
  ])('is rejected for %s', (_, newSource, message) => {
    const { ontology, loadRules } = createOntologyWithRules();
    for (const [title, pages] of [
      ['a', 1],
      ['b', 2],
      ['c', null],
    ])
      ontology.createNode('Book', { title, pages });
    expect(() => loadRules(newSource)).toThrow(message);
    expect(ontology.setFields(ontology.findByKey('Book', 'c').id, { pages: 3 }).get('pages')).toBe(3);
  });

  test('may remove an unused field', () => {
    const { ontology, loadRules } = createOntologyWithRules(
      buildBookSupertag('(field "pages" (type "number")) (field "unused" (type "bool"))'),
    );
    ontology.createNode('Book', { title: 'Emma', pages: 474 });
    loadRules(buildBookSupertag());
    expect(ontology.getType('Book').fields.has('unused')).toBe(false);
  });

  test('migrates existing nodes to a new index and state machine', () => {
    const { ontology, loadRules } = createOntologyWithRules();
    const { id } = ontology.createNode('Book', { title: 'Emma', pages: 474 });
    loadRules(
      `${buildBookSupertag('(field "pages" (type "number") (index #t))')} (machine "reading" (for "Book") (initial "unread") (transition "unread" "read"))`,
    );
    expect([
      ontology.queryIds('Book', { where: { pages: 474 } }),
      ontology.queryIds('Book', { where: { state: 'unread' } }),
    ]).toEqual([[id], [id]]);
  });
});

describe('user rules', () => {
  test.each([
    ['(supertag "Proposal")', 'already defined in proposals.scm'],
    ['(supertag "Approval")', 'already defined'],
    ['(supertag "Mine" (extends "Approval"))', 'cannot extend'],
    ['(machine "mine" (for "Proposal") (initial "approved"))', 'cannot add a state machine'],
    ['(action "a" (on created "Proposal") (effect (set! "approve" #t)))', 'cannot set the built-in field "approve"'],
    ['(action "a" (on created "Proposal") (effect (transition! "proposal" "approved")))', 'cannot call transition!'],
    ['(action "a" (on created "Proposal") (effect (create! "Approval" (proposal self))))', 'cannot call create!'],
    ['(action "a" (on created "Proposal") (effect (enqueue! (handler "apply"))))', 'Unknown clause (handler'],
    ['(action "a" (on created "Proposal") (guard (set! "cancel" #t)) (effect nil))', 'A guard is read-only'],
    ['(action "a" (on created "Proposal") (effect (field "titel")))', 'Books.md:1:45: Unknown field "titel"'],
    ['(action "a" (on created "Proposal") (effect (call "get-ready-batch")))', 'Unknown kernel "get-ready-batch"'],
    ['(supertag "Mine" (mirror "../outside"))', 'Invalid mirror folder'],
    ['(supertag "Mine" (mirror "errand/Agents"))', 'Invalid mirror folder'],
    ['(supertag "Mine" (mirror "Mine") (field "errand_id" (type "text")))', 'the prefix errand_ is reserved'],
  ])('%s is rejected at load time', (source, message) => {
    expect(() => createOntologyWithRules(source)).toThrow(message);
  });

  test.each(['(set! (concat "app" "rove") #t)', '(transition! (concat "pro" "posal") "approved")'])(
    '%s is rejected at run time',
    (effect) => {
      const { ontology } = createOntologyWithRules(`(action "a" (on created "Proposal") (effect ${effect}))`);
      expect(ontology.createNode('Proposal', { key: 'p', hash: 'h' }).state).toBe('pending');
      expect(ontology.rules.getErrorsByFile().get(RULE_FILE)).toContain('User rules cannot');
    },
  );
});

test('checkSources returns every static warning', () => {
  const { ontology } = createOntologyWithRules(`${buildBookSupertag()}
    (machine "m" (for "Book") (initial "a") (transition "b" "c"))
    (action "one" (on created "Book") (effect (set! "isbn" "1")))
    (action "two" (on created "Book") (effect (set! "isbn" "2")))
    (action "ping" (on field-changed "Book" "isbn") (effect (set! "pages" 1)))
    (action "pong" (on field-changed "Book" "pages") (effect (set! "isbn" "3")))`);
  expect(ontology.rules.checkSources().warnings.map((warning) => warning.replace(/^\S+ /, ''))).toEqual([
    'State "b" of state machine "m" is unreachable.',
    'State "c" of state machine "m" is unreachable.',
    'Conflicting writes: actions "one" and "two" both set field "isbn" on the same trigger.',
    'Actions trigger each other in a cycle: "ping" -> "pong" -> "ping".',
  ]);
});

test('a user action with the name of a built-in action does not replace it', () => {
  const { ontology } = createOntologyWithRules('(action "claim-work" (on manual "WorkItem") (effect nil))');
  const { id } = ontology.createNode('WorkItem', { agent: 'helper', run: true });
  ontology.runAction('claim-work', id, { owner: 'worker', until: 0 });
  expect(ontology.requireNode(id).state).toBe('running');
});
