/**
 * Worker thread that executes one extension's kernels. The calling thread blocks on `done` until the reply is posted.
 */
import { workerData, type MessagePort } from 'node:worker_threads';
import { formatError } from '../../shared/error';
import type { KernelCall, KernelReply } from '../ontology/kernels/extension-kernels';
import { loadExtension } from './load';

const { file, port, done } = workerData as { file: string; port: MessagePort; done: Int32Array };

async function handleKernelCall({ name, args }: KernelCall): Promise<KernelReply> {
  try {
    const value = (await (await loadExtension(file)).kernels[name]?.run(...args)) ?? null;
    const isValid =
      value === null || [value].flat().every((item) => ['string', 'number', 'boolean'].includes(typeof item));
    return isValid
      ? { value }
      : { error: 'The return value must be a string, a number, a boolean, an array of those, null or undefined.' };
  } catch (error) {
    return { error: formatError(error) };
  }
}

port.on('message', (call: KernelCall) => {
  void handleKernelCall(call).then((reply) => {
    port.postMessage(reply);
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  });
});
