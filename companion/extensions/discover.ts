import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { truncateFirstLine } from '../../shared/paths';
import type { AppPaths } from '../config/app-paths';
import { getDistPath } from '../config/dist-path';
import { getStableNodePath } from '../config/node-path';
import type { KernelFlags } from '../ontology/kernels/extension-kernels';
import type { FieldValues, Ontology } from '../ontology/ontology';
import { formatFileSignature, statPath } from '../vault/files';

const LOAD_TIMEOUT_MS = 10_000;

export function ensureExtensionsDirectory({ configDir }: AppPaths): string {
  const directory = join(configDir, 'extensions');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return directory;
}

/**
 * Synchronizes the Extension nodes with the extensions directory. Each new or changed module is loaded in a child
 * process to list its exports.
 */
export async function discoverExtensions(ontology: Ontology, appPaths: AppPaths): Promise<void> {
  const directory = ensureExtensionsDirectory(appPaths);
  const fileNames = readdirSync(directory).filter((name) => /^[^.].*\.m?js$/.test(name));
  for (const node of ontology.queryNodes('Extension'))
    if (!fileNames.some((name) => join(directory, name) === node.get('file'))) ontology.removeNode(node.id);
  const pendingLoads = fileNames.map(async (name) => {
    const file = join(directory, name);
    const stat = statPath(directory, name);
    const fileSignature = stat && formatFileSignature(stat);
    if (ontology.findByKey('Extension', file)?.get('stamp') !== fileSignature)
      ontology.upsertNode('Extension', file, { stamp: fileSignature, ...(await inspectExtension(file)) });
  });
  await Promise.all(pendingLoads);
}

async function inspectExtension(file: string): Promise<FieldValues> {
  const { execa } = await import('execa');
  const { stdout, stderr, timedOut } = await execa(getStableNodePath(), [getDistPath('extension-host.js'), file], {
    timeout: LOAD_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdin: 'ignore',
    reject: false,
  });
  const lastLine = stdout.slice(stdout.lastIndexOf('\n') + 1);
  if (!lastLine.startsWith('{"kernels":')) {
    const cause = timedOut
      ? `timed out after ${LOAD_TIMEOUT_MS / 1000} s`
      : truncateFirstLine(stderr.trim().split('\n').at(-1) ?? '', 300) ||
        'the process exited without listing its exports';
    return { kernels: null, handlers: null, providers: null, problem: `Failed to load extension ${file}: ${cause}` };
  }
  const { kernels, handlers, providers } = JSON.parse(lastLine) as {
    kernels: KernelFlags;
    handlers: string[];
    providers: string[];
  };
  return { kernels: JSON.stringify(kernels), handlers, providers, problem: null };
}
