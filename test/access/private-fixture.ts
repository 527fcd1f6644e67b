import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { createMcpFixture } from '../tools/mcp-fixture';

/** Creates a vault whose private list is `entries`, with functions that change it as a user or a sync tool does. */
export async function createPrivateFixture(notes, entries, { hasCompanion = false } = {}) {
  const { fixture, mcp } = await createMcpFixture(notes);
  for (const entry of entries) await fixture.runJson('private', 'add', entry);
  if (hasCompanion) await fixture.startCompanion();
  const prepareTarget = (path) => {
    fs.mkdirSync(dirname(fixture.getFilePath(path)), { recursive: true });
    return fixture.getFilePath(path);
  };
  return {
    fixture,
    mcp,
    renamePath: (from, to) => fs.renameSync(fixture.getFilePath(from), prepareTarget(to)),
    copyPath: (from, to) =>
      fs.cpSync(fixture.getFilePath(from), prepareTarget(to), { recursive: true, preserveTimestamps: true }),
    deletePath: (path) => fs.rmSync(fixture.getFilePath(path), { recursive: true }),
    isReadable: async (path) =>
      !(await mcp.callTool(path.endsWith('.png') ? 'read_attachment' : 'read_note', { path })).isError,
  };
}
