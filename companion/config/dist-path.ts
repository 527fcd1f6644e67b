import { fileURLToPath } from 'node:url';

/** Returns the absolute path of the build output `name`. Every bundle and chunk is located directly in `dist/`. */
export function getDistPath(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}
