import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function installExtension(fixture, fileName, source) {
  mkdirSync(join(fixture.configDirectory, 'extensions'), { recursive: true });
  writeFileSync(join(fixture.configDirectory, 'extensions', fileName), source);
}
