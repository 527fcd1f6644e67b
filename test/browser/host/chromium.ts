import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchChromium() {
  const candidatePaths = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => EXECUTABLE_NAMES.map((name) => join(directory, name)));
  const executablePath = process.env.CHROMIUM ?? candidatePaths.find((path) => existsSync(path));
  if (!executablePath) throw new Error('Chromium is not on the PATH. Install it, or set CHROMIUM to its full path.');
  return chromium.launch({ executablePath, args: OFFLINE_FLAGS });
}
