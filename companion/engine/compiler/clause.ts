import { formatCount } from '../../../shared/pluralize';
import { RuleError, type SourcePosition } from '../model/rule-error';
import type { SyntaxNode } from './parser';

/**
 * A list whose first item is a symbol, such as `(type "text")`. Its accessors throw `RuleError` on an invalid argument.
 */
export class Clause {
  readonly name: string;
  readonly args: readonly SyntaxNode[];
  readonly position: SourcePosition;

  constructor(form: SyntaxNode) {
    const items = form.kind === 'list' ? form.items : [];
    const head = items[0];
    if (head?.kind !== 'symbol')
      throw new RuleError(form.position, 'Expected a list whose first item is a symbol, such as (field "title").');
    this.name = head.name;
    this.args = items.slice(1);
    this.position = form.position;
  }

  getArgument(index: number): SyntaxNode {
    const form = this.args[index];
    if (!form)
      throw new RuleError(
        this.position,
        `(${this.name} ...) requires at least ${formatCount(index + 1, 'argument')}; got ${this.args.length}.`,
      );
    return form;
  }

  getLiteral(index = 0): string | number | boolean {
    const form = this.getArgument(index);
    if (form.kind !== 'literal')
      throw new RuleError(
        form.position,
        `Argument ${index + 1} of (${this.name} ...) must be a string, a number, #t or #f; got a ${form.kind}.`,
      );
    return form.value;
  }

  getString(index = 0): string {
    return requireString(this.getArgument(index), this.name);
  }

  getChoice<T extends string>(choices: readonly T[]): T {
    const choice = choices.find((candidate) => candidate === this.getString());
    if (!choice)
      throw new RuleError(
        this.position,
        `Unknown ${this.name} "${this.getString()}". Expected one of: ${choices.join(', ')}.`,
      );
    return choice;
  }

  /** Parses the arguments from `startIndex` onward as clauses. Throws if a clause name is not in `allowedNames`. */
  parseSubclauses(startIndex: number, allowedNames: readonly string[]): ClauseList {
    const clauses = this.args.slice(startIndex).map((form) => new Clause(form));
    const unknownClause = clauses.find(({ name }) => !allowedNames.includes(name));
    if (unknownClause)
      throw new RuleError(
        unknownClause.position,
        `Unknown clause (${unknownClause.name} ...) in (${this.name} ...). Expected one of: ${allowedNames.join(', ')}.`,
      );
    return new ClauseList(this, clauses);
  }
}

export class ClauseList {
  constructor(
    private readonly parent: Clause,
    private readonly clauses: readonly Clause[],
  ) {}

  getAll(name: string): Clause[] {
    return this.clauses.filter((clause) => clause.name === name);
  }

  getOptional(name: string): Clause | undefined {
    const [first, duplicate] = this.getAll(name);
    if (duplicate)
      throw new RuleError(duplicate.position, `Duplicate clause (${name} ...) in (${this.parent.name} ...).`);
    return first;
  }

  getRequired(name: string): Clause {
    const clause = this.getOptional(name);
    if (!clause)
      throw new RuleError(
        this.parent.position,
        `(${this.parent.name} ...) is missing the required clause (${name} ...).`,
      );
    return clause;
  }

  getFlag(name: string): boolean {
    return this.getOptional(name)?.getLiteral() === true;
  }
}

export function requireString(form: SyntaxNode, clauseName: string): string {
  if (form.kind !== 'literal' || typeof form.value !== 'string')
    throw new RuleError(
      form.position,
      `(${clauseName} ...) expects a quoted string; got a ${form.kind === 'literal' ? typeof form.value : form.kind}.`,
    );
  return form.value;
}
