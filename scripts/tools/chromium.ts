import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { fromDebian, mustRun, onPath, PROJECT } from './shell';

const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
];
const ON_MAC = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function find(): string | undefined {
  const candidates = [
    process.env.CHROMIUM_BIN,
    ...NAMES.map(onPath),
    ON_MAC,
    chromium.executablePath(),
  ];
  return candidates.find((file) => file !== undefined && fs.existsSync(file));
}

function fromPlaywright(): void {
  const cli = path.join(PROJECT, 'node_modules/playwright-core/cli.js');
  mustRun(process.execPath, [cli, 'install', '--no-shell', 'chromium']);
}

/** An installed browser if there is one; else Debian's when run as root, else Playwright's. */
export function installChromium(): string {
  for (const install of [() => fromDebian('chromium'), fromPlaywright]) {
    if (find()) break;
    try {
      install();
    } catch (error) {
      console.log(`Chromium was not installed that way: ${error}`);
    }
  }
  const browser = find();
  if (!browser)
    throw new Error('The editor tests need Chromium or Chrome. Install one, or set CHROMIUM_BIN.');
  return browser;
}
