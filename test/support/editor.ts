import fs from 'node:fs';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { installExtension, serve } from '../../scripts/tools/code-server';
import { write } from './files';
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
  /** The `.vsix` is installed unless this is false. */
  install?: boolean;
}

/** Starts code-server and a browser in a throw-away home. Both end with the home. */
export async function startEditor(
  home: TestHome,
  { settings, untrusted, install = true }: EditorOptions,
) {
  const profile = { folder: home.path(EDITOR_FOLDER), variables: home.variables };
  write(path.join(profile.folder, 'data', 'User', 'settings.json'), {
    ...QUIET_SETTINGS,
    ...settings,
  });
  if (install) installExtension(tool('codeServer'), profile);
  // Newer builds ignore an extension in the URL without the last option.
  const args = ['--auth', 'none', ...(untrusted ? [] : ['--disable-workspace-trust'])];
  if (!tool('codeServer').entry.includes('conda'))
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
  return { context, visit };
}

/** Opens a window with the packaged extension, and its sidebar. */
export async function openWorkbench(
  home: TestHome,
  options: EditorOptions = {},
  payload?: Record<string, string>,
) {
  const { context, visit } = await startEditor(home, options);
  const page = await context.newPage();
  await visit(page, options.folder, payload);
  const workbench = new Workbench(page);
  await workbench.openSidebar();
  return workbench;
}
