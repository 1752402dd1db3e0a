import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Question } from '../core/controls';
import { forHtml } from './escape';

const STYLE = `
  body { display: flex; flex-direction: column; height: 100vh; box-sizing: border-box; padding: 0 20px 16px; }
  h1 { font-size: 1.3em; margin-bottom: 0; }
  ol { flex: 1; overflow-y: auto; margin: 0 0 12px; padding: 8px 8px 8px 4.5em; border: 1px solid var(--vscode-panel-border); }
  li { overflow-wrap: anywhere; padding: 2px 0; }
  li::marker { color: var(--vscode-descriptionForeground); }
  button { padding: 6px 16px; margin-right: 8px; border: 1px solid var(--vscode-button-border, transparent); border-radius: 2px;
    font: inherit; cursor: pointer; color: var(--vscode-button-secondaryForeground); background: var(--vscode-button-secondaryBackground); }
  #continue { color: var(--vscode-button-foreground); background: var(--vscode-button-background); }`;

const SCRIPT = `
  const host = acquireVsCodeApi();
  for (const button of document.querySelectorAll('button')) {
    button.addEventListener('click', () => host.postMessage(button.id));
  }`;

/** Shows a list that is too long for a modal. Resolves to whether the person chose Continue. */
export async function review(question: Question, signal?: AbortSignal): Promise<boolean> {
  const panel = vscode.window.createWebviewPanel(
    'sessionRegistry.review',
    'Review Sessions',
    vscode.ViewColumn.Active,
    {
      enableScripts: true,
      enableFindWidget: true,
      localResourceRoots: [],
    },
  );
  panel.webview.html = pageOf(question);
  try {
    return await new Promise<boolean>((resolve) => {
      panel.webview.onDidReceiveMessage((choice) => resolve(choice === 'continue'));
      panel.onDidDispose(() => resolve(false));
      signal?.addEventListener('abort', () => resolve(false));
    });
  } finally {
    panel.dispose();
  }
}

function pageOf({ message, consequence, lines }: Question): string {
  const nonce = randomUUID();
  return `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="UTF-8">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
        <style nonce="${nonce}">${STYLE}</style>
      </head>
      <body>
        <h1>${forHtml(message)}</h1>
        <p>${forHtml(consequence)} Continue leads to the final question.</p>
        <ol tabindex="0">${lines.map((line) => `<li>${forHtml(line)}</li>`).join('')}</ol>
        <div><button id="continue">Continue</button><button id="cancel">Cancel</button></div>
        <script nonce="${nonce}">${SCRIPT}</script>
      </body>
    </html>`;
}
