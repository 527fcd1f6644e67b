import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { getDistPath } from '../config/dist-path';
import { getStableNodePath } from '../config/node-path';
import type { ProcessTree } from './kill-tree';

const IDLE_TIMEOUT_MS = 10_000;

/**
 * Reports live process trees to the reaper process. Starts it on demand, and stops it `IDLE_TIMEOUT_MS` after the last
 * tree is unregistered.
 */
export class ReaperClient {
  private readonly trees = new Map<string, ProcessTree>();
  private reaper: ChildProcess | null = null;
  private idleTimer: NodeJS.Timeout | undefined;

  registerTree(tree: ProcessTree): void {
    clearTimeout(this.idleTimer);
    this.trees.set(tree.run, tree);
    if (this.reaper) this.sendMessage(tree);
    else this.spawnReaper();
  }

  /** Has no effect if the tree is no longer registered. */
  updateTree(tree: ProcessTree): void {
    if (this.trees.has(tree.run)) this.registerTree(tree);
  }

  unregisterTree(runKey: string): void {
    this.trees.delete(runKey);
    this.sendMessage({ run: runKey, gone: true });
    if (this.trees.size > 0) return;
    this.idleTimer = setTimeout(() => {
      this.reaper?.stdin?.end();
      this.reaper = null;
    }, IDLE_TIMEOUT_MS).unref();
  }

  private spawnReaper(): void {
    const reaper = spawn(getStableNodePath(), [getDistPath('reaper.js')], {
      detached: true,
      windowsHide: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const handleDisconnect = (): void => {
      if (this.reaper === reaper) this.reaper = null;
    };
    reaper.on('error', handleDisconnect).on('exit', handleDisconnect).unref();
    (reaper.stdin as Socket | null)?.on('error', handleDisconnect).unref();
    this.reaper = reaper;
    for (const tree of this.trees.values()) this.sendMessage(tree);
  }

  private sendMessage(message: object): void {
    this.reaper?.stdin?.write(`${JSON.stringify(message)}\n`);
  }
}
