import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { createCliFixture } from '../harness/cli-fixture';
import { launchChromium } from './host/chromium';
import { Host } from './host/host';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Creates a CLI fixture, runs `prepare`, then loads the plugin and opens the inbox. A page error fails the test. */
export async function openVault(notes, prepare) {
  const fixture = createCliFixture(notes);
  const prepared = await prepare?.(fixture);
  const host = await Host.open(browser, fixture.vault);
  onTestFinished(async () => {
    await host.close();
    expect(host.pageErrors).toEqual([]);
  });
  await host.loadPlugin();
  await host.callMethod('runCommand', 'open-inbox');
  const { page } = host;
  page.setDefaultTimeout(40_000);
  const locators = {
    inbox: page.locator('.errand-inbox'),
    review: page.locator('.errand-review'),
    transcript: page.locator('.errand-transcript'),
    toolbar: page.locator('.errand-bar'),
    dialog: page.getByRole('dialog'),
  };
  const getRows = (section) => page.locator(`[data-section=${section}] .errand-row`);
  return { fixture, host, page, getRows, prepared, ...locators };
}

export function clickButton(parent, name) {
  return parent.getByRole('button', { name, exact: true }).click();
}

/** Returns the checked decision of each proposal note, or null, in path order. */
export function readDecisions(fixture) {
  return fixture
    .listNotes('Errand/Proposals')
    .map((path) => ['approve', 'reject'].find((name) => fixture.readProperties(path)[name]) ?? null);
}

export function expectVisibleText(parent, text) {
  return parent.getByText(text).first().waitFor();
}
