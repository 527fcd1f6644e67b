import { readCheckbox } from '../../../shared/notes/controls';
import { parseTime } from '../../../shared/time';

interface ScalarTypes {
  text: string;
  longtext: string;
  blob: string;
  number: number;
  date: number;
  bool: boolean;
}

const PARSERS: { [Type in keyof ScalarTypes]: (text: string) => ScalarTypes[Type] | null } = {
  text: (text) => text,
  longtext: (text) => text,
  blob: (text) => text,
  number: (text) => (text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : null),
  date: (text) => parseTime(text.trim()),
  bool: readCheckbox,
};

/**
 * Converts `input` from a note, the command line or an agent to the field type `type`. Returns null if it is not a valid
 * value of that type.
 */
export function parseScalar<Type extends keyof ScalarTypes>(type: Type, input: unknown): ScalarTypes[Type] | null {
  const isScalar = typeof input === 'string' || typeof input === 'number' || typeof input === 'boolean';
  return isScalar ? PARSERS[type](String(input)) : null;
}
