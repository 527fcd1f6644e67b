import { RuleError, type SourcePosition } from '../model/rule-error';

export type SyntaxNode = { readonly position: SourcePosition } & (
  | { readonly kind: 'literal'; readonly value: string | number | boolean }
  | { readonly kind: 'symbol'; readonly name: string }
  | { readonly kind: 'list'; readonly items: SyntaxNode[]; source?: string }
);

export const MAX_NESTING_DEPTH = 64;

const TOKEN_PATTERN = /\s+|;[^\n]*|[()]|"[^"\\]*(?:\\[^][^"\\]*)*"|[^\s()";]+/y;
const NUMBER_PATTERN = /^-?\d+(\.\d+)?$/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', '\\': '\\' };

/** Parses `source` into s-expressions. Each top-level list retains its text in its `source` property. */
export function parseSource(source: string, file: string): SyntaxNode[] {
  const topLevelForms: SyntaxNode[] = [];
  const openLists: { form: SyntaxNode & { kind: 'list' }; offset: number }[] = [];
  let line = 1;
  let lineStart = 0;

  for (let offset = 0; offset < source.length;) {
    const position = { file, line, column: offset - lineStart + 1 };
    TOKEN_PATTERN.lastIndex = offset;
    const token = TOKEN_PATTERN.exec(source)?.[0];
    if (token === undefined) throw new RuleError(position, 'Unterminated string: expected a closing ".');
    const siblings = openLists.at(-1)?.form.items ?? topLevelForms;

    if (token === '(') {
      if (openLists.length >= MAX_NESTING_DEPTH)
        throw new RuleError(position, `List nesting exceeds the maximum depth of ${MAX_NESTING_DEPTH}.`);
      const form = { kind: 'list' as const, items: [], position };
      siblings.push(form);
      openLists.push({ form, offset });
    } else if (token === ')') {
      const closed = openLists.pop();
      if (!closed) throw new RuleError(position, 'Unexpected ")": no matching "(".');
      if (openLists.length === 0) closed.form.source = source.slice(closed.offset, offset + 1);
    } else if (!/^[\s;]/.test(token)) {
      siblings.push(parseAtom(token, position));
    }

    for (let index = token.indexOf('\n'); index >= 0; index = token.indexOf('\n', index + 1)) {
      line++;
      lineStart = offset + index + 1;
    }
    offset += token.length;
  }

  const unclosed = openLists.at(-1);
  if (unclosed) throw new RuleError(unclosed.form.position, 'Unclosed "(": expected a matching ")".');
  return topLevelForms;
}

function parseAtom(token: string, position: SourcePosition): SyntaxNode {
  if (token.startsWith('"')) {
    const value = token.slice(1, -1).replace(/\\([^])/g, (_, escaped: string) => {
      const replacement = ESCAPES[escaped];
      if (replacement === undefined)
        throw new RuleError(position, `Unknown escape sequence \\${escaped}. Expected \\n, \\t, \\" or \\\\.`);
      return replacement;
    });
    return { kind: 'literal', value, position };
  }
  if (/[“”„]/.test(token))
    throw new RuleError(position, 'Curly quotes are not string delimiters. Use straight quotes (").');
  if (token === '#t' || token === '#f') return { kind: 'literal', value: token === '#t', position };
  return NUMBER_PATTERN.test(token)
    ? { kind: 'literal', value: Number(token), position }
    : { kind: 'symbol', name: token, position };
}
