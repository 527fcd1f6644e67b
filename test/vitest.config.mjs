import { defineConfig } from 'vitest/config';

const scm = {
  name: 'scm-as-text',
  transform: (source, id) => (id.endsWith('.scm') ? `export default ${JSON.stringify(source)}` : undefined),
};

const project = (name, include, exclude = []) => ({
  plugins: [scm],
  test: { name, root: `${import.meta.dirname}/..`, include, exclude, testTimeout: 90_000, hookTimeout: 90_000 },
});

export default defineConfig({
  test: {
    // Most tests wait on other processes, so more of them than there are cores can run at once.
    maxWorkers: 3,
    projects: [
      project('core', ['test/**/*.test.ts'], ['test/browser/**', 'test/agent-clis/**', 'test/sync/**']),
      project('sync', ['test/sync/**/*.test.ts']),
      project('browser', ['test/browser/**/*.test.ts']),
      project('agents', ['test/agent-clis/**/*.test.ts']),
    ],
  },
});
