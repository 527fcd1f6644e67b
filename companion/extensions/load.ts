import { pathToFileURL } from 'node:url';
import type { Extension } from './api';

const SECTIONS = ['kernels', 'handlers', 'providers'] as const;

/**
 * Imports and validates the extension in `file`. This executes user code, so call it only from a child process or
 * worker thread.
 */
export async function loadExtension(file: string): Promise<Required<Extension>> {
  const extension = ((await import(pathToFileURL(file).href)) as { default?: Extension }).default;
  if (!SECTIONS.some((section) => extension?.[section]))
    throw new Error('The default export must be an object with "kernels", "handlers" or "providers".');
  for (const section of SECTIONS) {
    for (const [name, entry] of Object.entries<{ run?: unknown } | null>(extension?.[section] ?? {})) {
      if (!/^[a-z\d][\w.-]{0,63}$/i.test(name))
        throw new Error(
          `Invalid name "${name}" in ${section}: expected 1 to 64 letters, digits, "_", "." or "-", starting with a letter or digit.`,
        );
      if (typeof entry?.run !== 'function')
        throw new Error(`${section}.${name}.run must be a function; got ${typeof entry?.run}.`);
    }
  }
  return {
    kernels: extension?.kernels ?? {},
    handlers: extension?.handlers ?? {},
    providers: extension?.providers ?? {},
  };
}
