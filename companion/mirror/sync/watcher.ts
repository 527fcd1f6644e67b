import { relative, sep } from 'node:path';
import { watch } from 'chokidar';

export interface WatchListener {
  /** Called when the file or folder at `path` is added, modified or removed. */
  readonly onChange: (path: string) => void;
  readonly onError: (error: unknown) => void;
}

export interface Watcher {
  close(): Promise<void>;
}

export type WatcherFactory = (vault: string, listener: WatchListener) => Promise<Watcher>;

/** Starts a watcher on `vault`. Resolves when every folder is being watched. */
export async function watchVault(vault: string, { onChange, onError }: WatchListener): Promise<Watcher> {
  const toVaultPath = (file: string): string => relative(vault, file).replaceAll(sep, '/');
  const watcher = watch(vault, {
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    ignored: (file) => /[\\/]\./.test(file.slice(vault.length)),
  });
  watcher.on('all', (_, file) => onChange(toVaultPath(file)));
  watcher.on('error', onError);
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return watcher;
}
