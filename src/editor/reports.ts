import * as vscode from 'vscode';

const SCHEME = 'session-registry-report';

/** Read-only documents for what does not fit a notification. They are never written to disk. */
export class Reports implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private opened = 0;
  private readonly owned = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) =>
        this.texts.get(uri.query) ?? 'This report is no longer available.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === SCHEME) this.texts.delete(uri.query);
    }),
  );

  async open(name: string, lines: readonly string[]): Promise<void> {
    const query = String(++this.opened);
    this.texts.set(query, lines.join('\n'));
    await vscode.window.showTextDocument(
      vscode.Uri.from({ scheme: SCHEME, path: `${name}.txt`, query }),
    );
  }

  dispose(): void {
    this.owned.dispose();
  }
}
