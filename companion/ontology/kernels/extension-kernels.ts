import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads';
import { ErrandError } from '../../../shared/error';
import { getDistPath } from '../../config/dist-path';
import type { Kernel, RuleRuntime } from '../../engine/model/definitions';
import type { Value } from '../../store/node';
import { toTypedNode } from '../typed-node';

/** The parsed `kernels` field of an Extension node, keyed by kernel name. */
export type KernelFlags = Record<string, { pure: boolean; slow: boolean }>;

export interface KernelCall {
  readonly name: string;
  readonly args: readonly Value[];
}

export type KernelReply = { value: Value } | { error: string };

const KERNEL_TIMEOUT_MS = 2000;
const SLOW_KERNEL_TIMEOUT_MS = 30_000;

interface KernelThread {
  readonly fileSignature: string | null;
  readonly worker: Worker;
  readonly port: MessagePort;
  readonly done: Int32Array;
}

const threads = new Map<string, KernelThread>();

/**
 * Returns the kernel `name` from a user extension, or undefined. It runs on a worker thread, so that a hang or exit
 * does not affect this process.
 */
export function findExtensionKernel({ store, schema }: RuleRuntime, name: string): Kernel | undefined {
  for (const id of store.queryIds(schema.buildNodeQuery('Extension', {}))) {
    const node = toTypedNode<'Extension'>(store.get(id));
    const flagsByName = JSON.parse(node?.get('kernels') ?? '{}') as KernelFlags;
    const kernel = Object.hasOwn(flagsByName, name) ? flagsByName[name] : undefined;
    if (node && kernel)
      return {
        slow: kernel.slow,
        privileged: !kernel.pure,
        run: (args) =>
          callKernel(
            node.get('file') ?? '',
            node.get('stamp'),
            { name, args },
            kernel.slow ? SLOW_KERNEL_TIMEOUT_MS : KERNEL_TIMEOUT_MS,
          ),
      };
  }
  return undefined;
}

function callKernel(file: string, fileSignature: string | null, request: KernelCall, timeoutMs: number): Value {
  if (threads.get(file)?.fileSignature !== fileSignature) terminateThread(file);
  const { port, done } = threads.get(file) ?? startThread(file, fileSignature);
  Atomics.store(done, 0, 0);
  port.postMessage(request);
  Atomics.wait(done, 0, 0, timeoutMs);
  const reply = receiveMessageOnPort(port)?.message as KernelReply | undefined;
  if (reply && 'value' in reply) return reply.value;
  if (!reply) terminateThread(file);
  throw new ErrandError(
    'kernel_failed',
    `Kernel "${request.name}" ${reply ? `failed: ${reply.error}` : `timed out after ${timeoutMs / 1000} s.`}`,
  );
}

function startThread(file: string, fileSignature: string | null): KernelThread {
  const { port1: port, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(getDistPath('kernel-thread.js'), {
    workerData: { file, port: port2, done },
    transferList: [port2],
  });
  const thread = { fileSignature, worker, port, done };
  const unregisterThread = (): void => void (threads.get(file) === thread && threads.delete(file));
  worker.on('error', unregisterThread).on('exit', unregisterThread).unref();
  threads.set(file, thread);
  return thread;
}

function terminateThread(file: string): void {
  void threads.get(file)?.worker.terminate();
  threads.delete(file);
}
