import {
  getProperty,
  parseProperties,
  quoteFreeTextProperty,
  setProperties,
  splitNote,
  type NoteParts,
  type Properties,
} from '../../../shared/markdown/frontmatter';
import { CONTROLS } from '../../../shared/notes/controls';
import { parseBody, type NoteBody } from '../../../shared/notes/regions';

export interface ParsedNote {
  readonly text: string;
  readonly parts: NoteParts;
  readonly properties: Properties;
  readonly body: NoteBody;
  readonly id: string | null;
  /** The value of `errand_rev`, or 0 if the note has no `errand_rev` or no `errand_id`. */
  readonly revision: number;
}

const REWRITTEN_PROPERTIES = new Set([
  'state',
  ...Object.values(CONTROLS).flatMap((controls) => controls.map(({ name }) => name)),
]);

/** Parses `text`. Throws an `ErrandError` if the frontmatter is invalid. */
export function parseNote(text: string): ParsedNote {
  const rawParts = splitNote(text);
  const rawProperties = parseProperties(rawParts.yaml);
  const yaml =
    getProperty(rawProperties, 'errand_kind') === 'proposal'
      ? quoteFreeTextProperty(rawParts.yaml, 'feedback')
      : rawParts.yaml;
  const parts = { ...rawParts, yaml };
  const properties = yaml === rawParts.yaml ? rawProperties : parseProperties(yaml);
  if (yaml.includes('&')) assertRewritable(text, properties);
  const rawId = getProperty(properties, 'errand_id');
  const id = typeof rawId === 'string' || typeof rawId === 'number' ? String(rawId).trim() || null : null;
  return {
    ...{ text, parts, properties },
    body: parseBody(parts.body),
    id,
    revision: id === null ? 0 : Number(getProperty(properties, 'errand_rev')) || 0,
  };
}

/**
 * Throws if Errand's properties cannot be rewritten, because a control that cannot be unchecked afterwards must not be
 * applied.
 */
function assertRewritable(text: string, properties: Properties): void {
  const managedKeys = Object.keys(properties).filter(
    (key) => key.startsWith('errand_') || REWRITTEN_PROPERTIES.has(key.toLowerCase()),
  );
  setProperties(text, Object.fromEntries(managedKeys.map((key) => [key, undefined])));
}
