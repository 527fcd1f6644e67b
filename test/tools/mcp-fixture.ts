import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CliFixture, createCliFixture } from '../harness/cli-fixture';
import { connectMcpClient } from './mcp-client';

export const GARLIC_TEXT =
  '---\nsown: 2026-10-04\nkind: [bulb, herb]\n---\n# Garlic\nPlant cloves. #crop/winter\n\n## Harvest\nIn July, see [[Compost]], [[Monday]] and [[Nowhere]].\n### Curing\nDry it.\n## Pests\nRust. ![[leaf.png]]\n';
const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 41>>stream
BT /F 12 Tf 20 50 Td (Sow thinly) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;
export const LONG_TEXT = `${'a'.repeat(19_999)}🌱${'b'.repeat(25_000)}`;
const NOTES = {
  'Plants/Garlic.md': GARLIC_TEXT,
  'Compost.md': 'Never add [[Garlic]] skins or cloves. #crop\n',
  'Long.md': LONG_TEXT,
  '中文.md': '今天我们在花园里种大蒜。',
  '日本語.md': '東京でニンニクを植えました。Café.',
  'Journal/Monday.md': 'marzipan cloves [[Garlic]] #diary\n',
  'Doctor.md': '---\ntags: health/skin\n---\nmarzipan cloves [[Garlic]] ![[scan.png]] #clinic\n',
  'Latin1.md': Buffer.from('marzipan caf\xe9 #health', 'latin1'),
  'Errand/Work/Old.md': 'marzipan',
  'Moved.md': '---\nerrand_kind: transcript\nerrand_id: r-1\n---\nmarzipan',
  '.hidden/Note.md': 'marzipan',
  'Files/leaf.png': 'PNG',
  'Files/scan.png': 'marzipan',
  'Files/huge.png': Buffer.alloc(4 << 20),
  'Files/guide.pdf': PDF,
  'Files/broken.pdf': 'not a PDF',
  'Files/keys.pem': 'marzipan',
};

/** Creates a vault with `notes` and a connected MCP client. Both are closed when the current test finishes. */
export async function createMcpFixture(notes) {
  const fixture = createCliFixture(notes);
  const mcp = await connectMcpClient(fixture);
  onTestFinished(() => mcp.client.close());
  return { fixture, mcp };
}

/**
 * Creates a vault for a suite to share, with a connected MCP client. Every file that contains "marzipan" must be hidden
 * from the client. The caller must call `close`.
 */
export async function createSharedMcpFixture() {
  const fixture = new CliFixture(NOTES);
  symlinkSync(fixture.getFilePath('Journal'), fixture.getFilePath('Shortcut'));
  symlinkSync(fixture.getFilePath('Doctor.md'), fixture.getFilePath('Alias.md'));
  writeFileSync(join(fixture.root, 'Outside.md'), 'marzipan');
  const mcp = await connectMcpClient(fixture);
  fixture.updateConfig({ private: ['Journal', '#health'] });
  const close = async () => {
    await mcp.client.close();
    await fixture.close();
  };
  return { fixture, mcp, close };
}
