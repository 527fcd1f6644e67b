/**
 * Entry point of the child process that runs an extension. With the argument `FILE`, it lists the extension's exports.
 * With `FILE handlers|providers NAME`, it runs that entry using the `command` provider protocol.
 */
import { json } from 'node:stream/consumers';
import { formatError } from '../../shared/error';
import { initializeAppPaths } from '../config/app-paths';
import { Ontology } from '../ontology/ontology';
import { toNodeJson } from '../ontology/views/node-view';
import type { Envelope } from './api';
import { loadExtension } from './load';

function buildEnvelope(request: Omit<Envelope, 'node'>): Envelope {
  const ontology = new Ontology(initializeAppPaths(request.vault).storeFile, { actor: 'extension' });
  const subject = ontology.get(ontology.findByKey('WorkItem', request.key)?.get('subject'));
  const node = subject && toNodeJson(ontology, subject);
  ontology.close();
  return { ...request, node };
}

async function handleInvocation(file: string, section?: string, name = ''): Promise<object> {
  const { kernels, handlers, providers } = await loadExtension(file);
  if (section === undefined) {
    const kernelFlags = Object.entries(kernels).map(
      ([key, { pure = false, slow = false }]) => [key, { pure, slow }] as const,
    );
    return {
      kernels: Object.fromEntries(kernelFlags),
      handlers: Object.keys(handlers),
      providers: Object.keys(providers),
    };
  }
  const runner = (section === 'handlers' ? handlers : providers)[name];
  if (!runner) throw new Error(`Extension ${file} no longer defines "${name}" in ${section}.`);
  const result = await runner.run(buildEnvelope((await json(process.stdin)) as Omit<Envelope, 'node'>));
  return { ...(typeof result === 'string' ? { summary: result } : result), type: 'result' };
}

const [file = '', section, name] = process.argv.slice(2);
try {
  // Start a new line and exit explicitly: the extension may have left a partial line on stdout, or an active timer.
  process.stdout.write(`\n${JSON.stringify(await handleInvocation(file, section, name))}\n`, () => process.exit(0));
} catch (error) {
  process.stderr.write(`${formatError(error)}\n`, () => process.exit(1));
}
