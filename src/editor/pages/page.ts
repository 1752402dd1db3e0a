import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { readFileSync } from '../../system/fs';
import { isObject } from '../../system/json';
import { forHtml } from '../escape';

const ASSETS = path.join(__dirname, '..', 'media', 'pages');
const MORPHDOM = path.join(__dirname, 'lib-morphdom.js');

/** A click on an element with `data-action`, or what a page's own script sends. */
export interface PageEvent {
  action: string;
  value?: unknown;
}

type PageName = 'review' | 'reader' | 'checklist' | 'storage' | 'traces' | 'details' | 'protect';

const MORE_ASSETS: Partial<Record<PageName, string[]>> = { reader: ['reader-find'] };

/** A webview with its style and script from `media/pages`. It can load nothing, local or remote. */
export class Page {
  readonly panel: vscode.WebviewPanel;
  isOpen = true;

  constructor(
    private readonly name: PageName,
    title: string,
    onEvent: (event: PageEvent) => void = () => undefined,
    preserveFocus = false,
  ) {
    this.panel = vscode.window.createWebviewPanel(
      `sessionRegistry.${name}`,
      title,
      { viewColumn: vscode.ViewColumn.Active, preserveFocus },
      {
        enableScripts: true,
        // VS Code's Find sees only what is loaded, so the reader has its own.
        enableFindWidget: name !== 'reader',
        retainContextWhenHidden: true,
        localResourceRoots: [],
      },
    );
    this.panel.webview.onDidReceiveMessage((event: unknown) => {
      if (isObject(event) && typeof event.action === 'string')
        onEvent({ action: event.action, value: event.value });
    });
    this.panel.onDidDispose(() => {
      this.isOpen = false;
      onEvent({ action: 'closed' });
    });
  }

  /** `body` must have all untrusted text escaped. */
  show(body: string): void {
    if (!this.isOpen) return;
    const nonce = randomUUID();
    const assets = (extension: string): string =>
      ['page', this.name, ...(MORE_ASSETS[this.name] ?? [])]
        .map((name) => path.join(ASSETS, `${name}.${extension}`))
        .map((file) => (fs.existsSync(file) ? readFileSync(file, 'utf8') : ''))
        .join('\n');
    const script = (code: string): string => `<script nonce="${nonce}">${code}</script>`;
    this.panel.webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="UTF-8">
          <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
          <style nonce="${nonce}">${assets('css')}</style>
        </head>
        <body>${body}${script(readFileSync(MORPHDOM, 'utf8'))}${script(assets('js'))}</body>
      </html>`;
  }

  /** Puts `html` in place of the element with this id. */
  replace(id: string, html: string): void {
    this.post({ kind: 'replace', id, html });
  }

  /** Changes only what differs from `html`, so the scroll position and a click that has begun are kept. */
  update(id: string, html: string): void {
    this.post({ kind: 'update', id, html });
  }

  /** For the page's own script. */
  post(message: object): void {
    if (this.isOpen) void this.panel.webview.postMessage(message);
  }

  close(): void {
    this.panel.dispose();
  }
}

export function button(
  action: string,
  label: string,
  kind: 'primary' | 'secondary' | 'link' = 'secondary',
): string {
  return `<button id="${action}" data-action="${action}" class="${kind}">${forHtml(label)}</button>`;
}

export function paragraphs(texts: readonly (string | false | undefined)[], kind = 'quiet'): string {
  return texts.map((text) => (text ? `<p class="${kind}">${forHtml(text)}</p>` : '')).join('');
}
