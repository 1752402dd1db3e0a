import fs from 'node:fs';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { installExtension, serve } from '../../scripts/tools/code-server';
import { filesBelow, read, write } from './files';
import type { TestHome } from './home';
import { tool } from './tools';
import { Workbench } from './workbench';

export const EDITOR_FOLDER = 'editor';

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'git.enabled': false,
};

export interface EditorOptions {
  folder?: string;
  settings?: object;
  /** Leaves workspace trust on, so that the folder opens in Restricted Mode. */
  untrusted?: boolean;
  /** The folder of an extension to install beside ours. */
  companion?: string;
  /** For tests inside the extension host: the `.vsix` is not installed, and the URL names the extension. */
  development?: boolean;
  /** Runs before the extension's own code, to make its `vscode` look like another editor's. */
  disguise?: string;
}

/** Starts code-server and a browser in a throw-away home. Both end with the home. */
export async function startEditor(
  home: TestHome,
  { settings, untrusted, companion, development, disguise }: EditorOptions,
) {
  const profile = { folder: home.path(EDITOR_FOLDER), variables: home.variables };
  write(path.join(profile.folder, 'data', 'User', 'settings.json'), {
    ...QUIET_SETTINGS,
    ...settings,
  });
  // VS Code adopts what it finds there before the first install.
  if (companion)
    fs.cpSync(companion, path.join(profile.folder, 'extensions', path.basename(companion)), {
      recursive: true,
    });
  if (!development) installExtension(tool('codeServer'), profile);
  if (disguise) {
    const installed = filesBelow(path.join(profile.folder, 'extensions'));
    const main = installed.find((file) => file.endsWith(path.join('dist', 'extension.js')))!;
    write(main, `((vscode) => { ${disguise} })(require('vscode'));\n${read(main)}`);
  }
  const args = ['--auth', 'none', ...(untrusted ? [] : ['--disable-workspace-trust'])];
  // Without this, newer builds ignore an extension in the URL. With it, they show no dialogs.
  if (development && !tool('codeServer').entry.includes('conda'))
    args.push('--vscode-option', 'enable-smoke-test-driver');
  const server = await serve(tool('codeServer'), profile, args);
  home.onDispose(() => server.stop());
  const browser = await chromium.launch({
    executablePath: tool('chromium'),
    args: ['--disable-gpu'],
    env: home.variables,
  });
  home.onDispose(() => browser.close());
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(30_000);

  const remote = (file: string) =>
    `vscode-remote://${new URL(server.origin).host}${encodeURI(file)}`;
  /** `payload` names paths, such as `extensionDevelopmentPath`. */
  const visit = async (page: Page, folder?: string, payload: Record<string, string> = {}) => {
    if (folder) fs.mkdirSync(folder, { recursive: true });
    const paths = JSON.stringify(Object.entries(payload).map(([key, file]) => [key, remote(file)]));
    await page.goto(
      `${server.origin}/?${new URLSearchParams({ ...(folder ? { folder } : { ew: 'true' }), payload: paths })}`,
    );
  };
  return { context, visit, stop: () => server.stop() };
}

/** Opens a window with the packaged extension, and its sidebar. */
export async function openWorkbench(home: TestHome, options: EditorOptions = {}) {
  const { context, visit } = await startEditor(home, options);
  const page = await context.newPage();
  await visit(page, options.folder);
  const workbench = new Workbench(page);
  await workbench.openSidebar();
  return workbench;
}
