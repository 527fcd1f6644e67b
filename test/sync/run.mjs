// Usage: run.mjs [--quick] [vitest's arguments]
import { runIsolatedProject } from '../harness/run-isolated.mjs';

const vitestArguments = process.argv.slice(2).filter((argument) => argument !== '--quick');
await runIsolatedProject('sync', vitestArguments, {
  ERRAND_SYNC_MODE: process.argv.includes('--quick') ? 'quick' : 'default',
});
