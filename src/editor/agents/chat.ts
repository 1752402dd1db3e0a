import * as vscode from 'vscode';
import { messageOf } from '../../system/errors';
import type { Services } from '../services';
import { setting } from '../settings';
import { registerLanguageModelTools } from './language-model-tools';
import { provideServer, registerWithCursor } from './mcp-registration';

/** Offers the editor's chat the tools in one form only: it would list both, and a model would use both. */
export function serveChat(services: Services): vscode.Disposable {
  // Editors that are built on VS Code lack parts of its API, or refuse them.
  const attempt = <T>(use: (services: Services) => T): T | undefined => {
    try {
      return use(services);
    } catch (error) {
      services.log.info(`This editor lacks one way to give its chat tools: ${messageOf(error)}`);
      return undefined;
    }
  };
  const provider = attempt(provideServer);
  const asServer = (): vscode.Disposable | undefined => provider?.offer();
  const asTools = (): vscode.Disposable | undefined => attempt(registerLanguageModelTools);

  let offered: vscode.Disposable | undefined;
  const apply = (): void => {
    const form = setting('chatTools');
    const [chosen, other] = form === 'mcp' ? [asServer, asTools] : [asTools, asServer];
    offered?.dispose();
    // Cursor has VS Code's ways too, but its agent sees nothing that comes through them.
    offered = form === 'none' ? undefined : (attempt(registerWithCursor) ?? chosen() ?? other());
  };
  apply();
  return vscode.Disposable.from(
    { dispose: () => [offered, provider].forEach((each) => void each?.dispose()) },
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('sessionRegistry.chatTools')) apply();
    }),
  );
}
