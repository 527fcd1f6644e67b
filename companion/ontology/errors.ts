import { ErrandError, getErrorCode } from '../../shared/error';

export interface ErrorInfo {
  code: string;
  message: string;
  hint?: string;
}

const DISK_FULL = ['disk_full', 'Free disk space and retry. No data was lost.'] as const;
const STORE_LOCKED = ['store_locked', 'Another process has locked the store. Stop it and retry.'] as const;
const NO_ACCESS = ['no_access', 'Check the permissions of the file and its directory.'] as const;
const BAD_PATH = [
  'bad_path',
  'Check the path: a file was found where a directory was expected, or vice versa.',
] as const;
const STORE_CORRUPT = ['store_damaged', 'Run errand doctor, or restore a backup with errand restore.'] as const;

const SYSTEM_ERRORS: Record<string, readonly [code: string, hint: string]> = {
  ENOSPC: DISK_FULL,
  SQLITE_FULL: DISK_FULL,
  SQLITE_IOERR_WRITE: DISK_FULL,
  SQLITE_IOERR_SHMSIZE: DISK_FULL,
  SQLITE_BUSY: STORE_LOCKED,
  ERR_DLOPEN_FAILED: ['native_module', 'Reinstall Errand on this machine.'],
  EISDIR: BAD_PATH,
  ENOTDIR: BAD_PATH,
  EEXIST: BAD_PATH,
  EACCES: NO_ACCESS,
  EPERM: NO_ACCESS,
  EROFS: NO_ACCESS,
  SQLITE_CANTOPEN: NO_ACCESS,
  SQLITE_READONLY: NO_ACCESS,
  SQLITE_CORRUPT: STORE_CORRUPT,
  SQLITE_NOTADB: STORE_CORRUPT,
};

export function toErrorInfo(error: unknown): ErrorInfo {
  if (error instanceof ErrandError)
    return { code: error.code, message: error.message, ...(error.hint && { hint: error.hint }) };
  const message = error instanceof Error ? error.message : String(error);
  const knownError = SYSTEM_ERRORS[getErrorCode(error)];
  return knownError ? { code: knownError[0], message, hint: knownError[1] } : { code: 'unexpected', message };
}

/** Returns true for a SQLite error, which is unrelated to the current work item and may be transient. */
export function isStoreFailure(error: unknown): boolean {
  return getErrorCode(error).startsWith('SQLITE_');
}
